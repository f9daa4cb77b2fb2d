# Agglomerative clustering by reciprocal nearest neighbours, with Lance-Williams updates.

#' Hierarchical clustering
#'
#' `hclust()` clusters the result of [dist()] as it is, and leaves it unchanged. It has all the
#' methods of [stats::hclust()], to which it passes ordinary `"dist"` objects, but not its limit of
#' 65,536 rows.
#'
#' Without ties, `merge` and `order` are those of [stats::hclust()], and the heights agree to
#' rounding. With ties, several trees are right. The one returned is the same on every run, but may
#' differ from that of stats, and between the device and the host.
#'
#' @section What runs where:
#' The device searches and updates the distances, for many pairs of clusters at a time, while the
#' host keeps the record of the tree. `"single"` needs the distances on the device, and the other
#' methods a working copy of them there, which is in double except for `"complete"`.
#'
#' The host does all the work, on a copy in double,
#' * for `"centroid"` and `"median"`, which must join one pair at a time;
#' * if the distances or their copy do not fit the device's free memory, its largest buffer or
#'   `options(clstats.memory_limit)`;
#' * if the copy must be in double and the device has no double precision.
#'
#' @section Trees of many rows:
#' Two methods cluster `distLazy(x)` from the rows of `x`, in memory that grows only with their
#' number. Both search for neighbours as [knnGpu()] does, and the host keeps the record of the tree
#' and of rows that are equal.
#' * `"single"` takes any distance.
#' * `"ward.D2"` takes Euclidean distance, and works from the clusters' centroids, in double even
#'   for float data. It needs an `x` without missing values, and no `members`. The centroids of a
#'   sparse `x` stay sparse, and the host merges them. Where rows are spaced so smoothly that few
#'   pairs can join at a time, the device computes the distances among about a thousand clusters,
#'   and the host joins those.
#'
#' Anything else stores the distances, or refuses with their size.
#'
#' @param d The result of [dist()] or [distLazy()], or another square matrix, whose lower triangle
#'   is used. No distance may be missing or infinite.
#' @param method `"ward.D"`, `"ward.D2"`, `"single"`, `"complete"`, `"average"`, `"mcquitty"`,
#'   `"median"` or `"centroid"`, or an abbreviation.
#' @param members `NULL`, or the positive sizes of the clusters that the rows of `d` stand for.
#' @return An object of class `"hclust"`, for [plot()], [cutree()] and [as.dendrogram()].
#' @name clstats-hclust
#' @aliases hclust hclust,clMatrix-method
#' @include class-definitions.R
#' @importFrom stats hclust
#' @examplesIf nrow(listContexts()) > 0
#' \donttest{
#' tree <- hclust(dist(vclMatrix(scale(USArrests))), method = "average")
#' plot(tree, cex = 0.6)
#' table(cutree(tree, k = 4))
#'
#' # Without storing the distances.
#' table(cutree(hclust(distLazy(scale(USArrests)), method = "ward.D2"), k = 4))
#' }
#' @exportMethod hclust
setMethod("hclust", "clMatrix", function(d, method = "complete", members = NULL) {
  method <- check_linkage(method)
  n <- nrow(d)
  if (n != ncol(d)) {
    abort("shape", sprintf(
      "`d` is %s x %s, but must be a square matrix of distances, such as dist(x).",
      show_count(n), show_count(ncol(d))
    ))
  }
  if (n < 2L) {
    abort("argument", sprintf("must have n >= 2 objects to cluster, but `d` has %d.", n))
  }
  tree <- .Call(cpp_hclust, d@address, method, check_members(members, n))
  if (is.null(tree)) {
    abort("argument", paste(
      "`d` has NA, NaN or infinite distances, which cannot be clustered. Look for rows with such",
      "values, or for rows of zeros if the distance divides by their size, as \"cosine\" does."
    ))
  }
  if (!all(is.finite(tree[[2L]]))) {
    abort("argument", sprintf(
      "The distances are so large that the \"%s\" method overflows. Scale them down.", method
    ))
  }
  structure(class = "hclust", list(
    merge = matrix(tree[[1L]], ncol = 2L), height = tree[[2L]], order = tree[[3L]],
    labels = rownames(d) %||% colnames(d), method = method, call = match.call(),
    dist.method = if (describe(d@address)$triangle) metadata(d, "dist")$method
  ))
})

linkages <- c(
  "ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid"
)

check_linkage <- function(method) {
  if (is_word(method, "ward")) {
    message("\"ward\" is taken as \"ward.D\". Ward's criterion on distances is \"ward.D2\".")
    return("ward.D")
  }
  check_abbreviation(method, linkages, "clustering method")
}

check_members <- function(members, n) {
  if (is.null(members)) {
    return(rep(1, n))
  }
  if (is_array(members)) members <- members[]
  if (!is.numeric(members) || length(members) != n || !all(is.finite(members) & members > 0)) {
    wanted <- sprintf("NULL or %s positive numbers, one for each row of `d`", show_count(n))
    refuse_argument("members", wanted, members)
  }
  as.double(members)
}
