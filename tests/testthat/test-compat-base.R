counts <- matrix(c(10, 20, 30, 25), 2, dimnames = list(r = c("p", "q"), c = c("s", "t")))

test_that("functions that are not generic give base R's results", {
  skip_without_device()
  values <- list(x = counts, v = c(a = 1, b = 3, c = 2, d = 5))
  expect_like_base(values = values, expression(
    chisq.test(x), chisq.test(v), chisq.test(x, correct = FALSE)$p.value, prop.table(x, 1),
    proportions(x, "c"), proportions(v), margin.table(x, 2), marginSums(x), append(1:2, v, 1),
    all.equal(counts, x), all.equal(1, v), ts(x, start = 2), tsp(ts(v, 3)), spec.taper(v, 0.3),
    I(x), noquote(v), t.test(Pair(v, v^2) ~ 1)$p.value
  ))
  expect_like_base(expression(proportions(x, 1:2)), values)
  for (margin in list(NULL, 1)) expect_s4_class(prop.table(gpuMatrix(counts), margin), "dgpuMatrix")
})

test_that("R's functions that take a matrix for one long vector are told what it is", {
  skip_without_device()
  expect_like_base(values = list(x = cbind(c(1, 2, 4, 7), c(3, 1, 4, 1))), expression(
    approx(x, n = 3), lowess(x), spline(x, n = 3), line(x)$coefficients, isoreg(x)$yf, ftable(x),
    grDevices::xyz.coords(cbind(x, 1))$y, base::outer(x, 1:2), embed(x, 2),
    mcnemar.test(x[1:2, ] + crossprod(x))$p.value
  ))
  x <- gpuMatrix(counts)
  expect_identical(c(is.matrix(x), is.array(x), is.matrix(gpuVector(1))), logical(3L))
})

test_that("R's own ifelse(), which other packages call, keeps shape and names", {
  skip_without_device()
  expect_like_base(values = list(x = counts, v = c(a = 0, b = NA, c = 2)), expression(
    base::ifelse(x > 15, 1, 0), base::ifelse(v, v, -1), as(x, "logical")
  ))
  skip_if_not_installed("vegan")
  sites <- withr::with_seed(1, matrix(stats::rpois(20L, 1), 4L))
  expect_equal(c(vegan::betadiver(gpuMatrix(sites), "w")), c(vegan::betadiver(sites, "w")))
})

test_that("R's functions that would misread an object stop", {
  skip_without_device()
  x <- gpuMatrix(counts)
  calls <- expression(
    stats::chisq.test(x), base::prop.table(x, 1), stats::ts(x), stats::ts(gpuVector(1:3)),
    prop.test(x), sprintf("%s", x), gettextf("%s", x), encodeString(x), formatDL(x),
    fisher.test(x), friedman.test(x), stats::cov.wt(x), princomp(covmat = x), base::colSums(x),
    stats::mahalanobis(1:2, 0:1, x), graphics::barplot(x, plot = FALSE), graphics::image(x)
  )
  for (call in calls) {
    expect_error(eval(call), "x[]", fixed = TRUE, class = "clstats_error_type")
  }
  expect_identical(sprintf("%s", gpuVector(2L)), "2")
  expect_identical(paste(x), paste(counts))
})
