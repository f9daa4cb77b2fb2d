#' Cholesky factors and triangular systems
#'
#' As [base::chol()], [base::chol2inv()], [base::backsolve()] and [base::forwardsolve()], wholly on
#' the device. A `gpuMatrix` is copied there whole, and so must fit.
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
    note_host("The device does not pivot in chol()")
    return(chol(x[], pivot = TRUE, ...))
  }
  if (isFALSE(list(...)$upper)) {
    warn("As in base R, `upper` is ignored. The lower factor is t(chol(x)).")
  }
  check_square(x)
  check_not_empty(x)
  result <- result_kind(x)
  # The device factors the lower triangle.
  work <- t(if (describe(x@address)$triangle) working_copy(x, result) else on_device(x, result))
  order <- .Call(cpp_cholesky, work@address)
  if (order > 0) {
    abort("indefinite", sprintf("the leading minor of order %.0f is not positive definite", order),
      order = order
    )
  }
  work <- t(work)
  .Call(cpp_keep_triangle, work@address, FALSE)
  deliver(work, result, dimnames(x))
}

# The leading k by k block of a triangular matrix, which must not be singular.
regular_triangle <- function(x, k, name) {
  check_whole(k, 1, min(extents(x)), name = name)
  triangle <- leading(x, k, k)
  zero <- match(0, diag(triangle)[])
  if (!is.na(zero)) {
    abort("singular", sprintf("singular matrix: first zero in diagonal [%d]", zero))
  }
  triangle
}

#' @rdname clstats-chol
#' @export
setMethod("chol2inv", "clMatrix", function(x, size = NCOL(x), LINPACK = FALSE) {
  triangle <- regular_triangle(x, size, "size")
  result <- result_kind(x)
  inverse <- solve_triangle(triangle, working_identity(size, size, result), lower = FALSE)
  deliver(tcrossprod(inverse), result)
})

substitute_into <- function(r, x, k, upper.tri, transpose) {
  triangle <- regular_triangle(as_operand_like(r, x), k, "k")
  side <- as_operand_like(x, r)
  if (extents(side)[[1L]] < k) {
    abort("shape", sprintf("`x` has %.0f rows, but %.0f are needed.", extents(side)[[1L]], k))
  }
  result <- result_kind(triangle, side)
  work <- working_copy(leading(side, k), result)
  solve_triangle(triangle, work, !check_flag(upper.tri), check_flag(transpose))
  deliver_like(work, result, x)
}

set_pair_methods("backsolve", function(r, x, k = ncol(r), upper.tri = TRUE, transpose = FALSE) {
  substitute_into(r, x, k, upper.tri, transpose)
})

set_pair_methods("forwardsolve", function(l, x, k = ncol(l), upper.tri = FALSE, transpose = FALSE) {
  substitute_into(l, x, k, upper.tri, transpose)
})
