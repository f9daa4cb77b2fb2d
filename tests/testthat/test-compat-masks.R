test_that("a method on the host gives base R's result, with the user's words in its labels", {
  skip_without_device()
  on_host <- clstats:::host_method("chisq.test", c("x", "y"), "stats")
  counts <- matrix(c(10L, 20L, 30L, 25L), 2)
  wanted <- stats::chisq.test(t(counts), correct = FALSE)
  counts <- gpuMatrix(counts)
  expect_identical(on_host(t(counts), correct = FALSE), wanted)
  expect_identical((function(...) on_host(...))(t(counts), correct = FALSE), wanted)
  expect_identical(do.call(on_host, list(t(counts), correct = FALSE))$p.value, wanted$p.value)
})

test_that("a method on the host evaluates each argument once, and keeps equal expressions apart", {
  skip_without_device()
  on_host <- clstats:::host_method("setdiff", c("x", "y"), "base")
  calls <- 0L
  next_pair <- function() gpuVector((calls <<- calls + 1L) + 0:1)
  expect_identical(on_host(next_pair(), next_pair()), 1L)
  expect_identical(calls, 2L)
})

test_that("kronecker() takes an object on either side", {
  skip_without_device()
  m <- matrix(1:4, 2, dimnames = list(c("a", "b"), NULL))
  expect_identical(kronecker(vclMatrix(m), m, "+", TRUE), kronecker(m, m, "+", TRUE))
  expect_identical(m %x% gpuMatrix(m), m %x% m)
  expect_identical(base::kronecker(gpuVector(1:2), vclMatrix(m)), kronecker(1:2, m))
})
