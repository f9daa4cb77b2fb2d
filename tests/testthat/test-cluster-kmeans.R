expect_lloyd <- function(x, centres, make = vclMatrix, type = "double", info = NULL) {
  x <- stored_as(x, type)
  got <- kmeansGpu(make(x, type = type), centres)
  wanted <- lloyd(x, centres)
  exact <- c("cluster", "size", "iter", "ifault")
  if (nrow(x) <= 4096L && R.version$arch == "x86_64") exact <- c(exact, "centers")
  expect_identical(got[exact], wanted[exact], info = info)
  expect_equal(got, wanted, tolerance = 1e-10, info = info)
}

first_distinct <- function(x, k) unique(x)[seq_len(k), , drop = FALSE]

test_that("given centres give the result of stats, with each filter", {
  skip_without_device("double")
  for (filter in search_filters()) {
    withr::local_options(clstats.narrow = filter)
    for (shape in list(c(1, 2, 1), c(129, 1, 4), c(300, 9, 65), c(200, 70, 3), c(400, 4, 260))) {
      x <- blobs(shape[[1L]], shape[[2L]], 5L)
      expect_lloyd(x, first_distinct(x, shape[[3L]]), info = paste(filter, toString(shape)))
    }
    used <- usage_of(kmeansGpu(x, x[1:3, ]))
    expect_identical(used$narrow_cells > 0, filter != "none")
  }
})

test_that("ties, and gaps that fp16 cannot see, are decided as in stats", {
  skip_without_device("double")
  tight <- blobs(300L, 8L, 3L, apart = 1e6)
  cases <- list(
    whole = lattice(300L, 3L, 4L), tenths = lattice(300L, 4L, 6L) / 10, tight = tight,
    shifted = blobs(200L, 8L, 3L) + 1e8, outlier = rbind(blobs(200L, 8L, 3L), 1e12),
    tiny = tight * 1e-140, huge = tight * 1e130
  )
  for (filter in search_filters()) {
    withr::local_options(clstats.narrow = filter)
    for (name in names(cases)) {
      x <- cases[[name]]
      expect_lloyd(x, first_distinct(x, 20L), info = paste(filter, name))
    }
  }
})

test_that("more than a thousand centres, and centres far outside the data, are searched", {
  skip_without_device("double")
  x <- blobs(1200L, 2L, 4L)
  for (filter in search_filters()) {
    withr::local_options(clstats.narrow = filter)
    expect_lloyd(x, x[1:1100, ], info = filter)
    expect_lloyd(x[1:200, ], rbind(c(-1e4, 0), c(1e4, 0)), info = filter)
  }
})

test_that("every type, family and view is clustered in double", {
  skip_without_device("double")
  x <- lattice(150L, 3L, 30L)
  expect_lloyd(x / 7, x[1:4, ] / 7, gpuMatrix, "float")
  expect_lloyd(x, x[1:4, ], vclMatrix, "integer")
  view <- block(vclMatrix(x), 11L, 140L, 2L, 3L)
  expect_equal(kmeansGpu(view, vclMatrix(x[1:3, 2:3])), lloyd(x[11:140, 2:3], x[1:3, 2:3]))
  expect_equal(kmeansGpu(USArrests, USArrests[1:3, ]), lloyd(USArrests, USArrests[1:3, ]))
  named <- c(a = 1, b = 2, c = 8, d = 9)
  expect_equal(kmeansGpu(named, c(0, 5)), lloyd(named, c(0, 5)))
  expect_equal(kmeansGpu(vclVector(unname(named)), c(0, 5)), lloyd(unname(named), c(0, 5)))
})

test_that("a result depends neither on the family nor on the memory limit", {
  skip_without_device("double")
  x <- blobs(9000L, 3L, 4L, apart = 10)
  expect_lloyd(x, x[1:4, ])
  whole <- withr::with_seed(1L, kmeansGpu(vclMatrix(x), 4L))
  local_memory_limit(4e5)
  used <- usage_of(streamed <- withr::with_seed(1L, kmeansGpu(x, 4L)))
  expect_identical(streamed, whole)
  expect_gt(used$uploaded, 4 * 8 * length(x))
})

test_that("a sparse matrix gives the result of the dense one, in less memory than that", {
  skip_without_sparse()
  x <- random_sparse(3000L, 100L, 0.05)
  x[, 1L] <- 100 * (seq_len(3000L) %% 3L)
  dense <- as.matrix(x)
  wanted <- withr::with_seed(1L, kmeansGpu(dense, 3L))
  local_memory_limit(0.9 * 8 * length(dense))
  expect_identical(withr::with_seed(1L, kmeansGpu(x, 3L)), wanted)
  expect_equal(kmeansGpu(x, x[1:3, ]), lloyd(dense, dense[1:3, ]))
  x[5L, 5L] <- NA
  expect_error(kmeansGpu(x, 3L), class = "clstats_error_nonfinite")
})

test_that("k-means++ finds separate clusters, and more starts are no worse", {
  skip_without_device("float")
  truth <- rep(1:12, 25L)
  x <- 100 * random_matrix(12L, 5L)[truth, ] + random_matrix(300L, 5L, seed = 2L) / 100
  fit <- withr::with_seed(1L, kmeansGpu(x, 12L))
  expect_identical(match(fit$cluster, fit$cluster), truth)

  x <- random_matrix(100L, 2L)
  each <- withr::with_seed(2L, replicate(3L, kmeansGpu(x, 7L)$tot.withinss))
  expect_gt(max(each), min(each))
  expect_identical(withr::with_seed(2L, kmeansGpu(x, 7L, nstart = 3L))$tot.withinss, min(each))
  expect_equal(kmeansGpu(x, 1L)$betweenss, 0)
})

test_that("an emptied cluster is restarted, with a warning", {
  skip_without_device("double")
  x <- blobs(200L, 2L, 3L)
  expect_warning(
    fit <- kmeansGpu(x, rbind(x[1L, ], 1e3, 1e200)), "2 empty clusters", class = "clstats_warning"
  )
  expect_true(all(fit$size > 0L))
  expect_identical(lloyd(x, fit$centers)$cluster, fit$cluster)
})

test_that("too few iterations warn, and leave what stats leaves", {
  skip_without_device("double")
  x <- as.matrix(iris[, 1:4])
  expect_warning(fit <- kmeansGpu(x, x[1:3, ], 2L), "did not converge in 2 iterations")
  expect_equal(fit, suppressWarnings(stats::kmeans(x, x[1:3, ], 2L, algorithm = "Lloyd")))
})

test_that("there can be as many centres as distinct rows, and no more", {
  skip_without_device("float")
  x <- random_matrix(5L, 3L)[rep_len(1:5, 300L), ]
  expect_identical(kmeansGpu(x, 5L)$size, rep(60L, 5L))
  for (centres in list(6L, 301L, 2e9, random_matrix(6L, 3L, seed = 2L))) {
    expect_error(kmeansGpu(x, centres), "distinct data points", class = "clstats_error_argument")
  }
})

test_that("too many centres are refused before any is chosen", {
  skip_without_device("float")
  x <- cbind(rep(1:3000, each = 3L))
  used <- usage_of(expect_error(kmeansGpu(x, 3001L), "fewer distinct rows"))
  expect_lt(used$launches, 50)
  expect_length(kmeansGpu(c(numeric(500L), 1, 2), 3L)$size, 3L)
  skip_without_sparse()
  wide <- Matrix::sparseMatrix(1:1e6, 1:1e6, x = 1)
  expect_error(kmeansGpu(wide, 5e5), "500000 centers", class = "clstats_error_memory")
  expect_error(kmeansGpu(wide, wide), class = "clstats_error_memory")
  expect_error(kmeansGpu(as_dgc(x), 3001L), "fewer distinct rows")
  local_memory_limit(2e6)
  expect_error(kmeansGpu(wide[1:500, 1:500], 200L), "copies", class = "clstats_error_memory")
})

test_that("rows whose squared distances underflow are refused as that", {
  skip_without_device("double")
  x <- random_matrix(20L, 2L)
  for (tiny in list(x * 1e-170, x * 1e-160, rbind(x * 1e-170, 1))) {
    for (centres in list(3L, tiny[1:3, ])) {
      expect_error(kmeansGpu(tiny, centres), "underflow", class = "clstats_error_argument")
    }
  }
  expect_identical(kmeansGpu(matrix(1e-170, 4L, 2L), 1L)$size, 4L)
})

test_that("bad input is refused", {
  skip_without_device("float")
  x <- random_matrix(20L, 2L)
  for (bad in c(NA, NaN, Inf)) {
    expect_error(kmeansGpu(replace(x, 7L, bad), 2L), class = "clstats_error_nonfinite")
    expect_error(kmeansGpu(x, rbind(0:1, bad)), class = "clstats_error_nonfinite")
  }
  expect_error(kmeansGpu(c(1L, NA, 3L), 2L), class = "clstats_error_nonfinite")
  if (deviceHasDouble()) expect_error(kmeansGpu(x * 1e160, 2L), class = "clstats_error_nonfinite")
  for (centres in list(0, 1.5, NA, "2", x[c(1L, 1L), ])) {
    expect_error(kmeansGpu(x, centres), class = "clstats_error_argument")
  }
  expect_error(kmeansGpu(x), class = "clstats_error_argument")
  expect_error(kmeansGpu(x, 2L, iter.max = 0), class = "clstats_error_argument")
  expect_error(kmeansGpu(x, 2L, nstart = NA), class = "clstats_error_argument")
  expect_error(kmeansGpu(x[0L, ], 1L), class = "clstats_error_argument")
  expect_error(kmeansGpu(x[, 0L], 1L), class = "clstats_error_shape")
  expect_error(kmeansGpu(x, diag(3)), class = "clstats_error_shape")
  expect_error(kmeansGpu(iris, 3L), class = "clstats_error_type")
})
