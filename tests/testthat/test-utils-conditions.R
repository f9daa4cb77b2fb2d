test_that("an error has the common class and the user's call", {
  skip_without_device("float")
  from_r <- expect_error(vclMatrix(0L, nrow = -1), class = "clstats_error")
  from_native <- expect_error(vclMatrix(0L, 1e6, 1e6), class = "clstats_error")
  expect_identical(conditionCall(from_r), quote(vclMatrix(0L, nrow = -1)))
  expect_identical(conditionCall(from_native), quote(vclMatrix(0L, 1e6, 1e6)))
})

test_that("an error in an argument of a generic keeps its message", {
  skip_without_device("float")
  expect_error(dist(gpuMatrix(iris)), "Column `Species` is a factor")
})

test_that("the call of an error holds no objects", {
  skip_without_device("integer")
  x <- vclMatrix(1:9, 3)
  arguments <- function(code) as.list(tryCatch(code, clstats_error = conditionCall))[-1L]
  expect_identical(arguments(sum(x, na.rm = "a")), alist(`<ivclMatrix>`, na.rm = "a"))
  expect_identical(arguments(do.call("+", list(x, 1:18))), alist(`<ivclMatrix>`, `<integer>`))
  expect_identical(arguments(x[4, ]), as.list(quote(x[4, ]))[-1L])
})
