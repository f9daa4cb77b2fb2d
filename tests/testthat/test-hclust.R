test_that("hclust() takes the result of dist(), directly or after as.dist()", {
  skip_without_device()
  for (make in matrix_families) {
    d <- dist(make(cbind(c(0, 1, 10))))
    expect_identical(hclust(d)$height, c(1, 10))
    expect_identical(hclust(as.dist(d))$height, c(1, 10))
  }
})

test_that("trees are those of base R, also among ties", {
  skip_without_device()
  x <- with_labels(random_matrix(60, 40, "integer") %/% 15)
  d <- dist(gpuMatrix(x))
  parts <- c("merge", "height", "order", "labels", "method", "dist.method")
  for (method in c("complete", "single", "average", "ward.D2")) {
    expect_identical(hclust(d, method)[parts], stats::hclust(stats::dist(x), method)[parts])
  }
})

test_that("hclust() leaves the distances unchanged", {
  skip_without_device()
  d <- dist(gpuMatrix(USArrests))
  before <- d[]
  hclust(d, "ward.D2")
  expect_identical(d[], before)
})

test_that("hclust() refuses what it cannot cluster", {
  skip_without_device()
  expect_error(hclust(gpuMatrix(USArrests)), class = "clstats_error_shape")
  expect_error(hclust(dist(gpuMatrix(1:3)), "nearest"), class = "clstats_error_argument")
  expect_error(hclust(dist(gpuMatrix(c(1, NA, 3)))), class = "clstats_error_argument")
  expect_error(hclust(dist(gpuMatrix(1))), class = "clstats_error_argument")
})

test_that("a plain dist object goes to stats::hclust()", {
  d <- stats::dist(USArrests)
  expect_identical(hclust(d, "average")$merge, stats::hclust(d, "average")$merge)
})
