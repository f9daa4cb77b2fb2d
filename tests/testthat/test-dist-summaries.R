test_that("the user's first summary of the square of distances names as.dist()", {
  skip_without_device()
  x <- gpuMatrix(cbind(c(1, 2, 4), c(3, 1, 4)))
  user <- list2env(list(x = x, d = dist(x)), parent = globalenv())
  state <- clstats:::state
  calls <- expression(
    mean(d), min(d), range(d), sum(d^2), median(d), quantile(d), summary(d), sort(d), sd(d), var(d),
    c(d), as.vector(d), as.numeric(d), cor(d, d)
  )
  for (call in calls) {
    state$told_square <- NULL
    expect_message(eval(call, user), "as.dist(d)", fixed = TRUE, class = "clstats_message")
    expect_silent(eval(call, user))
  }
  state$told_square <- NULL
  quiet <- expression(max(d), mean(x), mean(as.dist(d)), d[1, 2], rowMeans(d), hclust(d), format(d))
  for (call in quiet) expect_silent(eval(call, user))
})

test_that("beside an R dist, covariances take distances as their pairs", {
  skip_without_device()
  x <- scale(USArrests)
  plain <- stats::dist(x)
  tree <- stats::cophenetic(stats::hclust(plain))
  for (d in list(dist(vclMatrix(x)), dist(gpuMatrix(x)), distLazy(x), vclVector(c(plain)))) {
    expect_equal(cor(tree, d), stats::cor(tree, plain), tolerance = 1e-12)
    expect_equal(cov(d + 1, tree), stats::cov(plain, tree), tolerance = 1e-12)
    expect_equal(var(tree, d), stats::var(tree, plain), tolerance = 1e-12)
  }
})
