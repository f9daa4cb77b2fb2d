test_that("mantelGpu() gives the result of vegan", {
  skip_without_device("double")
  skip_if_not_installed("vegan")
  for (n in c(4L, 37L)) {
    counts <- community_counts(n)
    other <- stats::dist(community_counts(n, 2L, seed = 2L))
    orders <- shuffles(n, 140L)
    for (method in c("pearson", "spearman")) {
      wanted <- vegan::mantel(stats::dist(counts, "manhattan"), other, method, orders)
      for (d in distance_forms(counts, lazy = FALSE)) {
        got <- mantelGpu(d, other, method, orders)
        expect_equal(got[-1L], wanted[-1L], tolerance = 1e-11)
      }
    }
  }
  expect_output(print(got), "Mantel statistic r")
  expect_equal(c(vegan::permustats(got)$permutations), wanted$perm)
  expect_equal(mantelGpu(d, other, permutations = 0)[2:6], vegan::mantel(d[], other, "p", 0)[2:6])
})

test_that("Mantel's sums are right in shared work-groups, and in blocks", {
  skip_without_device("double")
  x <- stats::dist(random_matrix(1100L, 2L)) + 1e4
  y <- stats::dist(random_matrix(1100L, 3L))
  orders <- shuffles(1100L, 3L)
  wanted <- permuted_correlations(x, y, orders)
  expect_equal(mantelGpu(x, y, permutations = orders)$perm, wanted)
  withr::local_options(clstats.form = "portable")
  expect_equal(expect_within_memory(6e6, mantelGpu(x, y, permutations = orders))$perm, wanted)
})

test_that("mantelGpu() leaves its arguments as they were", {
  skip_without_device()
  d <- dist(vclMatrix(community_counts(9L))) + 1
  before <- d[]
  expect_equal(mantelGpu(d, d, permutations = 9)$statistic, 1, tolerance = 1e-5)
  expect_identical(d[], before)
})

test_that("mantelGpu() says what is wrong", {
  skip_without_device()
  d <- stats::dist(1:9)
  expect_error(mantelGpu(d, stats::dist(1:8)), "8 samples", class = "clstats_error_shape")
  expect_error(mantelGpu(d, replace(d, 2L, NA)), "`ydis` has NA", class = "clstats_error_nonfinite")
  expect_error(mantelGpu(distLazy(1:9), d), "`xdis` is lazy", class = "clstats_error_type")
  expect_error(mantelGpu(d, d, "kendall"), class = "clstats_error_argument")
  expect_error(mantelGpu(stats::dist(1:2), stats::dist(1:2)), class = "clstats_error_shape")
  none <- stats::dist(numeric())
  expect_error(mantelGpu(none, none), "no samples", class = "clstats_error_shape")
  expect_error(mantelGpu(structure(d, Size = 0L), d), "do not fit", class = "clstats_error_shape")
  expect_warning(flat <- mantelGpu(d, 0 * d, permutations = 9), "standard deviation is zero")
  expect_identical(c(flat$statistic, flat$signif), c(NA_real_, NA_real_))
})
