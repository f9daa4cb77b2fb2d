#' Distances that are never stored
#'
#' `distLazy()` gives the matrix of [dist()], or with `y` that of [distance()], at once and at any
#' size. It keeps a copy of the data, and computes distances when they are needed. So
#' `exp(-distLazy(x)^2) %*% w` and `rowSums(distLazy(x) < r)` take memory in proportion to the rows,
#' not to the pairs.
#'
#' * [Element-wise functions][clstats-arithmetic], [ifelse()], `pmax()`, `sweep()` and `t()` give a
#'   lazy matrix.
#' * Subscripts, `diag()` and printing compute only their elements.
#' * `sum()`, `mean()`, `min()`, `max()`, `range()`, `any()`, `all()`, `anyNA()`, the sums and means
#'   of rows and columns, and products on either side compute every element and store none.
#' * [`hclust()`][clstats-hclust] with `"single"` or `"ward.D2"` works from the data.
#' * `as.dist()`, `x[]`, `as.matrix()`, and a copy in another family or type, are stored copies.
#' * Anything else, assignment included, stores the matrix, and it stays so.
#'
#' In a product of two lazy matrices the second is stored for the call. A chain of some 2,000 steps,
#' or fewer if old results keep coming back into it, is stored too.
#'
#' A matrix that is too large to store is refused with its size. Distances have the accuracy of
#' [dist()], and are computed anew at each use, so store a matrix that fits and is used often. A
#' warning such as "NaNs produced" comes when elements are computed.
#'
#' Sums and products obey `clstats.memory_limit`, show their progress and can be interrupted. Under
#' a [future::plan()], the rows of long ones are shared among the [workers][clstats-workers], with
#' identical results. Saving a lazy matrix saves its data and method.
#'
#' @param x,y Numeric matrices or data frames, [sparse matrices][clstats-sparse], or matrices
#'   of this package, with the same number of columns. A vector counts as one column.
#' @inheritParams dist
#' @return A matrix of the family of the input, or a `gpuMatrix` for R data. It is float for float
#'   input, and otherwise double.
#' @seealso [dist()], [distApply()], [knnGpu()]
#' @examplesIf nrow(listContexts()) > 0
#' d <- distLazy(quakes[, c("lat", "long")])
#' d[1:3, 1:3]
#'
#' # How many earthquakes lie within one degree of each.
#' head(rowSums(d < 1))
#' \donttest{
#' # A kernel smoother of their depths.
#' weights <- exp(-d^2 / 2)
#' head(weights %*% quakes$depth / rowSums(weights))
#'
#' # Leaving each out: take its own weight off, since `diag<-` would store the matrix.
#' head((weights %*% quakes$depth - quakes$depth) / (rowSums(weights) - 1))
#' }
#' @export
distLazy <- function(x, y = NULL, method = "euclidean", p = 2) {
  if (is_string(y)) abort("type", "`y` is a string. Give the method by name, as `method = `.")
  method <- check_method(method)
  power <- check_power(p, method)
  x <- as_rows(x, "x")
  if (!is.null(y)) {
    y <- as_rows(y, "y")
    check_paired_rows(x, y, c("x", "y"))
  }
  job <- prepare_metric(method, x, y)
  pair <- paired_rows(job$x, job$y)
  job$x <- pair$all
  if (is.function(method) && is.null(y)) check_symmetric(job)
  address <- .Call(
    cpp_lazy_distances, job$x@address, if (!is.null(y)) pair$asked@address, job$method, power
  )
  out <- wrap(address, dimnames = pair_labels(pair$all, pair$asked %||% pair$all))
  if (is.null(y)) set_metadata(out, "dist", dist_attributes(method, p, match.call())) else out
}

# The pointer of the result of `job` for the rows of a lazy matrix, here or on workers. A job is
# list(name, na.rm) for a reduction, or list(y, type) for a product. `x` and `y` are pointers.
over_lazy_rows <- function(x, job) {
  facts <- describe(x)
  costs <- .Call(cpp_lazy_costs, x)
  width <- if (is.null(job$y)) 1 else describe(job$y)$cols
  seconds <- facts$rows * facts$cols * (costs[[1L]] + width) / terms_per_second
  workers <- worthwhile_workers(facts$rows, seconds, costs[[2L]] + 8 * facts$cols * width, 0)
  task_for <- function(range) c(job, list(x = x, range = range))
  if (workers == 0) {
    return(lazy_rows(task_for(c(1, facts$rows))))
  }
  parts <- dispatch_shares(facts$rows, "rows", workers, lazy_share, task_for)
  facts$on_device <- facts$on_device || (!is.null(job$y) && describe(job$y)$on_device)
  facts$type <- parts[[1L]]$type
  .Call(cpp_construct, do.call(rbind, lapply(parts, `[[`, "values")), facts$rows, width, facts)
}

lazy_rows <- function(task) {
  first <- task$range[[1L]]
  last <- task$range[[2L]]
  if (is.null(task$y)) {
    .Call(cpp_reduce_lazy, task$x, first, last, task$name, task$na.rm)
  } else {
    .Call(cpp_multiply_lazy, task$x, first, last, task$y, task$type)
  }
}

lazy_share <- function(task) {
  address <- lazy_rows(task)
  list(values = read_matrix(address), type = describe(address)$type)
}

# Called by native code, with pointers.
multiply_lazy <- function(x, y, type) over_lazy_rows(x, list(y = y, type = type))

# As cpp_reduce. Plain sums are the quickest, so the others are made from them where they can be.
reduce_lazy_margin <- function(x, name, margin, na.rm) {
  if (margin == 2L) x <- t(x)
  if (!name %in% c("sum", "mean")) {
    return(over_lazy_rows(x@address, list(name = name, na.rm = na.rm)))
  }
  sums <- function(of) {
    wrap(over_lazy_rows(of@address, list(name = "sum", na.rm = FALSE)), vector = TRUE)
  }
  out <- sums(if (na.rm) map_over("replace", x, is.na(x), FALSE) else x)
  if (name == "mean") out <- out / if (na.rm) sums(!is.na(x)) else ncol(x)
  copy_of(out@address)
}

# As cpp_reduce_all, for a sum, a mean or an extreme.
reduce_lazy_all <- function(x, name, na.rm) {
  if (name == "mean") {
    count <- if (na.rm) reduce_lazy_all(!is.na(x), "sum", FALSE) else length(x)
    return(reduce_lazy_all(x, "sum", na.rm) / count)
  }
  parts <- as.double(read_vector(reduce_lazy_margin(x, name, 1L, na.rm)))
  if (name == "sum") {
    return(sum(parts))
  }
  if (na.rm) parts <- parts[!is.na(parts)]
  if (length(parts) == 0L) NA_real_ else if (name == "min") min(parts) else max(parts)
}
