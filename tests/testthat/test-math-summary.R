summaries <- c("sum", "prod", "min", "max", "range", "mean")
summary_calls <- c(
  calls_to(c(summaries, "anyNA", "which.min", "which.max"), x), calls_to(summaries, x, na.rm = TRUE)
)

for (type in types_to_try()) {
  test_that(paste("summaries follow base R on special values in", type), {
    skip_without_device(type)
    inputs <- list(
      matrix(c(1, NA, 2, 5), 2), c(a = 2, b = -1, c = 2, d = -1), c(NaN, 1), c(1, Inf), 0,
      c(Inf, 0, -Inf), NA_real_, numeric(), matrix(0, 0, 3), matrix(0, 3, 0)
    )
    for (x in inputs) {
      expect_like_base(c(summary_calls, quote(range(x, finite = TRUE))), list(x = x), type)
    }
    expect_like_base(calls_to(c("min", "max"), x), list(x = c(NaN, NA, NaN)), type)
  })

  test_that(paste("summaries are right at any length, and in views, in", type), {
    skip_without_device(type)
    calls <- calls_to(c("sum", "mean", "range", "which.min", "which.max"), x)
    for (shape in list(c(1, 1), c(63, 1), c(1, 257), c(1025, 67), c(100003, 3))) {
      x <- round(8 * random_matrix(shape[1], shape[2]))
      for (views in c(FALSE, TRUE)) expect_like_base(calls, list(x = x), type, views = views)
    }
  })
}

test_that("summaries of integers and logicals follow base R", {
  skip_without_device()
  inputs <- list(c(3L, NA, -2L), rep(.Machine$integer.max, 3), NA_integer_, integer())
  if (every_variant()) inputs <- c(inputs, list(c(TRUE, FALSE, NA)))
  for (x in inputs) expect_like_base(summary_calls, list(x = x))
})

test_that("further arguments count", {
  skip_without_device()
  expect_like_base(list(x = matrix(1:6 + 0, 2), y = c(NA, 9)), calls = expression(
    sum(x, 100), max(x, y), max(x, y, 20, na.rm = TRUE), range(x, -1), sum(x, y, NA, na.rm = TRUE),
    mean(x, trim = 0.2)
  ))
})

test_that("any() and all() use three-valued logic", {
  skip_without_device()
  calls <- c(calls_to(c("any", "all"), x), calls_to(c("any", "all"), x, na.rm = TRUE))
  inputs <- list(TRUE, FALSE, NA, c(NA, TRUE), c(FALSE, NA), c(TRUE, FALSE), logical(), c(0, 0.5))
  for (x in inputs) expect_like_base(calls, list(x = x))
})

test_that("sums lose nothing to length, cancellation or passing overflow", {
  skip_without_device()
  tenth <- stored_as(0.1, "float")
  expect_close(sum(vclVector(tenth, 3e6, type = "float")), 3e6 * tenth, "float")
  expect_same(sum(vclVector(c(1e17, 1, -1e17))), 1)
  expect_close(mean(vclVector(c(1e308, 1e308))), 1e308)
  expect_close(prod(vclVector(c(1e200, 1e200, 1e-300))), 1e100)
})

test_that("which() follows base R", {
  skip_without_device()
  calls <- expression(which(x > 3), which(x > 3, arr.ind = TRUE), which(x > 99), which(x))
  inputs <- list(
    matrix(c(1, 5, 2, 7), 2), with_labels(sprinkle(whole_matrix(1025, 7), NA)), c(a = 4, b = NA),
    numeric()
  )
  for (x in inputs) expect_like_base(calls, list(x = x), views = TRUE)
})

test_that("which() keeps the names of a vector, as `useNames` concerns only `arr.ind`", {
  skip_without_device("logical")
  expect_identical(which(vclVector(c(a = FALSE, b = TRUE)), useNames = FALSE), c(b = 2L))
})
