#' Hierarchical clustering
#'
#' `hclust()` takes the result of [dist()] as it is. The clustering itself runs on the host, in
#' [stats::hclust()], which takes up to 65,536 rows.
#'
#' @param d The result of [dist()], or another square matrix of distances.
#' @param method,members As for [stats::hclust()].
#' @return An object of class `"hclust"`.
#' @name clstats-hclust
#' @aliases hclust hclust,clMatrix-method
#' @include AllClasses.R
#' @importFrom stats hclust
#' @examplesIf nrow(listContexts()) > 0
#' tree <- hclust(dist(gpuMatrix(scale(USArrests))), method = "average")
#' plot(tree, cex = 0.6)
#' @exportMethod hclust
setMethod("hclust", "clMatrix", function(d, method = "complete", members = NULL) {
  if (nrow(d) != ncol(d)) {
    abort("shape", sprintf(
      "`d` is %s x %s, but must be a square matrix of distances, such as dist(x).",
      show_count(nrow(d)), show_count(ncol(d))
    ))
  }
  distances <- as.dist(d)
  tree <- as_error_of("argument", stats::hclust(distances, method, members))
  tree$call <- match.call()
  tree
})
