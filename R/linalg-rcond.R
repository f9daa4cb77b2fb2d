# Condition estimation from the LU factors, by the method of Hager and Higham (LAPACK's gecon).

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
#' @aliases rcond rcond,clMatrix,character-method rcond,ANY,missing-method
#' @include class-definitions.R
#' @exportMethod rcond
#' @usage \S4method{rcond}{clMatrix,character}(x, norm, triangular = FALSE, ...)
#' @examplesIf nrow(listContexts()) > 0
#' rcond(vclMatrix(cor(longley)))
NULL

setMethod("rcond", c("clMatrix", "character"), function(x, norm, triangular = FALSE, ...) {
  check_no_dots(...)
  check_choice(norm, c("O", "I", "1"))
  check_not_empty(x)
  result <- result_placement(x)
  work <- working_copy(x, result)
  square <- nrow(x) == ncol(x)
  if (check_flag(triangular) && square) .Call(cpp_keep_triangle, work@address, FALSE)
  rescale(work, 1 / units_for(check_finite(work, "x"), result$type))
  if (!square) work <- eagerly(qr.R, qr.clArray(if (nrow(x) < ncol(x)) t(work) else work))
  if (norm == "I") work <- t(work)
  size <- norm_of(work, "O")
  lu <- factor_lu(work, result)
  if (any(lu_diagonal(lu) == 0)) 0 else 1 / (size * inverse_norm1(lu, min(1, size), result))
})

# The generic's own default cannot do without `norm`. The Matrix package has the same method.
setMethod("rcond", c("ANY", "missing"), function(x, norm, ...) rcond(x, "O", ...))

# A lower bound on the 1-norm of (L U)^-1 that is seldom far off, by the method of Hager (1984) and
# Higham (1988). `size` is that of the matrix, so that the solutions stay in range.
#
# Its start is constant, and so blind to a column that is a copy or a mean of others. So the search
# goes on from an irregular start if the inverse stretches that far more.
inverse_norm1 <- function(lu, size, result) {
  n <- length(lu$order)
  apply_inverse <- function(values, transposed = FALSE) {
    work <- vclMatrix(values * size, type = result$type, ctx_id = result$context)
    solve_lu(lu, work, transposed)[]
  }
  alternating <- (-1)^seq_len(n) * seq(1, 2, length.out = n)
  first <- apply_inverse(cbind(1 / n, alternating / sum(abs(alternating)), sin(seq_len(n)^2) / n))
  bounds <- base::colSums(abs(first))
  y <- first[, if (isTRUE(bounds[[3L]] > 16 * bounds[[1L]])) 3L else 1L]
  tried <- integer()
  for (round in 1:4) {
    if (!all(is.finite(y))) break
    slopes <- abs(apply_inverse(1 - 2 * (y < 0), TRUE))
    if (!all(is.finite(slopes))) {
      return(Inf)
    }
    if (max(slopes) <= max(slopes[tried], 0)) break
    tried <- base::which.max(slopes)
    better <- apply_inverse(as.double(seq_len(n) == tried))
    if (isTRUE(sum(abs(better)) <= sum(abs(y)))) break
    y <- better
  }
  estimate <- max(sum(abs(y)), bounds) / size
  if (is.na(estimate)) Inf else estimate
}
