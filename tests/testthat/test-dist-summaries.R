test_that("the user's first summary of the square of distances names as.dist()", {
  skip_without_device()
  x <- gpuMatrix(cbind(c(1, 2, 4), c(3, 1, 4)))
  user <- list2env(list(x = x, d = dist(x)), parent = globalenv())
  state <- clstats:::state
  calls <- expression(
    mean(d), min(d), range(d), sum(d^2), median(d), quantile(d), summary(d), sort(d), sd(d), var(d),
    c(d), as.vector(d), as.numeric(d), cor(d, d), cor(as.dist(d), d)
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
