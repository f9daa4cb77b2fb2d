for (type in c("logical", "integer", types_to_try())) {
  real <- if (type == "float") type else "double"
  test_that(paste("median(), quantile() and mad() follow base R in", type), {
    skip_without_device(real)
    for (count in c(0, 1, 2, 7, 10, 40001)) {
      values <- list(x = c(random_matrix(count, 1L, type)), y = awkward_values(count, type))
      expect_exactly_base(values = values, type = real, expression(
        median(x), median(y), median(y, TRUE), quantile(x), quantile(y, c(0.99, 0, 0.3), TRUE),
        quantile(x, 0:100 / 100, names = FALSE), mad(x), mad(y), mad(x, 1, 2),
        mad(x, low = count > 0), mad(x, high = count > 0)
      ))
    }
  })
}

test_that("every type of quantile is base R's, at its jumps too", {
  skip_without_device()
  probs <- c(0:20 / 20, 1:6 / 7, 1 - 0.9, 0.1 * 3, 1 + 1e-15, 1e-17)
  for (x in list(c(random_matrix(20, 1)), c(-Inf, 1, 1, 2, 5, Inf, Inf), 10:1, 3L, integer())) {
    for (type in 1:9) {
      expect_exactly_base(values = list(x = x), expression(
        quantile(x, probs, type = type), quantile(x, c(NA, 0.5), type = type),
        quantile(x, 0:1, type = type)
      ))
    }
  }
})

test_that("bad arguments, names, matrices and views are treated as in base R", {
  skip_without_device()
  values <- list(x = with_labels(random_matrix(6, 3)), v = c(3, NA, 1, Inf, 8), p = c(0.2, 0.7))
  for (views in c(FALSE, TRUE)) {
    expect_like_base(values = values, views = views, expression(
      median(x), quantile(x, p), quantile(x, 1 / 3, digits = 3), quantile(x, numeric()),
      quantile(v), quantile(x, 2), quantile(x, "a"), mad(x), mad(v, na.rm = TRUE),
      mad(v * Inf, na.rm = TRUE), mad(x, low = TRUE, high = TRUE), median(x * 0 + 1.7e308),
      mad(x, constant = "a")
    ))
  }
  expect_error(quantile(vclVector(1:3), type = 10), class = "clstats_error_argument")
  expect_identical(mad(c(1, NA, 4, 6), na.rm = TRUE), stats::mad(c(1, 4, 6)))
  expect_identical(mad(1:5, 0, 1), 3)
})

test_that("selection takes a vector larger than the device, and reads back only counts", {
  skip_without_device()
  values <- c(random_matrix(70000, 1))
  x <- vclVector(values)
  for_each_sort_form({
    expect_lt(usage_of(expect_same(median(x), median(values)))$downloaded, 20000)
  })
  expect_s4_class(quantile(x, keep = TRUE), "dvclVector")
  limit <- local_memory_limit(2e5)
  used <- usage_of(expect_same(quantile(gpuVector(values), 0:9 / 9), quantile(values, 0:9 / 9)))
  expect_lte(used$peak, limit)
})
