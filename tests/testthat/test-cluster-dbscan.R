expect_dbscan <- function(x, eps, least = 5L, method = "euclidean", make = identity, info = NULL) {
  d <- if (method == "cosine") base_angles(x, x, method) else stats::dist(x, method)
  for (borders in c(TRUE, FALSE)) {
    expect_identical(
      dbscanGpu(make(x), eps, least, borders, method)$cluster,
      dbscan_by_definition(d, eps, least, borders),
      info = paste(info, method, nrow(x), "x", ncol(x), eps, least, borders)
    )
  }
}

test_that("core points, noise and numbers are those of the dbscan package", {
  skip_without_device("double")
  skip_if_not_installed("dbscan")
  for (eps in c(0, 0.2, 0.3, 0.4, 0.5, 1)) {
    wanted <- dbscan::dbscan(iris[, 1:4], eps, 4, borderPoints = FALSE)
    expect_identical(dbscanGpu(iris[, 1:4], eps, 4, FALSE), wanted)
    noise <- dbscan::dbscan(iris[, 1:4], eps, 4)$cluster == 0L
    expect_identical(dbscanGpu(iris[, 1:4], eps, 4)$cluster == 0L, noise)
  }
  x <- lattice(300L, 3L, 12L)
  for (eps in sqrt(1:3)) {
    expect_identical(dbscanGpu(x, eps, 3, FALSE), dbscan::dbscan(x, eps, 3, borderPoints = FALSE))
  }
})

test_that("clusters are right at every density, with each filter", {
  skip_without_device("double")
  x <- blobs(450L, 8L, 4L, apart = 2)
  for (filter in c(search_filters(), "float")) {
    withr::local_options(clstats.narrow = filter)
    for (eps in c(0.1, 2, 2.6, 1e6, Inf)) expect_dbscan(x, eps, info = filter)
    expect_dbscan(x, 2, 1L, info = filter)
    expect_dbscan(x, 4.5, 100L, info = filter)
  }
})

test_that("ties, duplicates and rows that fp16 cannot tell apart are clustered", {
  skip_without_device("double")
  for (filter in search_filters()) {
    withr::local_options(clstats.narrow = filter)
    expect_dbscan(lattice(600L, 2L, 25L), 1, info = filter)
    expect_dbscan(lattice(600L, 2L, 4L), 0, 38L, info = filter)
    expect_dbscan(lattice(700L, 9L, 2L), 1, 14L, info = filter)
    expect_dbscan(blobs(1400L, 8L, 2L, apart = 1e7), 1.7, info = filter)
  }
  expect_dbscan(matrix(c(0, -0), 50L, 2L), 0, 50L)
  expect_identical(dbscanGpu(matrix(1, 2e5, 2L), 1)$cluster, rep(1L, 2e5))
})

test_that("a border point joins its nearest core point, and the first of a tie", {
  skip_without_device("float")
  sides <- c(-4, -3.5, -3, -2, 2, 3, 3.5, 4)
  middle <- function(at) dbscanGpu(c(sides, at), 2.25, 4L)$cluster[[9L]]
  expect_identical(vapply(c(-0.125, 0, 0.125), middle, 1L), c(1L, 1L, 2L))
})

test_that("few rows, and more minPts than rows, are clustered", {
  skip_without_device("float")
  expect_identical(dbscanGpu(matrix(0, 0L, 2L), 1)$cluster, integer())
  for (least in 0:3) {
    for (n in 1:2) expect_dbscan(random_matrix(n, 2L), 10, least)
  }
  expect_identical(dbscanGpu(1:3, 1, 2e9)$cluster, integer(3L))
})

test_that("other methods, families and types are clustered", {
  skip_without_device("double")
  x <- stored_as(blobs(200L, 3L, 3L), "float")
  expect_dbscan(x, 1.5, method = "manhattan", make = vclMatrix)
  expect_dbscan(x, 1, make = function(x) gpuMatrix(x, type = "float"))
  expect_dbscan(round(x), 1, make = function(x) vclMatrix(x, type = "integer"))
  expect_dbscan(rbind(x, 0, 0, 0), 0.005, 3L, "cosine")
  by_function <- dbscanGpu(x, 1.5, method = function(a, b) sum(abs(a - b)))
  expect_identical(by_function$cluster, dbscanGpu(x, 1.5, method = "manhattan")$cluster)
  skip_without_sparse()
  expect_dbscan(pmax(x, 0), 0.7, make = as_dgc)
})

test_that("a huge eps fits a small memory limit", {
  skip_without_device("double")
  x <- blobs(1500L, 3L, 5L)
  local_memory_limit(1.5e6)
  for (eps in c(0.6, 1e9)) expect_dbscan(x, eps)
})

test_that("powers that overflow or underflow give the right clusters, or an error", {
  skip_without_device("double")
  x <- blobs(60L, 2L, 3L)
  wanted <- dbscan_by_definition(stats::dist(x), 0.7, 5L)
  expect_refused <- function(cause, ...) {
    expect_error(dbscanGpu(...), cause, class = "clstats_error_argument")
  }
  for (scale in 2^c(-480, 480)) expect_identical(dbscanGpu(x * scale, 0.7 * scale)$cluster, wanted)
  expect_refused("overflow", x * 1e160, 0.7e160)
  expect_refused("underflow", x * 1e-170, 0.7e-170)
  expect_refused("overflow", x * 1e10, 1e10, method = "minkowski", p = 40)
  expect_refused("underflow", x * 1e-10, 1e-10, method = "minkowski", p = 40)
  expect_identical(dbscanGpu(rbind(x, 1e200, -1e308), 0.7)$cluster, c(wanted, 0L, 0L))
  expect_identical(dbscanGpu(x, 1e300)$cluster, rep(1L, 60L))
  twice <- rbind(x, x, 0)
  pairs <- c(1:60, 1:60, 0L)
  expect_identical(dbscanGpu(twice, 1e-300, 2L)$cluster, pairs)
  for (method in c("euclidean", "sqEuclidean")) {
    expect_identical(dbscanGpu(twice * 1e-170, 0, 2L, method = method)$cluster, pairs)
  }
  skip_without_sparse()
  expect_identical(dbscanGpu(as_dgc(twice), 1e-300, 2L)$cluster, pairs)
  expect_refused("overflow", as_dgc(x * 1e160), 0.7e160)
})

test_that("more rows than the host can keep a record of are refused", {
  skip_without_sparse()
  x <- as_dgc(matrix(1:6 + 0, 2L))
  x@Dim[[1L]] <- 2000000000L
  withr::local_options(clstats.host_memory = 1e9)
  expect_error(dbscanGpu(x, 1), "64 GB", class = "clstats_error_memory")
})

test_that("bad input is refused", {
  skip_without_device("float")
  x <- random_matrix(20L, 2L)
  for (bad in c(NA, Inf)) {
    expect_error(dbscanGpu(replace(x, 3L, bad), 1), class = "clstats_error_nonfinite")
    expect_error(dbscanGpu(vclMatrix(replace(x, 3L, bad)), 1), class = "clstats_error_nonfinite")
  }
  for (eps in list(-1, NA, "1", 1:2)) {
    expect_error(dbscanGpu(x, eps), class = "clstats_error_argument")
  }
  expect_error(dbscanGpu(x), class = "clstats_error_argument")
  expect_error(dbscanGpu(x, 1, 2.5), class = "clstats_error_argument")
  expect_error(dbscanGpu(x, 1, borderPoints = NA), class = "clstats_error_argument")
  expect_error(dbscanGpu(x, 1, method = function(a, b) sum(a - b)), "not symmetric")
  expect_error(dbscanGpu(x[, 0L], 1), class = "clstats_error_shape")
  expect_error(dbscanGpu(stats::dist(x), 1), "holds distances", class = "clstats_error_type")
  expect_error(dbscanGpu(distLazy(x), 1), "holds distances", class = "clstats_error_type")
})
