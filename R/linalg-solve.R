# LU factorisation with partial pivoting, and solves with it (LAPACK's getrf and getrs).

#' Linear systems and determinants
#'
#' As [base::solve()], [base::det()] and [base::determinant()], by LU factorisation with partial
#' pivoting, wholly on the device. A `gpuMatrix` is copied there whole, and so must fit. For many
#' systems at once, see [solveBatch()].
#'
#' @param a,x A square matrix. For `solve()`, one of `a` and `b` may be an R object.
#' @param b A matrix or vector of right sides. Without it, the result is the inverse.
#' @param tol The smallest reciprocal condition number to accept, or 0 to skip its estimation. The
#'   default is the precision of the type.
#' @param logarithm,... As in base R.
#' @return `solve()` gives a matrix or vector of this package, or R values if `b` is R values. A
#'   singular matrix is an error of class `clstats_error_singular`, and one with missing or infinite
#'   values an error of class `clstats_error_nonfinite`. Determinants are R values.
#' @name clstats-solve
#' @aliases solve solve,ANY,clArray-method det determinant
#' @include class-definitions.R
#' @exportMethod solve
#' @examplesIf nrow(listContexts()) > 0
#' a <- vclMatrix(c(0, 2, 1, 3), 2, 2)
#' solve(a)
#' solve(a, c(1, 5))
#' det(a)
NULL

# The codes of src/linalg/batch.h. A positive one is the position of a zero pivot.
not_finite <- -1
ill_conditioned <- -2

refuse_system <- function(code, rcond = NULL) {
  if (code == not_finite) abort("nonfinite", "infinite or missing values in 'a'")
  if (code == ill_conditioned) {
    abort("singular", sprintf(
      "system is computationally singular: reciprocal condition number = %g", rcond
    ), rcond = rcond)
  }
  abort("singular", sprintf("system is exactly singular: U[%.0f,%.0f] = 0", code, code))
}

# x[order, ] = L U, with both in `factors`.
factor_lu <- function(x, result) {
  factors <- working_copy(x, result)
  found <- .Call(cpp_lu, factors@address)
  list(factors = factors, order = found[[1L]] + 1L, odd = found[[2L]])
}

lu_diagonal <- function(lu) diag(lu$factors)[]

# Overwrites `work` with (L U)^-1 or its transpose times it.
solve_lu <- function(lu, work, transposed = FALSE) {
  for (lower in c(!transposed, transposed)) {
    trsm(lu$factors, work, lower, transposed, unit = lower)
  }
  work
}

# Solves with a matrix of this 1-norm, unless its reciprocal condition number is below `tol`. A
# NULL `rhs` is the identity.
#
# Estimating that takes several more solves. So four irregular right sides are solved along with the
# user's. The chance is about 1e-12 that all of them have under a thousandth in the direction that
# the inverse stretches most. If the matrix would pass even then, the estimate is not needed.
solve_checked <- function(lu, rhs, norm, tol, result) {
  n <- length(lu$order)
  size <- min(1, norm)
  sides <- .Call(cpp_lu_sides, lu$factors@address, lu$order, if (!is.null(rhs)) rhs@address, size)
  work <- solve_lu(lu, wrap(sides))
  cols <- ncol(work) - 4L
  solution <- leading_block(work, n, cols)
  probes <- read_matrix(.Call(cpp_block, work@address, 1, n, cols + 1, cols + 4))
  stretch <- sqrt(max(base::colSums(probes^2))) / size
  # No quotient by a zero pivot is finite, so only then is the diagonal worth a trip to the device.
  zero <- if (is.finite(stretch)) NA else match(0, lu_diagonal(lu))
  if (!is.na(zero)) refuse_system(zero)
  if (tol > 0 && !isTRUE(1000 * sqrt(n) * stretch * norm * tol < 1)) {
    rcond <- 1 / (norm * inverse_norm1(lu, size, result))
    if (rcond < tol) refuse_system(ill_conditioned, rcond)
  }
  solution
}

# The solution as a working matrix, for a system that is too large for one work-group.
blocked_solve <- function(a, rhs, tol, result) {
  resident <- to_device(a, result)
  norm <- norm_of(resident, "O")
  unit <- headroom_unit(resident, if (is.finite(norm)) norm else check_finite(resident, "a"))
  if (unit != 1) {
    resident <- resident * (1 / unit)
    norm <- norm_of(resident, "O")
  }
  lu <- factor_lu(resident, result)
  rhs_unit <- if (is.null(rhs)) 1 else headroom_unit(rhs)
  sides <- if (rhs_unit == 1) rhs else rhs * (1 / rhs_unit)
  rescale(solve_checked(lu, sides, norm, tol, result), rhs_unit / unit)
}

#' @rdname clstats-solve
#' @method solve clMatrix
#' @export
solve.clMatrix <- function(a, b, tol = NULL, ...) {
  if (!is.null(tol)) tol <- check_scalar(tol)
  small <- .Call(cpp_small_solve, if (missing(b)) list(a) else list(a, b), c("a", "b"), tol)
  if (!is.null(small)) {
    return(small)
  }
  n <- check_square(a)
  check_not_empty(a)
  rhs <- if (!missing(b)) as_operand_like(b, a)
  result <- result_placement(a, rhs %||% a)
  if (!is.null(rhs) && extents(rhs)[[1L]] != n) {
    abort("shape", sprintf(
      "'b' (%.0f x %.0f) must be compatible with 'a' (%.0f x %.0f)",
      extents(rhs)[[1L]], extents(rhs)[[2L]], n, n
    ))
  }
  found <- blocked_solve(a, rhs, tol %||% machine_epsilon(result$type), result)
  if (is.null(rhs)) {
    return(as_result(found, result, list(colnames(a), rownames(a))))
  }
  as_result_like(found, result, b, list(colnames(a), dimnames(rhs)[[2L]]))
}

setMethod("solve", c("ANY", "clArray"), function(a, b, ...) {
  if (is.qr(a)) {
    return(base::solve(a, b[], ...))
  }
  base::solve(if (inherits(a, "gpuQR")) a else as_column(as_operand_like(a, b)), b, ...)
})

# The `diagonal` of U for x over a `unit`, and whether the permutation is `odd`.
pivots_of <- function(x) {
  small <- .Call(cpp_small_pivots, x@address)
  if (!is.null(small)) {
    last <- length(small)
    return(list(diagonal = small[-last], odd = small[[last]] < 0, unit = abs(small[[last]])))
  }
  result <- result_placement(x)
  resident <- to_device(x, result)
  unit <- headroom_unit(resident)
  lu <- factor_lu(if (unit == 1) resident else resident * (1 / unit), result)
  list(diagonal = lu_diagonal(lu), odd = lu$odd, unit = unit)
}

#' @rdname clstats-solve
#' @export
determinant.clMatrix <- function(x, logarithm = TRUE, ...) {
  check_square(x)
  logarithm <- check_flag(logarithm)
  lu <- pivots_of(x)
  sizes <- abs(lu$diagonal)
  singular <- any(sizes == 0, na.rm = TRUE) && !anyNA(x)
  if (singular) sizes <- 0
  negative <- !singular && xor(lu$odd, sum(lu$diagonal < 0, na.rm = TRUE) %% 2L == 1L)
  modulus <- if (logarithm) sum(log(sizes) + log(lu$unit)) else prod(sizes * lu$unit)
  modulus <- structure(modulus, logarithm = logarithm)
  structure(list(modulus = modulus, sign = if (negative) -1L else 1L), class = "det")
}
