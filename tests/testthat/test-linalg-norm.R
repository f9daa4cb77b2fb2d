for (type in real_types) {
  test_that(paste("norm() of every type agrees with base R in", type), {
    skip_without_device(type)
    for (scale in c(1, 1e-30, 1e30)) {
      x <- stored_as(random_matrix(9, 5) * scale, type)
      for (which in c("O", "1", "i", "F", "E", "M", "2")) {
        expect_close(norm(gpuMatrix(x, type = type), which), norm(x, which), type, info = which)
      }
    }
  })
}

test_that("norm() refuses an unknown type, and is NA for missing values", {
  skip_without_device()
  expect_error(norm(vclMatrix(1), "x"), class = "clstats_error_argument")
  expect_true(is.na(norm(vclMatrix(c(1, NA), 2))))
})
