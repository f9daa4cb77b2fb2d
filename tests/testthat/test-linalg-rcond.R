test_that("rcond() agrees with base R for any shape and norm", {
  skip_without_device()
  for (shape in list(c(1, 1), c(6, 6), c(9, 4), c(4, 9))) {
    x <- random_matrix(shape[[1L]], shape[[2L]])
    expect_close(rcond(gpuMatrix(x)), rcond(x))
    expect_close(rcond(vclMatrix(x), "I"), rcond(x, "I"))
  }
  x <- random_matrix(6, 6)
  expect_close(rcond(vclMatrix(x), "1", triangular = TRUE), rcond(x, "1", triangular = TRUE))
  expect_close(rcond(vclMatrix(x), triangular = TRUE), rcond(x, triangular = TRUE))
  expect_identical(rcond(vclMatrix(c(1, 2, 2, 4), 2)), 0)
})

test_that("rcond() refuses bad input", {
  skip_without_device()
  expect_refusal(rcond(vclMatrix(1), "F"), "norm")
  expect_error(rcond(vclMatrix(c(1, NA, 2, 4), 2)), class = "clstats_error_nonfinite")
  expect_error(rcond(vclMatrix(0, 0, 0)), class = "clstats_error_shape")
})
