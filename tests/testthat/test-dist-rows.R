visit <- function(d, rows) dim(d)

test_that("columns in another order get one warning", {
  skip_without_device()
  turned <- USArrests[1:2, 4:1]
  expect_warning(knnGpu(USArrests, turned, 2), "`query`.*order", class = "clstats_warning")
  expect_length(capture_warnings(distApply(vclMatrix(turned), USArrests, visit)), 1L)
  expect_silent(knnGpu(USArrests, turned[4:1], 2))
  expect_silent(knnGpu(USArrests, unname(as.matrix(turned)), 2))
})

test_that("distances, and a data frame without columns, are not taken for data in silence", {
  skip_without_device()
  for (d in list(stats::dist(1:4), dist(vclVector(1:4 + 0)))) {
    expect_warning(knnGpu(d, k = 1), "`data` holds distances", class = "clstats_warning")
    expect_length(capture_warnings(distApply(d, FUN = visit)), 1L)
  }
  expect_warning(knnGpu(USArrests[0], k = 1), "no columns.*separator", class = "clstats_warning")
})

test_that("a vector in the place of a row, or of k, gets advice", {
  x <- diag(3)
  expect_error(knnGpu(x, 2), "`k` by name", class = "clstats_error_shape")
  expect_error(distApply(x[1, ], x, visit), "1 column but.*drop", class = "clstats_error_shape")
  expect_error(knnGpu(x, diag(2)), "has 2[.]$", class = "clstats_error_shape")
})
