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
  # The singular values and the centred data may be out of range where `sdev` is not.
  unit <- if (isFALSE(scale.)) units_for(max_abs(x), type_of(x)) else 1
  x <- scale(x, center = center, scale = if (unit == 1) scale. else rep(unit, ncol(x)))
  centres <- attr(x, "scaled:center")
  scales <- if (unit == 1) attr(x, "scaled:scale")
  if (any(scales == 0, na.rm = TRUE)) {
    abort("argument", "cannot rescale a constant/zero column to unit variance")
  }
  k <- min(dim(x), if (!is.null(rank.)) check_whole(rank., 1))
  found <- svd(x, nu = 0L, nv = k)
  sdev <- found$d[] / sqrt(max(1L, nrow(x) - 1L)) * unit
  if (!is.null(tol)) k <- min(k, sum(sdev > sdev[[1L]] * check_scalar(tol)))
  rotation <- found$v[, seq_len(k), drop = FALSE]
  dimnames(rotation) <- list(colnames(x), sprintf("PC%d", seq_len(k)))
  out <- list(
    sdev = sdev, rotation = rotation, center = centres %||% FALSE, scale = scales %||% FALSE
  )
  if (check_flag(retx)) out$x <- (x %*% rotation)[] * unit
  structure(out, class = "prcomp")
}
