#' Distances between rows
#'
#' `dist()` gives the distances among the rows of one matrix, and `distance()` those from each row
#' of `x` to each row of `y`. The methods, and their treatment of `NA` and `Inf`, are those of
#' [stats::dist()], to which `dist()` passes ordinary R objects. `"sqEuclidean"` is the square of
#' the Euclidean distance. There are [more by name][clstats-distances], such as `"bray"`, and
#' [a function of two rows][clstats-distance-functions] is a method too.
#'
#' `"cosine"` is one minus the cosine of the angle between two rows, and `"correlation"` is
#' `1 - cor(t(x))`. Both lie between 0 and 2. As in [cor()], no column is dropped: a row that has a
#' missing or infinite value, or is all zero (for `"correlation"`, constant), is at distance `NA`
#' from the others.
#'
#' With a [gpuMatrix()], the data stream through the device and the result lies in host memory, so
#' neither has to fit the device. With a [vclMatrix()], the result stays on the device.
#'
#' @section Accuracy:
#' For the methods on this page, a distance is within a relative 1e-12 (double) or 1e-5 (float) of
#' what [stats::dist()] gives for the stored values, or of the exact value. That holds at any offset
#' and scale where the result fits the type. Equal rows give exactly 0, and small whole numbers give
#' exact ties. With up to 32 columns of doubles, Euclidean distances have the very bits of
#' [stats::dist()] on x86-64. On one device, results do not depend on the family or on the memory
#' limit.
#'
#' Cosine and correlation distances are within the same relative bounds of the exact value, or
#' within an absolute 1e-18 (double) or 1e-7 (float) if that is more. So small ones are far more
#' accurate than `1 - cor()`. Equal rows give exactly 0, and rows that are nowhere both non-zero
#' have a cosine distance of exactly 1. Other ties may be broken by rounding.
#'
#' @section In other packages:
#' `as.dist(d)` is always right, and spares a copy of the whole square. Without it, the result of
#' `dist()`, or of arithmetic on that, fares as follows:
#'
#' | A function that | Such as | Gives |
#' | --- | --- | --- |
#' | Takes a square matrix for distances | `vegan::adonis2()`, `ape::nj()` | The right result |
#' | Takes it for raw data | `cluster::pam()`, `dbscan::dbscan()` | A warning |
#' | Takes no matrix | `vegan::betadisper()`, `stats::hclust()` | Its own error |
#' | Starts with compiled code | `energy::D_center()` and [others][clstats-migration] | An error |
#'
#' The warning comes whenever a function that has another way for `"dist"` objects reads the square,
#' so a few that are right draw it too, such as `MASS::isoMDS()`. `is.matrix(d)` is `TRUE` in other
#' packages' functions, which then work on a copy in host memory. In your own it is `TRUE` only in
#' an `if` that goes on to `isSymmetric()` or `as.dist()`.
#'
#' @param x,y Matrices of this package, with the same number of columns. A vector counts as one
#'   column. `distance()` also takes R matrices and data frames, and for two of them gives a
#'   `gpuMatrix`.
#' @param method `"euclidean"`, `"maximum"`, `"manhattan"`, `"canberra"`, `"binary"`, `"minkowski"`,
#'   `"sqEuclidean"`, `"cosine"` or `"correlation"`; one of the [other names][clstats-distances]; or
#'   a [function of two rows][clstats-distance-functions]. Abbreviations match the first six, which
#'   are those of [stats::dist()], and then the next three, so `"c"` means `"canberra"`.
#' @param diag,upper How the result of `as.dist()` prints.
#' @param p The power of the Minkowski distance.
#' @param m The result of `dist()`, or another square matrix of distances.
#' @return A matrix of the family of the input, labelled with its row names. It is float for float
#'   input, and otherwise double.
#'
#'   The result of `dist()` behaves as a symmetric n by n matrix, but only one triangle is stored
#'   until it is assigned to. Element-wise functions of it, with scalars or other such matrices,
#'   store one triangle too, and so do `gpuMatrix()` and `vclMatrix()` of a `"dist"` object.
#'   `as.dist()` turns it into a `"dist"` object for functions such as
#'   `cluster::pam()`, without a copy if it is a double `gpuMatrix`.
#'
#'   Summaries such as `mean(d)`, `min(d)` and `cor(d, e)` are those of the square, with each pair
#'   twice and the diagonal. The first in an R process gives a message.
#' @seealso [hclust()][clstats-hclust], [distLazy()], [knnGpu()], [distApply()]
#' @name dist
#' @examplesIf nrow(listContexts()) > 0
#' x <- gpuMatrix(scale(USArrests))
#' d <- dist(x)
#' d["Ohio", c("Iowa", "Texas")]
#' summary(as.dist(d))
#'
#' distance(block(x, 1, 3, 1, 4), x, method = "manhattan")
NULL

check_rows <- function(x) {
  if (rows_and_columns(x)[[1L]] > .Machine$integer.max) {
    abort("shape", "Distances need a matrix of at most 2,147,483,647 rows.")
  }
}

check_same_columns <- function(x, y, names = c("x", "y"), advice = NULL) {
  x_dim <- rows_and_columns(x)
  y_dim <- rows_and_columns(y)
  if (x_dim[[2L]] != y_dim[[2L]]) {
    problem <- sprintf(
      "`%s` has %s column%s but `%s` has %s.", names[[1L]], show_count(x_dim[[2L]]),
      if (x_dim[[2L]] == 1) "" else "s", names[[2L]], show_count(y_dim[[2L]])
    )
    abort("shape", paste(c(problem, advice), collapse = " "), x_dim = x_dim, y_dim = y_dim)
  }
}

dist_attributes <- function(method, p, call, diag = FALSE, upper = FALSE) {
  about <- list(
    Diag = diag, Upper = upper, method = if (is.function(method)) "function" else method,
    p = if (takes_power(method)) p, call = call
  )
  about[lengths(about) > 0L]
}

pair_labels <- function(x, y) {
  labels <- list(metadata(x, "dimnames")[[1L]], metadata(y, "dimnames")[[1L]])
  if (any(lengths(labels) > 0L)) labels
}

#' @rdname dist
#' @include class-definitions.R
#' @importFrom stats dist
#' @export
setMethod("dist", "clArray", function(x, method = "euclidean", diag = FALSE, upper = FALSE, p = 2) {
  method <- check_method(method)
  check_rows(x)
  about <- dist_attributes(method, p, match.call(), check_flag(diag), check_flag(upper))
  p <- check_power(p, method)
  job <- prepare_metric(method, x)
  address <- .Call(cpp_distances, job$x@address, NULL, job$method, p)
  set_metadata(wrap(address, dimnames = pair_labels(x, x)), "dist", about)
})

#' @rdname dist
#' @export
distance <- function(x, y, method = "euclidean", p = 2) {
  if (!is_array(x) && !is_array(y)) x <- gpuMatrix(as_rows(x, "x"))
  partner <- if (is_array(y)) y else x
  x <- as_operand_like(x, partner, "x")
  y <- as_operand_like(y, partner, "y")
  method <- check_method(method)
  check_rows(x)
  check_rows(y)
  check_same_columns(x, y)
  p <- check_power(p, method)
  job <- prepare_metric(method, x, y)
  measure_pairs(job$x, job$y, job$method, p, pair_labels(x, y))
}

# The tables and the method are as from prepare_metric().
measure_pairs <- function(x, y, method, p, labels = pair_labels(x, y)) {
  wrap(.Call(cpp_distances, x@address, y@address, method, p), dimnames = labels)
}

#' @rdname dist
#' @importFrom stats as.dist
#' @export
as.dist.clMatrix <- function(m, diag = FALSE, upper = FALSE) {
  if (!describe(m@address)$triangle) {
    out <- as.dist(as.matrix(m), diag = diag, upper = upper)
    attr(out, "call") <- match.call()
    return(out)
  }
  about <- metadata(m, "dist")
  if (!missing(diag) || is.null(about)) about$Diag <- check_flag(diag)
  if (!missing(upper) || is.null(about$Upper)) about$Upper <- check_flag(upper)
  wanted <- c(list(Size = nrow(m), Labels = rownames(m) %||% colnames(m)), about, class = "dist")
  wanted <- wanted[lengths(wanted) > 0L]
  out <- .Call(cpp_triangle, m@address, wanted)
  if (!identical(attributes(out), wanted)) attributes(out) <- wanted
  out
}
