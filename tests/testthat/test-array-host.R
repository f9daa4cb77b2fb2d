test_that("functions that run on the host give base R's results", {
  skip_without_device()
  values <- list(x = crossprod(whole_matrix(4, 3)), v = c(a = 3, b = 1, c = NA, d = 3))
  expect_like_base(values = values, expression(
    c(v, x, 1), rep(v, 2), xtfrm(v), rev(v), unique(v), duplicated(v), diff(x), cut(v, 2),
    summary(x), format(v), na.omit(v), all.equal(x, x), all.equal(v, 1)
  ))
  expect_identical(rev(vclVector(integer())), integer())
})

test_that("generics whose defaults would misread an object give base R's results", {
  skip_without_device()
  values <- list(x = with_labels(whole_matrix(4, 3)), v = c(a = 3, b = 1, c = NA, d = 3), n = 3)
  expect_like_base(values = values, expression(
    subset(x, c(TRUE, FALSE)), subset(x, v > 2, c2:c3), subset(x, select = -c1), subset(v, v > 2),
    (function(k) subset(x, TRUE, k, drop = TRUE))(2), seq(n), seq(n, 9, n), seq(v), lengths(x),
    rep.int(v, 2), rep_len(v, 5), anyDuplicated(v), na.exclude(v), na.fail(x), as.ts(x), lag(v),
    time(x), window(x, 2), as.data.frame(v), merge(v, n), data.frame(v, x)
  ))
})
