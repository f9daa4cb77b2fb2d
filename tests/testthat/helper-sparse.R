# A dgCMatrix of positive values, with a full first column so that no row is empty.
random_sparse <- function(rows, cols, share = 0.2, type = "double", seed = 1L) {
  x <- abs(random_matrix(rows, cols, type, seed))
  x[withr::with_seed(seed + 1L, stats::runif(length(x)) > share) & col(x) > 1L] <- 0
  as_dgc(x)
}

as_dgc <- function(x) {
  loadNamespace("Matrix")
  methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix")
}

# Far too large to be dense: a million rows and columns.
vast_sparse <- function() {
  Matrix::sparseMatrix(c(1, 5, 1e6, 5), c(2, 1e6, 7, 3), x = c(9, 3, -7, 4), dims = c(1e6, 1e6))
}

skip_without_sparse <- function(type = "double") {
  skip_without_device(type)
  testthat::skip_if_not_installed("Matrix")
}

catalogue$few_eigenvalues <- new_operation(eigsGpu(spd, 2)$values, eigen(spd)$values[1:2])
catalogue$few_components <- new_operation(
  svdsGpu(x, 2, center = TRUE)$d, svd(scale(x, scale = FALSE))$d[1:2]
)

positive_part <- function(x) as_dgc(pmax(x[], 0))

if (nzchar(system.file(package = "Matrix"))) {
  catalogue$sparse_product <- new_operation(
    with(list(s = positive_part(x)), list(tcrossprod(s, y), crossprod(x, s))),
    list(tcrossprod(pmax(x, 0), y), crossprod(x, pmax(x, 0)))
  )
  catalogue$sparse_distances <- new_operation(
    unlist(distApply(positive_part(x), y, function(d, rows) d[])), pair_distances(pmax(x, 0), y)
  )
  catalogue$sparse_held <- new_operation(
    clstats:::with_rows_held(clstats:::sparse_operand(positive_part(x), x))[3:1, ],
    pmax(x[3:1, ], 0)
  )
  catalogue$sparse_components <- new_operation(
    svdsGpu(positive_part(x), 2, center = TRUE, scale = TRUE)$d, svd(scale(pmax(x, 0)))$d[1:2]
  )
  catalogue$sparse_ward <- new_operation(
    lazy_tree(positive_part(x), "ward.D2"), hclust(dist(pmax(x, 0)), "ward.D2"), tree_heights
  )
  catalogue$sparse_summaries <- new_operation(
    clstats:::sparse_summaries(clstats:::sparse_operand(positive_part(x), x), 2L)$max,
    apply(pmax(x, 0), 2L, max)
  )
  catalogue$sparse_stored <- new_operation(vclMatrix(positive_part(x)), pmax(x, 0))
}
