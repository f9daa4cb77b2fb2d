# A dgCMatrix of positive values, with a full first column so that no row is empty.
random_sparse <- function(rows, cols, share = 0.2, type = "double", seed = 1L) {
  x <- abs(random_matrix(rows, cols, type, seed))
  x[withr::with_seed(seed + 1L, stats::runif(length(x)) > share) & col(x) > 1L] <- 0
  as_dgc(x)
}

as_dgc <- function(x) methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix")

# Far too large to be dense: a million rows and columns.
vast_sparse <- function() {
  Matrix::sparseMatrix(c(1, 5, 1e6, 5), c(2, 1e6, 7, 3), x = c(9, 3, -7, 4), dims = c(1e6, 1e6))
}

skip_without_sparse <- function(type = "double") {
  skip_without_device(type)
  testthat::skip_if_not_installed("Matrix")
}
