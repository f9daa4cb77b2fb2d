expect_pairs <- function(found, a, values) {
  size <- max(abs(a))
  expect_lt(max(abs(found$values - values)), 1e-10 * size)
  expect_lt(max(abs(a %*% found$vectors - sweep(found$vectors, 2, values, "*"))), 1e-8 * size)
  expect_equal(crossprod(found$vectors), diag(length(values)), tolerance = 1e-12)
}

test_that("eigsGpu() finds each end of the spectrum, with repeated and zero values", {
  skip_without_device()
  wanted <- list(
    LM = c(7, 7, -9), LA = c(7, 7, 5), SA = c(-4, -4, -9), BE = c(7, 7, -9), SM = c(0, 0, 0)
  )
  for (n in c(12, 260)) {
    a <- with_spectrum(c(7, 7, 5, -9, -4, -4, 0, 0, 0, seq(0.5, 1, length.out = n - 9)),
                       symmetric = TRUE)
    for (which in names(wanted)) expect_pairs(eigsGpu(a, 3, which), a, wanted[[which]])
  }
})

test_that("eigsGpu() takes both families, distances, and lazy and sparse matrices", {
  skip_without_sparse()
  x <- random_matrix(250, 2)
  kernel <- exp(-distLazy(x)^2)
  weights <- 1 / sqrt(rowSums(kernel)[])
  normalised <- sweep(kernel * weights, 2, weights, "*")
  near <- Matrix::Matrix(1 * (kernel[] > 0.95), sparse = TRUE)
  forms <- list(kernel, normalised, near, dist(vclMatrix(x, type = "float")), gpuMatrix(kernel[]))
  for (form in forms) {
    a <- unname(as.matrix(form))
    expect_pairs(eigsGpu(form, 4, "LA"), a, eigen(a, TRUE, TRUE)$values[1:4])
  }
  expect_true(clstats:::describe(normalised@address)$lazy)
})

test_that("a loose tolerance does not miss an outlying value, at either end", {
  skip_without_sparse()
  spectra <- list(
    c(1.005, rep(1, 5000)), c(1.005, rep(c(1, 0.2), 2500)),
    c(-1.005, rep(1, 50), seq(-0.9, 0.1, length.out = 5000))
  )
  for (values in spectra) {
    found <- eigsGpu(Matrix::Diagonal(x = values), 1, tol = 1e-3)
    expect_equal(found$values, values[[1L]], tolerance = 1e-3)
  }
})

test_that("values far below the largest are as good as those of eigen()", {
  skip_without_sparse()
  values <- c(1e8, seq(1, 0, length.out = 1000)^2)
  found <- expect_no_warning(eigsGpu(Matrix::Diagonal(x = values), 3, "LA"))
  expect_lt(max(abs(found$values - values[1:3])), 1e-14 * values[[1L]])
})

test_that("a slow spectrum is solved whole", {
  skip_without_device()
  a <- toeplitz(c(2, -1, numeric(298)))
  expect_pairs(eigsGpu(a, 2, "SA"), a, 2 - 2 * cospi(2:1 / 301))
})

test_that("the result has RSpectra's shape, and repeats", {
  skip_without_device()
  a <- cor(mtcars)
  found <- eigsGpu(a, 2)
  expect_named(found, c("values", "vectors", "nconv", "niter", "nops"))
  expect_identical(found$nconv, 2L)
  expect_identical(attributes(found$vectors), list(dim = c(11L, 2L)))
  expect_identical(eigsGpu(vclMatrix(a), 2), found)
  expect_identical(eigsGpu(matrix(-3), 1)[1:2], list(values = -3, vectors = matrix(1)))
})

test_that("eigsGpu() refuses bad input", {
  skip_without_device()
  a <- cor(mtcars)
  expect_error(eigsGpu(replace(a, 2, a[[2L]] + 1e-7), 2), "not symmetric")
  expect_error(eigsGpu(a[, 1:3], 2), class = "clstats_error_shape")
  expect_error(eigsGpu(replace(a, 1, NA), 2), class = "clstats_error_nonfinite")
  expect_error(eigsGpu(distLazy(c(1, NA, 3)), 1), class = "clstats_error_nonfinite")
  expect_error(eigsGpu(a, 12), class = "clstats_error_argument")
  expect_error(eigsGpu(a, 2, "LR"), class = "clstats_error_argument")
})
