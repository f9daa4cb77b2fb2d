# Principal component analysis, by the SVD of the centred data.

#' Principal components
#'
#' As [stats::prcomp()]. The data are centred, scaled and [decomposed][clstats-spectral] on the
#' device. The result holds R objects, so that `summary()`, `biplot()` and `predict()` take it. For
#' large data, `retx = FALSE` or `rank.` keeps the scores from being copied to the host.
#'
#' @param x A matrix of this package.
#' @param retx,center,scale.,tol,rank.,... As for [stats::prcomp()].
#' @return An object of class `"prcomp"`.
#' @name clstats-prcomp
#' @aliases prcomp
#' @importFrom stats prcomp
#' @examplesIf nrow(listContexts()) > 0
#' \donttest{
#' summary(prcomp(vclMatrix(scale(USArrests))))
#' }
#' @export
prcomp.clMatrix <- function(x, retx = TRUE, center = TRUE,
                            scale. = FALSE, tol = NULL, rank. = NULL, # nolint: object_name_linter.
                            ...) {
  check_no_dots(...)
  data <- standardise_small(x, center, scale.) %||% standardise_any(x, center, scale.)
  k <- min(dim(x), if (!is.null(rank.)) check_whole(rank., 1))
  found <- data$svd(k)
  sdev <- found$d[] / sqrt(max(1L, nrow(x) - 1L)) * data$unit
  if (!is.null(tol)) k <- min(k, sum(sdev > sdev[[1L]] * check_scalar(tol)))
  rotation <- found$v[][, seq_len(k), drop = FALSE]
  dimnames(rotation) <- list(colnames(x), sprintf("PC%d", seq_len(k)))
  out <- list(
    sdev = sdev, rotation = rotation,
    center = data$centres %||% FALSE, scale = data$scales %||% FALSE
  )
  if (check_flag(retx)) out$x <- (data$values %*% rotation)[] * data$unit
  structure(out, class = "prcomp")
}

# The centred and scaled `values`, in a `unit`; the `centres` and `scales`, if any; and a function
# that gives the values' `svd` with k right vectors.
standardise_any <- function(x, center, rescales) {
  .Call(cpp_require_storable, x@address)
  # The singular values and the centred data may be out of range where `sdev` is not.
  unit <- if (isFALSE(rescales)) units_for(max_abs(x), type_of(x)) else 1
  values <- scale(x, center = center, scale = if (unit == 1) rescales else rep(unit, ncol(x)))
  scales <- if (unit == 1) attr(values, "scaled:scale")
  if (any(scales == 0, na.rm = TRUE)) {
    abort("argument", "cannot rescale a constant/zero column to unit variance")
  }
  list(
    values = values, unit = unit, centres = attr(values, "scaled:center"), scales = scales,
    svd = function(k) svd(values, nu = 0L, nv = k)
  )
}

# The same with fewer programs, whose building is most of a small first call. NULL unless the matrix
# is small, both arguments are flags, and the sums of squares prove to be finite and in range.
standardise_small <- function(x, center, rescales) {
  is_flag <- function(given) isTRUE(given) || isFALSE(given)
  small <- all(dim(x) > 0L & dim(x) <= c(32768L, 256L))
  if (!small || !is_flag(center) || !is_flag(rescales)) {
    return(NULL)
  }
  result <- result_placement(x)
  values <- working_copy(x, result)
  moments <- matrix(.Call(cpp_measure_columns, values@address, center), 2L)
  squares <- moments[2L, ]
  if (!sums_in_range(if (rescales) squares else max(squares), result$type)) {
    return(NULL)
  }
  spreads <- sqrt(squares / max(1, nrow(x) - 1))
  unit <- if (rescales) 1 else reduction_unit(max(spreads), result$type)
  moments[2L, ] <- if (rescales) spreads else unit
  .Call(cpp_standardise_columns, values@address, c(moments))
  named <- function(row) stats::setNames(moments[row, ], colnames(x))
  list(
    values = as_result(values, result, dimnames(x)), unit = unit,
    centres = if (center) named(1L), scales = if (rescales) named(2L),
    svd = function(k) svd_of_normalised(working_copy(values, result), 1, 0, k, result)
  )
}
