#' Nearest neighbours
#'
#' `knnGpu()` finds the `k` nearest rows of `data` for each row of `query`, or without `query` for
#' each row of `data` itself. A row is then not its own neighbour, though a copy of it is.
#'
#' The search is exact. It gives the first `k` of [order()] on each query's distances: ties go to
#' the lower index, and `NA` distances come last. The distances have the accuracy of [dist()]. A
#' fast formula, in fp16 or float for a large search, only picks candidates, with proved room for
#' its rounding, and direct sums rank them. So Euclidean distances of doubles have the very bits of
#' [stats::dist()] on x86-64, for any number of columns. On one device, the result does not depend
#' on the family or on the memory limit.
#'
#' Distances, selection and sorting all run on the device. The distances are never stored, so memory
#' grows only with the number of queries times `k`. Data in host memory stream through the device,
#' and may be larger than it. Missing values, or hundreds of ties at the `k`-th distance, make the
#' search several times slower.
#'
#' Under a [future::plan()], the queries of a large search are shared among the
#' [workers][clstats-workers], with identical results.
#'
#' @param data,query Numeric matrices or data frames, [sparse matrices][clstats-sparse], or
#'   matrices of this package, with the same number of columns. A vector counts as one column.
#' @param k The number of neighbours, up to the number of candidates: the rows of `data`, less one
#'   without `query`.
#' @inheritParams dist
#' @param format The package whose layout the result has: `"FNN"`, `"uwot"` or `"dbscan"`.
#' @return By default a list of two plain matrices, as from `get.knn()` and `get.knnx()` of the FNN
#'   package. Each has a row for each query and `k` columns, nearest first.
#'   \item{nn.index}{The neighbours' row numbers in `data`.}
#'   \item{nn.dist}{Their distances.}
#'
#'   For `"uwot"` they are called `idx` and `dist`, and serve as the `nn_method` of `umap()`, or
#'   with `query` as that of `umap_transform()`. Without `query` each row comes first among its own
#'   neighbours, as uwot wants, so there are `k + 1` columns: `k = 14` is its `n_neighbors = 15`.
#'
#'   For `"dbscan"` it is a `kNN` object, as from `dbscan::kNN()`, which `sNN()`, `sNNclust()` and
#'   `jpclust()` take. Both of these formats carry the names of the rows.
#' @seealso [dist()]
#' @examplesIf nrow(listContexts()) > 0
#' near <- knnGpu(scale(USArrests), k = 3)
#' rownames(USArrests)[near$nn.index[rownames(USArrests) == "Ohio", ]]
#'
#' \donttest{
#' # Classify every other flower by its nearest neighbour among the rest.
#' known <- c(TRUE, FALSE)
#' near <- knnGpu(iris[known, 1:4], iris[!known, 1:4], k = 1, method = "cosine")
#' table(iris$Species[known][near$nn.index], iris$Species[!known])
#' }
#' @export
knnGpu <- function(data, query = NULL, k = 10, method = "euclidean", p = 2, format = "FNN") {
  format <- check_choice(format, c("FNN", "uwot", "dbscan"))
  method <- check_method(method)
  p <- check_power(p, method)
  data <- as_rows(data, "data")
  if (!is.null(query)) {
    query <- as_rows(query, "query")
    check_paired_rows(data, query, c("data", "query"), "Give `k` by name, as in k = 5.")
  }
  labels <- rownames(query %||% data)
  shape <- rows_and_columns(data)
  k <- check_neighbours(k, shape[[1L]], is.null(query))
  queries <- rows_and_columns(query %||% data)[[1L]]
  job <- if (is.null(query)) prepare_metric(method, data) else prepare_metric(method, query, data)
  data <- job$y %||% job$x
  if (!is.null(query)) query <- job$x
  method <- job$method
  workers <- worthwhile_workers(
    queries, search_seconds(queries, shape, job$cost), bytes_of(data),
    12 * queries * k + if (is.null(query)) 0 else bytes_of(query)
  )
  found <- if (workers == 0) {
    search_rows(paired_rows(data, query), k, method, p)
  } else {
    tasks <- row_tasks(data, query, k = k, method = method, p = p)
    parts <- dispatch_shares(queries, "rows", workers, search_share, tasks)
    lapply(c(nn.index = 1L, nn.dist = 2L), function(at) do.call(rbind, lapply(parts, `[[`, at)))
  }
  switch(format,
    FNN = found,
    uwot = neighbours_for_uwot(found, is.null(query), labels),
    dbscan = neighbours_for_dbscan(found, labels)
  )
}

neighbours_for_uwot <- function(found, own, labels) {
  out <- list(idx = found$nn.index, dist = found$nn.dist)
  if (own) out <- list(idx = cbind(seq_len(nrow(out$idx)), out$idx), dist = cbind(0, out$dist))
  if (is.null(labels)) out else lapply(out, `rownames<-`, labels)
}

neighbours_for_dbscan <- function(found, labels) {
  k <- ncol(found$nn.index)
  parts <- lapply(list(dist = found$nn.dist, id = found$nn.index), `dimnames<-`, list(labels, 1:k))
  structure(c(parts, list(k = k, sort = TRUE)), class = c("kNN", "NN"))
}

search_seconds <- function(queries, shape, cost) {
  cost * queries * shape[[1L]] * (shape[[2L]] + 16) / terms_per_second
}

search_rows <- function(pair, k, method, p) {
  asked <- if (!is.null(pair$asked)) pair$asked@address
  found <- .Call(cpp_knn, pair$all@address, asked, k, method, p)
  list(nn.index = found[[1L]], nn.dist = found[[2L]])
}

# `task` is as from row_tasks(). Rows of the data ask for one more neighbour, and drop themselves,
# or the last if ties or missing values have kept them off their own list.
search_share <- function(task) {
  pair <- paired_rows(task$all, task$asked)
  if (!is.null(pair$asked)) {
    return(search_rows(pair, task$k, task$method, task$p))
  }
  pair$asked <- take_rows(pair$all, task$range)
  found <- search_rows(pair, task$k + 1, task$method, task$p)
  dropped <- found$nn.index == task$range[[1L]]:task$range[[2L]]
  dropped[rowSums(dropped) == 0, task$k + 1] <- TRUE
  lapply(found, function(part) matrix(t(part)[!t(dropped)], ncol = task$k, byrow = TRUE))
}

check_neighbours <- function(k, rows, own) {
  candidates <- max(0, rows - own)
  if (is_number(k) && k > candidates) {
    abort("argument", sprintf(
      "`k` is %s, but the number of candidates is %s: the rows of `data`%s.",
      show_count(k), show_count(candidates), if (own) ", less the row itself" else ""
    ), asked = k, candidates = candidates)
  }
  check_whole(k, least = 1, most = max(1, candidates))
}
