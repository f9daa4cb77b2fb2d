test_that("functions that run on the host give base R's results", {
  skip_without_device()
  values <- list(x = crossprod(whole_matrix(4, 3)), v = c(a = 3, b = 1, c = NA, d = 3))
  expect_like_base(values = values, expression(
    c(v, x, 1), rep(v, 2), sort(v), order(v), rev(v), unique(v), duplicated(v), diff(x), cut(v, 2),
    median(v, na.rm = TRUE), quantile(x), summary(x), format(v), na.omit(v),
    all.equal(x, x), all.equal(v, 1)
  ))
  expect_identical(rev(vclVector(integer())), integer())
})
