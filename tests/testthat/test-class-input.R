test_that("a data frame is read as as.matrix() reads it", {
  skip_without_device()
  nested <- data.frame(a = 1:2)
  nested$b <- matrix(c(0.5, 1, 2, 3), 2)
  frames <- list(
    data.frame(a = 1:2, b = c(0.5, 2)), data.frame(a = c(TRUE, NA), b = 1:2), USArrests, airquality,
    iris[3:5, 1:4], nested
  )
  for (make in matrix_families) {
    for (frame in frames) expect_same(make(frame)[], as.matrix(frame))
  }
})

test_that("an empty data frame keeps its shape", {
  skip_without_device()
  expect_identical(dim(gpuMatrix(USArrests[0, ])), c(0L, 4L))
  expect_identical(dim(gpuMatrix(USArrests[, 0])), c(50L, 0L))
})

test_that("a tibble is read as a data frame", {
  skip_without_device()
  skip_if_not_installed("tibble")
  expect_identical(vclMatrix(tibble::tibble(a = 1:2, b = 0.5))[], cbind(a = c(1, 2), b = 0.5))
  expect_error(gpuMatrix(tibble::as_tibble(iris)), "`Species`", class = "clstats_error_type")
})

test_that("a table keeps its counts and named dimnames", {
  skip_without_device("integer")
  counts <- table(cyl = mtcars$cyl, gear = mtcars$gear)
  expect_identical(vclMatrix(counts)[], unclass(counts))
  expect_identical(gpuVector(table(mtcars$cyl))[], c(table(mtcars$cyl)))
  expect_identical(gpuMatrix(table(mtcars$cyl))[], as.matrix(c(table(mtcars$cyl))))
})

test_that("time series, flat tables and dist objects are read as matrices", {
  skip_without_device()
  expect_identical(gpuMatrix(EuStockMarkets)[], unclass(EuStockMarkets)[, ])
  for (x in list(ftable(Titanic), eurodist)) expect_identical(gpuMatrix(x)[], as.matrix(x))
})

test_that("a sparse matrix is made dense", {
  skip_without_device()
  skip_if_not_installed("Matrix")
  x <- with_labels(diag(3))
  expect_identical(gpuMatrix(Matrix::Matrix(x, sparse = TRUE))[], x)
})

test_that("text, factor and date columns are refused by name", {
  skip_without_device("float")
  columns <- list(
    c("a", "b"), factor(1:2), as.Date("2024-01-01") + 0:1, .POSIXct(0:1, "UTC"), I(list(1, 2)), 1i
  )
  for (column in columns) {
    frame <- data.frame(fine = 1:2, culprit = column)
    error <- expect_error(gpuMatrix(frame), "`culprit`", class = "clstats_error_type")
    expect_identical(error$columns, "culprit")
  }
})

test_that("values that are not numbers are refused", {
  skip_without_device("float")
  for (make in c(matrix_families, vector_families)) {
    for (x in list("a", matrix("1"), factor(1), as.Date("2024-01-01"), list(1), raw(1), sum)) {
      expect_error(make(x), class = "clstats_error_type")
    }
  }
})
