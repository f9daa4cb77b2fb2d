#' Reciprocal condition number
#'
#' As [base::rcond()], an estimate from the LU factors, which are computed on the device. A matrix
#' that is not square is first reduced to the R of its [QR factorisation][clstats-qr].
#'
#' @param x A matrix of this package.
#' @param norm `"O"` or `"1"` for the 1-norm, or `"I"` for the infinity norm.
#' @param triangular Whether only the upper triangle of `x` is to be read.
#' @param ... Must be empty.
#' @return An R number, which is 0 for a singular matrix. Missing or infinite values are an error of
#'   class `clstats_error_nonfinite`.
#' @name clstats-rcond
#' @aliases rcond rcond,clMatrix,ANY-method rcond,clMatrix,missing-method
#' @include AllClasses.R
#' @exportMethod rcond
#' @usage \S4method{rcond}{clMatrix,ANY}(x, norm, triangular = FALSE, ...)
#' @examplesIf nrow(listContexts()) > 0
#' rcond(vclMatrix(cor(longley)))
NULL

reciprocal_condition <- function(x, norm, triangular = FALSE, ...) {
  check_no_dots(...)
  norm <- if (missing(norm)) "O" else check_choice(norm, c("O", "I", "1"))
  check_not_empty(x)
  result <- result_kind(x)
  if (nrow(x) != ncol(x)) x <- qr.R(qr(if (nrow(x) < ncol(x)) t(x) else x))
  work <- working_copy(x, result)
  if (check_flag(triangular)) .Call(cpp_keep_triangle, work@address, FALSE)
  check_finite(work, "x")
  if (norm == "I") work <- t(work)
  size <- norm_of(work, "O")
  lu <- factor_lu(work, result)
  if (any(lu$diagonal == 0)) 0 else 1 / (size * inverse_norm(lu, min(1, size), result))
}

setMethod("rcond", c("clMatrix", "ANY"), reciprocal_condition)
setMethod("rcond", c("clMatrix", "missing"), reciprocal_condition)
