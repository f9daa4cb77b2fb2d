solve_for <- function(a, k, type = "double", tol = 1e-10, ...) {
  a <- vclMatrix(a, type = type)
  place <- clstats:::result_placement(a)
  clstats:::lanczos(function(x) a %*% x, nrow(a), k, place, tol, width = 8, ...)
}

spectra <- list(
  decaying = 1 / (1:120), repeated = c(5, 5, 5, seq(4, 0, length.out = 117)),
  "low rank" = c(3, 2, numeric(118)), indefinite = c(-50, -40, seq(1, -1, length.out = 118)),
  zero = numeric(120), flat = rep(2, 120), small = 20:1, huge = 1e200 / (1:120),
  tiny = 1e-200 / (1:120)
)

for (name in names(spectra)) {
  test_that(paste("lanczos() finds the largest eigenpairs of a spectrum that is", name), {
    skip_without_device("double")
    size <- max(abs(spectra[[name]]), 1e-300)
    a <- with_spectrum(spectra[[name]] / size, symmetric = TRUE)
    found <- expect_no_warning(solve_for(a * size, 4))
    values <- found$values / size
    vectors <- found$vectors[]
    expect_lt(max(abs(values - sort(spectra[[name]] / size, TRUE)[1:4])), 1e-12)
    expect_lt(max(abs(a %*% vectors - vectors %*% diag(values))), 1e-10)
    expect_equal(crossprod(vectors), diag(4), tolerance = 1e-12)
  })
}

test_that("lanczos() takes another priority, and floats", {
  skip_without_device()
  a <- with_spectrum(spectra$indefinite, symmetric = TRUE)
  expect_equal(solve_for(a, 2, "float", 1e-5, priority = abs)$values, c(-50, -40), tolerance = 1e-5)
})

test_that("lanczos() gives its residual if it has not converged", {
  skip_without_device("double")
  a <- with_spectrum(spectra$repeated, symmetric = TRUE)
  expect_warning(found <- solve_for(a, 4, most_products = 6L), "not converged in 6 products")
  vectors <- found$vectors[]
  misfit <- sqrt(max(colSums((a %*% vectors - vectors %*% diag(found$values))^2)))
  expect_equal(max(found$residuals) * found$values[[1L]], misfit)
})
