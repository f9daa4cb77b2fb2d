skip_if_not_installed("cluster")

without_call <- function(x) `attr<-`(x, "call", NULL)

test_that("silhouettes are those of cluster", {
  skip_without_device("double")
  x <- community_counts(300L)
  plain <- stats::dist(x, "manhattan")
  forms <- c(distance_forms(x), step = distLazy(2 * x, method = "manhattan") / 2)
  groupings <- list(rep_len(1:3, 300L), c(-4, rep_len(c(9, 2), 299L)), c(1:280, 1:20))
  for (groups in groupings) {
    wanted <- without_call(cluster::silhouette(groups, plain))
    for (form in names(forms)) {
      expect_equal(without_call(cluster::silhouette(groups, forms[[form]])), wanted, info = form)
    }
  }
  got <- cluster::silhouette(groups, dmatrix = forms$square)
  expect_equal(summary(got)$avg.width, mean(wanted[, 3L]))
})

test_that("large lazy groups are summed alone, in little memory", {
  skip_without_device("double")
  withr::local_options(clstats.fusion = "always")
  x <- random_matrix(2500L, 2L)
  groups <- 1 + (x[, 1L] > 0)
  got <- expect_within_memory(3e6, cluster::silhouette(groups, distLazy(x)))
  expect_equal(without_call(got), without_call(cluster::silhouette(groups, stats::dist(x))))
})

test_that("a lazy sample is at distance 0 from itself, even where its method gives NA", {
  skip_without_device("double")
  x <- rbind(0, community_counts(299L) + 1)
  for (groups in list(halves(x), c(1:280, 1:20))) {
    expect_equal(
      without_call(cluster::silhouette(groups, distLazy(x, method = "canberra"))),
      without_call(cluster::silhouette(groups, stats::dist(x, "canberra")))
    )
  }
})

test_that("silhouettes have cluster's edges", {
  skip_without_device()
  groups <- c(7, 7, 2, 2, 3, 3)
  d <- dist(gpuMatrix(0, 6, 1))
  wanted <- cluster::silhouette(groups, stats::dist(numeric(6)))
  expect_equal(without_call(cluster::silhouette(groups, d)), without_call(wanted))
  expect_identical(cluster::silhouette(rep(1, 6), d), NA)
  expect_identical(cluster::silhouette(1:6, d), NA)
  expect_error(cluster::silhouette(1:5, d), class = "clstats_error_shape")
  expect_error(cluster::silhouette(groups / 2, d), class = "clstats_error_argument")
  expect_error(cluster::silhouette(groups, distLazy(c(NA, 1:5))), class = "clstats_error_nonfinite")
})

test_that("R's distances go to cluster as they would without clstats", {
  groups <- rep(1:3, 7L)
  original <- utils::getS3method("silhouette", "default", envir = asNamespace("cluster"))
  got <- cluster::silhouette(groups, eurodist)
  expect_identical(without_call(got), without_call(original(groups, eurodist)))
  expect_identical(attr(got, "call"), quote(silhouette.default(x = groups, dist = eurodist)))
})
