#' Density-based clustering
#'
#' `dbscanGpu()` runs DBSCAN. A *core point* has at least `minPts` points within `eps` of it, itself
#' included. Core points within `eps` of each other are in one cluster. Any other point within `eps`
#' of a core point is a *border point*, and the rest are noise.
#'
#' The core points, the noise and the numbers of the clusters are those of `dbscan()` in the dbscan
#' package. A border point joins its nearest core point, or the first of several that tie. In that
#' package it joins the first cluster to reach it, so one between two clusters may differ.
#'
#' Distances are exact, as in [knnGpu()], and are computed in double if the device has that. As in
#' the dbscan package, Euclidean distances are compared with `eps` by their squares. A pair whose
#' distance is `NA`, as the cosine distance from a row of zeros is, are not neighbours.
#'
#' The device searches, and the host keeps the record of the clusters and of rows that are equal.
#' No neighbourhood is stored, so memory grows only with the rows, however large `eps` is. Time
#' grows with their square, and with a `minPts` in the hundreds. With two or three columns, the
#' k-d tree of the dbscan package may be faster.
#'
#' @inheritParams kmeansGpu
#' @param eps The radius of a neighbourhood, from 0 to `Inf`. To choose it, plot the sorted
#'   distances to the `minPts - 1`-th neighbour, from [knnGpu()], and look for a knee.
#' @param minPts The fewest points in the neighbourhood of a core point.
#' @param borderPoints Whether border points join clusters, or count as noise.
#' @inheritParams dist
#' @return A list of class `c("dbscan_fast", "dbscan")`, which the dbscan package can print and
#'   plot. `cluster` has each row's cluster, or 0 for noise. `eps`, `minPts`, `dist` (the method)
#'   and `borderPoints` record the arguments.
#' @references Ester, M., Kriegel, H.-P., Sander, J. and Xu, X. (1996). A density-based algorithm
#'   for discovering clusters in large spatial databases with noise. *Proceedings of the 2nd
#'   International Conference on Knowledge Discovery and Data Mining*, 226--231.
#' @seealso [kmeansGpu()], [hclust()]
#' @examplesIf nrow(listContexts()) > 0
#' \donttest{
#' places <- quakes[, c("long", "lat")]
#' fit <- dbscanGpu(places, eps = 1, minPts = 10)
#' table(fit$cluster)
#' plot(places, col = fit$cluster + 1)
#' }
#' @export
dbscanGpu <- function(x, eps, minPts = 5, borderPoints = TRUE, method = "euclidean", p = 2) {
  if (missing(eps)) abort("argument", "`eps` is missing: give the radius of a neighbourhood.")
  if (!is_number(eps) || eps < 0) refuse_argument("eps", "one number, at least 0", eps)
  least <- check_whole(minPts, least = 0)
  borders <- check_flag(borderPoints)
  method <- check_method(method)
  p <- check_power(p, method)
  x <- check_points(x)
  cluster <- integer()
  if (NROW(x) > 0) {
    job <- prepare_metric(method, x)
    job$x <- as_table(job$x)
    if (is.function(method)) check_symmetric(job)
    cluster <- .Call(cpp_dbscan, job$x@address, job$method, p, as.double(eps), least, borders)
  }
  structure(class = c("dbscan_fast", "dbscan"), list(
    cluster = cluster, eps = eps, minPts = minPts,
    dist = if (is.function(method)) "function" else method, borderPoints = borders
  ))
}

check_points <- function(x) {
  if (holds_distances(x)) {
    abort("type", "`x` holds distances. Give the data that they came from, and their `method`.")
  }
  x <- as_rows(x, "x")
  if (NCOL(x) == 0) abort("shape", "`x` has no columns to cluster by.")
  if (!all(is.finite(if (is_sparse_matrix(x)) x@x else x))) {
    abort("nonfinite", "`x` has NA, NaN or infinite values, which cannot be clustered.")
  }
  x
}
