#' Sparse matrices
#'
#' [svdsGpu()], [eigsGpu()], [knnGpu()], [kmeansGpu()], [distLazy()], [distApply()] and
#' [products][clstats-products] with a matrix or vector of this package take the sparse classes of
#' the Matrix package as they are. The matrix stays compressed, on the device if it fits a third of
#' the free memory, and otherwise on the host, from where it streams. Results repeat exactly.
#'
#' A `dgCMatrix` or `dgRMatrix` is read in place, and other classes are converted first. Most work
#' needs the rows, so a `dgCMatrix` takes as much host memory again while it is in use. The values
#' count as R's doubles do: beside a float matrix they are floats.
#'
#' A product takes time in proportion to the stored values. As in the Matrix package, a zero that is
#' not stored cancels `NA` and `Inf` in a stored factor. A `sparseVector` counts as an R vector.
#'
#' Distances are computed from blocks of rows that are expanded on the device. They have the values,
#' and take the time, of the dense matrix. With many thousands of columns, take the leading
#' components first. The methods `"spearman"` and `"mahalanobis"` transform the rows into dense
#' ones, which are stored. The checks and totals of the other [named methods][clstats-distances]
#' read only the stored values.
#'
#' [gpuMatrix()], [vclMatrix()] and all other functions make a sparse matrix dense, and refuse at
#' once if that cannot fit.
#'
#' @seealso `vignette("sparse-counts", package = "clstats")`
#' @name clstats-sparse
#' @examplesIf nrow(listContexts()) > 0 && requireNamespace("Matrix", quietly = TRUE)
#' \donttest{
#' x <- Matrix::rsparsematrix(200, 50, density = 0.1)
#' crossprod(vclMatrix(1, 200, 2), x)
#' head(knnGpu(x, k = 3)$nn.index)
#' }
NULL

is_sparse_matrix <- function(x) isS4(x) && inherits(x, "sparseMatrix")

is_sparse_vector <- function(x) isS4(x) && inherits(x, "sparseVector")

# One of the Matrix package, or ours: from sparse_operand(), or an element-wise function of that.
is_sparse <- function(x) {
  if (is_array(x)) .Call(cpp_is_from_sparse, x@address) else is_sparse_matrix(x)
}

# A dgRMatrix stays one, and the rest become a dgCMatrix.
as_compressed <- function(x) {
  loadNamespace("Matrix")
  if (inherits(x, c("dgCMatrix", "dgRMatrix"))) {
    return(x)
  }
  with_error_class("type", {
    for (class in c("CsparseMatrix", "generalMatrix", "dMatrix")) x <- methods::as(x, class)
    x
  })
}

# A lazy gpuMatrix over the slots of x, to be used with the object `partner` if there is one. It
# never reaches the user. Native code stores it, unless its entry point takes a `Staged`.
sparse_operand <- function(x, partner = NULL) {
  x <- as_compressed(x)
  facts <- if (is.null(partner)) {
    placement(currentContext(), FALSE, "logical")
  } else {
    describe(partner@address)
  }
  facts$type <- choose_type(common_type(facts$type, 0, facts$context), 0, facts$context)
  by_columns <- inherits(x, "dgCMatrix")
  shape <- if (by_columns) rev(x@Dim) else x@Dim
  out <- wrap(.Call(
    cpp_sparse, x@p, if (by_columns) x@i else x@j, x@x, shape[[1L]], shape[[2L]], by_columns, facts
  ))
  set_metadata(out, "dimnames", check_dimnames(x@Dimnames, extents(out)))
}

compressed_bytes <- function(x) {
  if (is_array(x)) .Call(cpp_lazy_costs, x@address)[[2L]] else 12 * length(x@x) + 4 * length(x@p)
}

# `range` holds the first row and the last.
sparse_rows <- function(x, range) {
  out <- wrap(.Call(cpp_sparse_rows, x@address, range[[1L]], range[[2L]]))
  with_row_labels(out, rownames(x)[range[[1L]]:range[[2L]]])
}

# For x from sparse_operand(), a list of the parts of a native LineSummary, each with a value for
# every row or column. It costs only the stored entries.
sparse_summaries <- function(x, margin) {
  parts <- matrix(.Call(cpp_sparse_summaries, x@address, margin == 1L), 5L)
  lapply(c(sum = 1L, min = 2L, max = 3L, nonzero = 4L, squares = 5L), function(part) parts[part, ])
}

# For many passes: the same with its compressed rows on the device, if they fit.
with_rows_held <- function(x) wrap(.Call(cpp_hold_rows, x@address), dimnames = dimnames(x))

# Before a sparse matrix is made dense, on the host and then in any `place`.
check_dense_fits <- function(x, place = NULL) {
  if (is_sparse_vector(x)) .Call(cpp_require_dense, length(x), 1, place)
  if (is_sparse_matrix(x)) .Call(cpp_require_dense, nrow(x), ncol(x), place)
}
