test_that("printing names the class, size, type and device", {
  skip_without_device("float")
  for (family in names(matrix_families)) {
    headline <- capture.output(matrix_families[[family]](0, 1200, 3, type = "float"))[[1]]
    for (part in c(paste0("f", family), "1,200 x 3", "float", currentDevice()$device)) {
      expect_match(headline, part, fixed = TRUE)
    }
  }
})

test_that("printing shows the corner as base R does, and counts the rest", {
  skip_without_device()
  x <- with_labels(random_matrix(8, 6))
  expect_identical(
    capture.output(vclMatrix(x))[-1],
    c(capture.output(x[1:5, 1:5]), "... and 3 more rows and 1 more column")
  )
  expect_identical(
    capture.output(print(gpuMatrix(x), n = Inf, width = 6, digits = 2))[-1],
    capture.output(print(x, digits = 2))
  )
  expect_identical(
    capture.output(vclVector(1:12))[-1], c(capture.output(1:10), "... and 2 more elements")
  )
})

test_that("printing moves only the corner", {
  skip_without_device()
  x <- vclMatrix(0, 1000, 1000)
  d <- dist(block(x, 1, 1000, 1, 2))
  expect_lte(usage_of(capture.output(x))$downloaded, 25 * 8)
  expect_lte(usage_of(capture.output(d))$downloaded, 25 * 8)
  expect_lte(usage_of(capture.output(str(x)))$downloaded, 5 * 8)
})

test_that("empty objects print", {
  skip_without_device("integer")
  expect_output(print(vclMatrix(0L, 0, 3)), "0 x 3 integer")
  expect_output(print(gpuVector(integer())), "integer(0)", fixed = TRUE)
})

test_that("print() returns its argument invisibly", {
  skip_without_device("integer")
  x <- gpuMatrix(1L)
  expect_output(returned <- withVisible(print(x)))
  expect_identical(returned, list(value = x, visible = FALSE))
})

test_that("print() refuses a bad size", {
  skip_without_device("integer")
  expect_error(print(gpuMatrix(1L), n = -1), class = "clstats_error_argument")
})

test_that("str() takes one line", {
  skip_without_device("float")
  x <- vclMatrix(1:6, 2, 3, type = "float")
  expect_identical(capture.output(str(x)), " flt [1:2, 1:3] 1 2 3 4 5 ...")
})
