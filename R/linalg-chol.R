# Cholesky factorisation (LAPACK's potrf), its inverse (potri) and triangular solves (trsm).

#' Cholesky factors and triangular systems
#'
#' As [base::chol()], [base::chol2inv()], [base::backsolve()] and [base::forwardsolve()], wholly on
#' the device. A `gpuMatrix` is copied there whole, and so must fit. For many matrices at once, see
#' [cholBatch()].
#'
#' @param x For `chol()` a symmetric matrix, of which only the upper triangle is read. For
#'   `chol2inv()` its factor. For the solves, the right side: a matrix or vector.
#' @param r,l A triangular matrix. Its other triangle is not read.
#' @param pivot With `TRUE`, base R computes the factor on the host, with a message.
#' @param size,k,upper.tri,transpose,LINPACK,... As in base R.
#' @return A matrix or vector of this package, float for float input and otherwise double. A right
#'   side of R values gives R values.
#'
#'   A matrix that is not positive definite is an error of class `clstats_error_indefinite`, and a
#'   zero on the diagonal of a triangle one of class `clstats_error_singular`.
#' @name clstats-chol
#' @eval c(method_aliases(c("backsolve", "forwardsolve")), "@aliases chol chol2inv")
#' @include class-definitions.R class-generics.R
#' @exportMethod backsolve forwardsolve
#' @usage
#' backsolve(r, x, k = ncol(r), upper.tri = TRUE, transpose = FALSE, ...)
#'
#' forwardsolve(l, x, k = ncol(l), upper.tri = FALSE, transpose = FALSE)
#' @examplesIf nrow(listContexts()) > 0
#' \donttest{
#' r <- chol(vclMatrix(cor(USArrests)))
#' r
#' chol2inv(r)
#' backsolve(r, c(1, 0, 0, 0), transpose = TRUE)
#' }
NULL

#' @rdname clstats-chol
#' @export
chol.clMatrix <- function(x, pivot = FALSE, ...) {
  if (check_flag(pivot)) {
    inform_host_fallback("The device does not pivot in chol()")
    return(chol(x[], pivot = TRUE, ...))
  }
  if (isFALSE(list(...)$upper)) {
    warn("As in base R, `upper` is ignored. The lower factor is t(chol(x)).")
  }
  small <- .Call(cpp_small_cholesky, list(x), "x")
  if (!is.null(small)) {
    return(small)
  }
  check_square(x)
  check_not_empty(x)
  result <- result_placement(x)
  as_result(blocked_cholesky(x, result), result, dimnames(x))
}

# The factor of a matrix that is too large for one work-group, as a working matrix.
blocked_cholesky <- function(x, result) {
  # The device factors the lower triangle.
  work <- t(if (describe(x@address)$triangle) working_copy(x, result) else to_device(x, result))
  found <- .Call(cpp_cholesky, work@address)
  if (found[[1L]] > 0) refuse_indefinite(as.double(found[[1L]]))
  if (is.null(found[[2L]])) work else wrap(found[[2L]])
}

refuse_indefinite <- function(order, ...) {
  abort("indefinite", sprintf("the leading minor of order %.0f is not positive definite", order),
    order = order
  )
}

refuse_zero_diagonal <- function(position, ...) {
  abort("singular", sprintf("singular matrix: first zero in diagonal [%.0f]", position))
}

# The leading k by k block of a triangular matrix, which must not be singular.
nonsingular_triangle <- function(x, k, name) {
  check_whole(k, 1, min(extents(x)), name = name)
  triangle <- leading_block(x, k, k)
  zero <- match(0, diag(triangle)[])
  if (!is.na(zero)) refuse_zero_diagonal(zero)
  triangle
}

# The solution as a working matrix, for a system that is too large for one work-group.
blocked_trsm <- function(triangle, rhs, lower, transposed, result) {
  with_headroom(working_copy(rhs, result), function(work) trsm(triangle, work, lower, transposed))
}

#' @rdname clstats-chol
#' @export
setMethod("chol2inv", "clArray", function(x, size = NCOL(x), LINPACK = FALSE) {
  triangle <- nonsingular_triangle(x, size, "size")
  result <- result_placement(x)
  inverse <- trsm(triangle, working_identity(size, size, result), lower = FALSE)
  as_result(tcrossprod(inverse), result)
})

solve_triangular <- function(r, x, k, upper.tri, transpose) {
  lower <- !check_flag(upper.tri)
  transpose <- check_flag(transpose)
  small <- if (is_number(k) && k >= 1 && k < 2^31 && k == trunc(k)) {
    .Call(cpp_small_trsm, list(r, x), c("r", "x"), k, lower, transpose)
  }
  if (!is.null(small)) {
    return(small)
  }
  triangle <- nonsingular_triangle(as_operand_like(r, x), k, "k")
  rhs <- as_operand_like(x, r)
  if (extents(rhs)[[1L]] < k) {
    abort("shape", sprintf("`x` has %.0f rows, but %.0f are needed.", extents(rhs)[[1L]], k))
  }
  result <- result_placement(triangle, rhs)
  as_result_like(blocked_trsm(triangle, leading_block(rhs, k), lower, transpose, result), result, x)
}

set_pair_methods("backsolve", function(r, x, k = ncol(r), upper.tri = TRUE, transpose = FALSE) {
  solve_triangular(r, x, k, upper.tri, transpose)
})

set_pair_methods("forwardsolve", function(l, x, k = ncol(l), upper.tri = FALSE, transpose = FALSE) {
  solve_triangular(l, x, k, upper.tri, transpose)
})
