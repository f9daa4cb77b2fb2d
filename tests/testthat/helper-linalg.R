# Test matrices and residual checks for the factorisations, after LAPACK's own tests.

# LAPACK's test ratios: an error in units of order times precision. Its own suite accepts 30.
expect_small_ratio <- function(error, order, type, scale = 1, info = NULL) {
  unit <- max(order, 1) * if (type == "float") 2^-23 else 2^-52
  ratio <- if (all(error == 0)) 0 else base::norm(as.matrix(error), "1") / scale / unit
  testthat::expect(isTRUE(ratio < 30), sprintf("The ratio %g is not below 30.", ratio), info = info)
}

# For factors, whose zeros are rounding errors: the difference as a share of the whole.
expect_alike <- function(object, expected, type = "double") {
  testthat::expect_equal(object, expected, tolerance = tolerance_for(type))
}

expect_reproduces <- function(product, x, type, info = NULL) {
  expect_small_ratio(product - x, max(dim(x)), type, base::norm(x, "1"), info)
}

expect_orthonormal <- function(q, type, info = NULL) {
  expect_small_ratio(base::crossprod(q) - base::diag(ncol(q)), nrow(q), type, info = info)
}

# A matrix with these singular values, or if `symmetric` these eigenvalues.
with_spectrum <- function(values, rows = length(values), cols = rows, symmetric = FALSE) {
  basis <- function(n, seed) base::qr.Q(base::qr(random_matrix(n, length(values), seed = seed)))
  left <- basis(rows, 1L)
  x <- left %*% (values * base::t(if (symmetric) left else basis(cols, 2L)))
  if (symmetric) (x + base::t(x)) / 2 else x
}

# Spectra that break factorisations, of `n` values.
hard_spectra <- function(n, type) {
  smallest <- if (type == "float") 1e-4 else 1e-12
  plain <- seq(2, 1, length.out = n)
  list(
    plain = plain,
    tiny = plain * 1e-14,
    huge = plain * 1e14,
    ill_conditioned = smallest^seq(0, 1, length.out = n),
    repeated = rep_len(c(3, 1, 1), n),
    clustered = 1 + smallest * seq_len(n)
  )
}

# Orders around the edges of panels and blocks.
block_edges <- function() {
  few <- c(1L, 2L, 9L, 33L, 65L, 257L)
  many <- deviceType() == "gpu" || nzchar(Sys.getenv("CLSTATS_LARGE_TESTS"))
  if (many) c(few, 31L, 32L, 63L, 64L, 128L, 129L, 255L, 256L, 513L, 1100L) else few
}

# Calls `check(x, info)` on every hard spectrum at one order, and on a plain one at every edge.
for_hard_matrices <- function(type, check, symmetric = FALSE) {
  at_edges <- lapply(block_edges(), function(n) hard_spectra(n, type)$plain)
  spectra <- c(hard_spectra(70L, type), at_edges)
  for (k in seq_along(spectra)) {
    x <- stored_as(with_spectrum(spectra[[k]], symmetric = symmetric), type)
    check(x, paste(names(spectra)[[k]], nrow(x)))
  }
}
