#' k-means clustering
#'
#' `kmeansGpu()` runs Lloyd's algorithm on the device. From given centres, its clusters are those of
#' [stats::kmeans()] with `algorithm = "Lloyd"`. From a number of clusters it starts by greedy
#' k-means++, which draws eight rows for each centre and keeps the best.
#'
#' Each row goes to its nearest centre by direct sums in double, and to the first of several that
#' tie. A fast formula only picks candidates, as in [knnGpu()]. Sums have a fixed order, so a result
#' repeats exactly under [set.seed()], whatever the family and the memory limit. With up to 4,096
#' rows the centres have the bits of [stats::kmeans()] on x86-64, and with more they agree to
#' rounding. A device without double precision works in float.
#'
#' A cluster that loses all its rows is restarted at a row far from the other centres, with a
#' warning. So none is ever empty.
#'
#' Data in host memory may be larger than the device. They then stream through it once for each
#' iteration, and once for each centre that k-means++ chooses. A sparse matrix is expanded a block
#' of rows at a time, and takes the time of the dense one. The centres are dense, and the device
#' must have room for at least five copies of them.
#'
#' Data whose squared distances overflow or underflow are refused, so rescale those first.
#'
#' @param x A numeric matrix or data frame, a [sparse matrix][clstats-sparse], or a matrix of this
#'   package, with a row for each point. A vector counts as one column. No value may be missing or
#'   infinite.
#' @param centers The number of clusters, up to the number of distinct rows. Or their first centres,
#'   as distinct rows with the columns of `x`.
#' @param iter.max The most iterations for each start.
#' @param nstart If `centers` is a number, how many starts to make. The one with the least
#'   `tot.withinss` is returned, and only it can warn.
#' @return An object of class `"kmeans"`, of plain R values: see [stats::kmeans()].
#' @references Arthur, D. and Vassilvitskii, S. (2007). k-means++: the advantages of careful
#'   seeding. *Proceedings of the 18th ACM-SIAM Symposium on Discrete Algorithms*, 1027--1035.
#' @seealso [dbscanGpu()], [hclust()], [knnGpu()]
#' @examplesIf nrow(listContexts()) > 0
#' \donttest{
#' set.seed(1)
#' fit <- kmeansGpu(iris[, 1:4], 3, nstart = 5)
#' table(iris$Species, fit$cluster)
#' fit$centers
#' }
#' @export
kmeansGpu <- function(x, centers, iter.max = 100, nstart = 1) {
  if (missing(centers)) abort("argument", "`centers` is missing: give the number of clusters.")
  iter.max <- check_whole(iter.max, least = 1, most = .Machine$integer.max - 1)
  nstart <- check_whole(nstart, least = 1)
  x <- as_rows(x, "x")
  shape <- rows_and_columns(x)
  if (shape[[2L]] == 0) abort("shape", "`x` has no columns to cluster by.")
  is_count <- is.atomic(centers) && length(centers) == 1L
  if (!is_count) centers <- as_rows(centers, "centers")
  k <- if (is_count) check_whole(centers, least = 1) else rows_and_columns(centers)[[1L]]
  if (k > shape[[1L]]) refuse_centres(k, sprintf("only %s rows", show_count(shape[[1L]])))
  given <- if (!is_count) check_centres(centers, x)

  labels <- if (is_vector(x)) list(names(x), NULL) else dimnames(x)
  x <- as_table(x)
  fit <- .Call(cpp_kmeans, x@address, as.double(given), k, iter.max, if (is_count) nstart else 1)
  if (is_word(fit, "too few")) refuse_centres(k, "fewer distinct rows")
  if (is_word(fit, "underflow")) {
    abort("argument", "The squared distances between rows of `x` underflow. Scale it up.")
  }
  if (is_word(fit, "not finite")) {
    abort("nonfinite", "`x` has NA, NaN or infinite values, or values whose squares overflow.")
  }
  new_kmeans(fit, labels, iter.max)
}

# Called by native code.
next_uniform <- function() stats::runif(1L)

refuse_centres <- function(k, rows) {
  abort("argument", sprintf(
    "more cluster centers than distinct data points: `centers` asks for %s, but `x` has %s.",
    show_count(k), rows
  ))
}

# As a plain matrix.
check_centres <- function(centers, x) {
  check_paired_rows(x, centers, c("x", "centers"))
  check_dense_fits(centers)
  centers <- as.matrix(if (is_array(centers)) centers[] else centers)
  if (nrow(centers) == 0L) abort("shape", "`centers` has no rows.")
  if (!all(is.finite(centers))) abort("nonfinite", "`centers` has NA, NaN or infinite values.")
  if (anyDuplicated(centers) > 0L) abort("argument", "initial centers are not distinct.")
  centers
}

# `fit` is from cpp_kmeans.
new_kmeans <- function(fit, labels, iter.max) {
  numbers <- as.list(stats::setNames(fit[[5L]], c("total", "iterations", "restarted")))
  within <- fit[[3L]]
  if (numbers$restarted > 0) {
    warn(sprintf(
      "%s empty cluster%s restarted at rows far from the other centers.",
      show_count(numbers$restarted), if (numbers$restarted == 1) " was" else "s were"
    ))
  }
  converged <- numbers$iterations <= iter.max
  if (!converged) {
    warn(sprintf(
      "did not converge in %s iteration%s", show_count(iter.max), if (iter.max == 1) "" else "s"
    ))
  }
  structure(class = "kmeans", list(
    cluster = stats::setNames(fit[[1L]], labels[[1L]]),
    centers = matrix(fit[[2L]], length(within), dimnames = list(seq_along(within), labels[[2L]])),
    totss = numbers$total, withinss = within, tot.withinss = sum(within),
    betweenss = numbers$total - sum(within), size = fit[[4L]],
    iter = as.integer(numbers$iterations), ifault = if (!converged) 2L
  ))
}
