for (packages in list(c("Matrix", "clstats"), c("clstats", "Matrix"))) {
  test_that(paste("a Matrix meets our objects after loading", toString(packages)), {
    skip_without_device()
    skip_if_not_installed("Matrix")
    seen <- in_fresh_r(function(packages) {
      for (package in packages) library(package, character.only = TRUE)
      calls <- expression(
        solve(m, x), m %*% x, x %*% m, crossprod(m, x), tcrossprod(x, m), m + x, x / m, m < x
      )
      values <- function(m, x) lapply(lapply(calls, eval, environment()), as.vector)
      s <- matrix(c(4, 1, 1, 3), 2)
      forms <- list(Matrix(s), Matrix(s, sparse = TRUE), Matrix(c(1, 2, 3, 5), 2), Diagonal(2, 2))
      list(
        got = lapply(forms, values, vclMatrix(s)),
        wanted = lapply(forms, function(m) values(as.matrix(m), s))
      )
    }, list(packages), attach = FALSE)
    expect_length(seen$got, 4L)
    expect_alike(seen$got, seen$wanted)
  })
}

test_that("Matrix() does not make one column of a matrix", {
  skip_without_device()
  skip_if_not_installed("Matrix")
  m <- matrix(c(1, 2, 3, 5), 2)
  expect_error(Matrix::Matrix(gpuMatrix(m)), "x[]", fixed = TRUE, class = "clstats_error_type")
  expect_identical(Matrix::Matrix(gpuMatrix(m), 2), Matrix::Matrix(m))
  expect_identical(Matrix::Matrix(gpuVector(m[, 1])), Matrix::Matrix(m[, 1]))
})
