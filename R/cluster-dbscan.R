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
#' distance is `NA`, as the cosine distance from a row of zeros is, are not neighbours. If the
#' squares of both `eps` and the distances overflow or underflow, or their powers for
#' `"minkowski"`, that is an error: multiply `x` and `eps` by one number.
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
#' @return A list of class `c("dbscan_fast", "dbscan")`, which the dbscan package can print, and
#'   draw with `hullplot()`. `cluster` has each row's cluster, or 0 for noise. `eps`, `minPts`,
#'   `dist` (the method) and `borderPoints` record the arguments.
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
    metric <- metric_for_radius(job, p, eps)
    cluster <- .Call(cpp_dbscan, job$x@address, metric, p, as.double(eps), least, borders)
  }
  structure(class = c("dbscan_fast", "dbscan"), list(
    cluster = cluster, eps = eps, minPts = minPts,
    dist = if (is.function(method)) "function" else method, borderPoints = borders
  ))
}

# A sum of powers that leaves the device's range still falls on the right side of a radius whose own
# power is well within it. Any other radius must be beyond every distance, or below every gap.
metric_for_radius <- function(job, p, eps) {
  powers <- c(euclidean = 2, sqEuclidean = 2, minkowski = p)
  if (!is.character(job$method) || !job$method %in% names(powers) || eps == Inf) {
    return(job$method)
  }
  power <- powers[[job$method]]
  in_double <- widest_real(job$x) == "double"
  range <- if (in_double) 1000 else 116 # All in powers of two.
  digits <- if (in_double) 53 else 24
  radius <- log2(eps) / if (job$method == "sqEuclidean") 2 else 1
  is_rescaled <- job$method == "minkowski" && !in_double # Its kernel in float keeps in range.
  if (power <= 1 || is_rescaled || abs(power * radius) < range) {
    return(job$method)
  }
  sizes <- abs(job$x)
  if (radius > 0 && power * log2(2 * max(sizes)) + log2(ncol(sizes)) < range) {
    return(job$method)
  }
  # Only equal rows are neighbours, which needs no powers.
  if (eps == 0 || (radius < 0 && sum(sizes > 0 & sizes <= 2^(radius + digits)) == 0)) {
    return("maximum")
  }
  abort("argument", sprintf(
    "`eps` and the distances %s when raised to the power %s. Scale `x` and `eps` %s.",
    if (radius > 0) "overflow" else "underflow", format(power), if (radius > 0) "down" else "up"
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
