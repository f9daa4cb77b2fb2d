test_that("anosimGpu() gives the result of vegan, for few groups and for many", {
  skip_without_device("double")
  skip_if_not_installed("vegan")
  counts <- community_counts(64L)
  plain <- stats::dist(counts, "manhattan")
  orders <- shuffles(64L, 140L)
  for (groups in list(c("z", rep_len(c("b", "a"), 63L)), rep_len(1:24, 64L), rep_len(1:25, 64L))) {
    wanted <- vegan::anosim(plain, groups, orders)
    wanted$perm <- unname(wanted$perm)
    forms <- c(distance_forms(counts, lazy = FALSE)[1:2], list(plain))
    for (d in forms) {
      got <- anosimGpu(d, groups, orders)
      expect_equal(got[-1L], wanted[-1L], tolerance = 1e-11)
    }
  }
  expect_output(print(got), "ANOSIM statistic R")
  expect_equal(c(vegan::permustats(got)$permutations), wanted$perm)
  expect_equal(anosimGpu(plain, groups, 0)[2:8], vegan::anosim(plain, groups, 0)[2:8])
  withr::local_pdf(NULL)
  expect_no_error(suppressMessages(suppressWarnings(plot(got))))
})

test_that("groups that lie apart have the statistic 1", {
  skip_without_device()
  d <- dist(gpuMatrix(c(1:3, 11:13), 6, 1))
  got <- anosimGpu(d, gl(2, 3))
  expect_equal(c(got$statistic, got$signif), c(1, 2 / choose(6, 3)), tolerance = 1e-6)
})

test_that("anosimGpu() says what is wrong", {
  skip_without_device()
  d <- stats::dist(1:6)
  expect_error(anosimGpu(d, rep(1, 6)), "fewer than two", class = "clstats_error_argument")
  expect_error(anosimGpu(d, 1:6), "two samples", class = "clstats_error_argument")
  expect_error(anosimGpu(d, c(1, 1, 2, 2, 2, NA)), "missing", class = "clstats_error_argument")
  expect_error(anosimGpu(d, gl(2, 2)), "4 samples", class = "clstats_error_shape")
  expect_error(anosimGpu(replace(d, 1L, NaN), gl(2, 3)), "NA", class = "clstats_error_nonfinite")
})

test_that("the pairs of many samples are classed in the order of a triangle", {
  groups <- rep_len(1:7, 2500L)
  wanted <- 1L + groups * outer(groups, groups, "==")
  expect_identical(.Call(clstats:::cpp_pair_classes, groups), wanted[lower.tri(wanted)])
})
