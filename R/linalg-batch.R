# Batched factorisations, solves and products. Small single matrices take the same kernels.

#' Many matrices at once
#'
#' These do for every member of a batch what [chol()], [solve()], [backsolve()], `%*%` and [diag()]
#' do for one matrix. The members are shared out over the device, which for small ones is far faster
#' than a loop. [maternGpu()] makes a batch of covariances.
#'
#' A batch of `B` matrices of `n` by `k` is an `n` by `k * B` matrix, with the members side by side
#' as [cbind()] gives them, or an R array of `n` by `k` by `B`. So element-wise functions and
#' [colSums()] work on it as they are. A `gpuMatrix` or R array goes through the device in parts,
#' and only one member need fit. [simplify2array()] makes an array of a list of matrices.
#' `vclMatrix(a, nrow = n)` puts one on the device, and `array(x[], c(n, k, B))` brings it back.
#'
#' A vector, a matrix of one column or an array of one member serves as the right side of every
#' member. Any other matrix is a batch itself, and its columns are shared out among the members. So
#' to multiply every member by the same matrix, give `gemmBatch()` the argument `batch = c(B, 1)`.
#'
#' `diagBatch<-` [assigns][clstats-assignment] to the diagonals, as is needed for a nugget or ridge.
#'
#' @param x For `cholBatch()` a batch of symmetric matrices, of which only the upper triangles are
#'   read. For `diagBatch()` a batch of square matrices. For `backsolveBatch()`, the right sides.
#' @param a A batch of square matrices.
#' @param r A batch of upper triangles. What lies below their diagonals is not read.
#' @param b A batch of right sides. Without it, the result holds the inverses.
#' @param transpose,transA,transB Whether to transpose each member of `r`, `A` or `B`.
#' @param tol As for [solve()][clstats-solve].
#' @param errors What becomes of a member that is not positive definite, or is singular, or for
#'   `solveBatch()` is not finite. With `"stop"` the first is an error, of the class that the
#'   function for one matrix gives, and with the member's number in its message and its field
#'   `member`. With `"NA"` its result is all `NA`, and the others are computed.
#' @param value One value, one for each element of a diagonal, or one for each of every diagonal.
#' @param A,B Batches of factors.
#' @param batch The number of members, or one number for each of `A` and `B`, where 1 means that the
#'   same matrix serves every member. By default an array has its own number, and the shapes decide
#'   that of a matrix. They cannot if neither factor is an array and just one is transposed.
#' @return A batch, float for float input and otherwise double. `diagBatch()` gives a matrix of the
#'   type of `x`, with a column for each member.
#'
#'   R values give R values, as does a right side of R values, and an array gives an array.
#'   `cholBatch()` keeps all names, and the others those that R arrays give to R values.
#' @name clstats-batches
#' @examplesIf nrow(listContexts()) > 0
#' covariances <- simplify2array(by(iris[1:4], iris$Species, cov))
#' r <- cholBatch(covariances)
#' 2 * colSums(log(diagBatch(r))) # The log determinants.
#' \donttest{
#' a <- vclMatrix(cbind(diag(2), matrix(1, 2, 2), diag(c(2, 4))))
#' solveBatch(a, c(1, 1), errors = "NA")
#' gemmBatch(a, a)
#' gemmBatch(a, rbind(1:2, 3:4), batch = c(3, 1))
#' }
NULL

#' @rdname clstats-batches
#' @export
cholBatch <- function(x, errors = c("stop", "NA")) {
  spares <- spares_members(errors)
  a <- square_batch(x, "x")
  result <- result_placement(a$object)
  found <- .Call(cpp_cholesky_batch, a, result, spares)
  if (is.double(found)) in_member(found[[1L]], refuse_indefinite(found[[2L]]))
  found <- found %||% by_member(blocked_cholesky, list(a), result, spares)
  if (is_array(x)) {
    return(wrap(found, dimnames = dimnames(x)))
  }
  structure(batch_like(found, a$count, x), dimnames = dimnames(x))
}

#' @rdname clstats-batches
#' @export
solveBatch <- function(a, b, tol = NULL, errors = c("stop", "NA")) {
  spares <- spares_members(errors)
  inverts <- missing(b)
  left <- square_batch(a, "a", if (!inverts) b)
  right <- if (!inverts) right_sides(b, "b", left)
  result <- result_placement(left$object, (right %||% left)$object)
  tol <- check_scalar(tol %||% machine_epsilon(result$type), "tol")
  found <- .Call(cpp_solve_batch, left, right, tol, result, spares)
  if (is.double(found)) in_member(found[[1L]], refuse_system(found[[2L]], found[[3L]]))
  one <- function(a, rhs = NULL, result) blocked_solve(a, rhs, tol, result)
  found <- found %||% by_member(one, c(list(left), if (!inverts) list(right)), result, spares)
  batch_like(found, max(left$count, right$count), if (inverts) a else b, a,
    rows = stack_names(a, 2L), cols = if (inverts) stack_names(a, 1L) else stack_names(b, 2L)
  )
}

#' @rdname clstats-batches
#' @export
backsolveBatch <- function(r, x, transpose = FALSE, errors = c("stop", "NA")) {
  spares <- spares_members(errors)
  transpose <- check_flag(transpose)
  left <- square_batch(r, "r", x)
  right <- right_sides(x, "x", left)
  result <- result_placement(left$object, right$object)
  found <- .Call(cpp_trsm_batch, left, FALSE, transpose, right, result, spares)
  if (is.double(found)) in_member(found[[1L]], refuse_zero_diagonal(found[[2L]]))
  one <- function(r, rhs, result) {
    blocked_trsm(nonsingular_triangle(r, nrow(r), "k"), rhs, FALSE, transpose, result)
  }
  found <- found %||% by_member(one, list(left, right), result, spares)
  batch_like(found, max(left$count, right$count), x, r)
}

#' @rdname clstats-batches
#' @export
gemmBatch <- function(A, B, transA = FALSE, transB = FALSE, batch = NULL) {
  transA <- check_flag(transA)
  transB <- check_flag(transB)
  left <- as_batch(A, "A", B)
  right <- as_batch(B, "B", left$object)
  counts <- factor_counts(left, right, transA, transB, batch)
  left <- with_members(left, counts[[1L]], "A")
  right <- with_members(right, counts[[2L]], "B")
  first <- if (transA) rev(left$shape) else left$shape
  second <- if (transB) rev(right$shape) else right$shape
  if (first[[2L]] != second[[1L]]) {
    abort("shape", sprintf(
      "non-conformable members: %.0f x %.0f and %.0f x %.0f, for a batch of %.0f.",
      first[[1L]], first[[2L]], second[[1L]], second[[2L]], max(counts)
    ))
  }
  count <- common_count(left, right, c("A", "B"))
  result <- result_placement(left$object, right$object)
  found <- .Call(cpp_gemm_batch, left, transA, right, transB, result)
  like <- Find(is_array, list(A, B)) %||% Find(is_stack, list(A, B)) %||% A
  batch_like(found, count, like, B, stack_names(A, 1L + transA), stack_names(B, 2L - transB))
}

#' @rdname clstats-batches
#' @export
diagBatch <- function(x) {
  x <- batch_values(x, "x")
  size <- square_members(x, "x")
  within <- diagonal_positions(size[c(1L, 1L)])
  if (is_array(x)) {
    return(wrap(.Call(cpp_extract_kept, members_as_columns(x, size), within, NULL, TRUE)))
  }
  rows <- if (identical(stack_names(x, 1L), stack_names(x, 2L))) stack_names(x, 1L)
  with_labels(matrix(x, ncol = size[[2L]])[within, , drop = FALSE], list(rows, stack_names(x, 3L)))
}

#' @rdname clstats-batches
#' @export
`diagBatch<-` <- function(x, value) {
  if (!is_array(x)) x <- plain_values(x)
  size <- square_members(x, "x")
  value <- check_values(value, "value")
  if (!length(value) %in% c(1, size[[1L]], prod(size))) {
    abort("shape", sprintf(
      "replacement diagonals have wrong length: %s values for %s diagonals of %s.",
      show_count(length(value)), show_count(size[[2L]]), show_count(size[[1L]])
    ))
  }
  within <- diagonal_positions(size[c(1L, 1L)])
  if (!is_array(x)) {
    x[within + rep(size[[1L]]^2 * (seq_len(size[[2L]]) - 1), each = size[[1L]])] <- value[]
    return(x)
  }
  x <- write_target(x)
  write_elements(x, members_as_columns(x, size), within, NULL, value, strict = FALSE)
}

members_as_columns <- function(x, size) .Call(cpp_reshaped, x@address, size[[1L]]^2, size[[2L]])

spares_members <- function(errors) {
  !identical(errors, c("stop", "NA")) && check_choice(errors, c("stop", "NA")) == "NA"
}

# Gives an error of one member its number.
in_member <- function(member, code) {
  withCallingHandlers(code, clstats_error = function(error) {
    if (!is_member_failure(error)) {
      return()
    }
    error$message <- sprintf("member %.0f: %s", member, error$message)
    error$member <- member
    stop(error)
  })
}

is_member_failure <- function(error) {
  inherits(error, paste0("clstats_error_", c("indefinite", "singular", "nonfinite")))
}

member_columns <- function(k, shape) (k - 1) * shape[[2L]] + seq_len(shape[[2L]])

# For members that each fill the device. `compute` takes one of each operand, and gives a working
# matrix in the shape of the last.
by_member <- function(compute, operands, result, spares) {
  count <- max(vapply(operands, `[[`, 0, "count"))
  shape <- operands[[length(operands)]]$shape
  out <- .Call(cpp_construct, NA, shape[[1L]], shape[[2L]] * count, result)
  report <- progress_reporter()
  on.exit(end_progress())
  for (k in seq_len(count)) {
    members <- lapply(operands, function(batch) {
      cols <- member_columns(min(k, batch$count), batch$shape)
      wrap(.Call(cpp_extract, batch$address, NULL, cols), view = TRUE)
    })
    found <- tryCatch(
      in_member(k, with_progress_listener(
        function(share) report((k - 1 + share) / count),
        do.call(compute, c(members, list(result = result)))
      )),
      clstats_error = function(error) if (!spares || !is_member_failure(error)) stop(error)
    )
    if (!is.null(found)) {
      .Call(cpp_assign, out, NULL, member_columns(k, shape), found@address, result$type)
    }
    report(k / count)
  }
  out
}
