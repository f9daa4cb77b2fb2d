# The signs of the axes are arbitrary.
expect_same_axes <- function(got, wanted, tolerance = 1e-7, info = NULL) {
  signs <- rep(sign(colSums(got * wanted)), each = nrow(got))
  expect_equal(got * signs, wanted, tolerance = tolerance, info = info)
}

test_that("cmdscale() agrees with stats for every kind of distances", {
  skip_without_device("double")
  for (n in c(7L, 223L, 224L, 470L)) {
    x <- with_labels(community_counts(n))
    wanted <- stats::cmdscale(stats::dist(x, "manhattan"), 3)
    forms <- distance_forms(x)
    for (form in names(forms)) {
      tolerance <- if (form == "float") 1e-5 else 1e-7
      expect_same_axes(cmdscale(forms[[form]], 3), wanted, tolerance, paste(form, n))
    }
  }
})

test_that("cmdscale() leaves lazy distances lazy, and R's generator alone", {
  skip_without_device("double")
  x <- random_matrix(460L, 3L)
  d <- distLazy(x)
  withr::local_seed(1)
  seed <- .Random.seed
  points <- cmdscale(d, 3)
  expect_equal(c(stats::dist(points)), c(stats::dist(x)))
  expect_identical(cmdscale(d, 3), points)
  expect_identical(.Random.seed, seed)
  expect_true(clstats:::describe(d@address)$lazy)
})

test_that("large negative eigenvalues do not displace positive ones", {
  skip_without_device("double")
  d <- stats::dist(with_labels(random_matrix(240L, 3L)))^3
  wanted <- stats::cmdscale(d, 10, eig = TRUE)
  expect_gt(-min(wanted$eig), wanted$eig[[10L]])
  expect_same_axes(cmdscale(vclMatrix(d), 10), wanted$points)
})

test_that("repeated eigenvalues and repeated rows are no obstacle", {
  skip_without_device("double")
  x <- diag(4)[rep(1:4, 60L), ]
  expect_equal(c(stats::dist(cmdscale(dist(vclMatrix(x)), 3))), c(stats::dist(x)))
  expect_warning(none <- cmdscale(dist(vclMatrix(0, 240, 2))), "only 0 of the first 2 eigenvalues")
  expect_identical(dim(none), c(240L, 0L))
})

test_that("eig, add, x.ret and list. are as in stats", {
  skip_without_device("double")
  d <- vclMatrix(eurodist)
  settings <- list(list(eig = TRUE), list(add = TRUE), list(x.ret = TRUE), list(list. = TRUE))
  for (setting in c(settings, list(list(eig = TRUE, add = TRUE, x.ret = TRUE, k = 4)))) {
    got <- do.call(cmdscale, c(list(d), setting))
    wanted <- do.call(stats::cmdscale, c(list(eurodist), setting))
    expect_same_axes(got$points, wanted$points)
    expect_equal(got[-1L], wanted[-1L], tolerance = 1e-10)
  }
  x <- community_counts(30L)
  expect_equal(
    cmdscale(distLazy(x, method = "manhattan"), add = TRUE)$ac,
    stats::cmdscale(stats::dist(x, "manhattan"), add = TRUE)$ac
  )
  expect_identical(cmdscale(dist(gpuMatrix(x)), add = TRUE)$ac, 0)
  expect_true(is.matrix(cmdscale(d, eig = TRUE, list. = FALSE)))
})

test_that("cmdscale() obeys the memory limit", {
  skip_without_device("double")
  x <- random_matrix(700L, 3L)
  for (d in list(dist(gpuMatrix(x)), distLazy(x))) {
    points <- expect_within_memory(2e6, cmdscale(d, 3))
    expect_equal(c(stats::dist(points)), c(stats::dist(x)))
  }
})

test_that("cmdscale() refuses bad input, and passes on what is not its own", {
  expect_identical(cmdscale(eurodist, eig = TRUE), stats::cmdscale(eurodist, eig = TRUE))
  skip_without_device("double")
  d <- vclMatrix(eurodist)
  for (k in list(0, 21, NA, "2")) expect_error(cmdscale(d, k), class = "clstats_error_argument")
  for (n in c(5L, 240L)) {
    holed <- dist(vclMatrix(c(NA, 2:n), n, 1))
    expect_error(cmdscale(holed), "NA", class = "clstats_error_nonfinite")
  }
  expect_error(cmdscale(distLazy(numeric(1e6)), eig = TRUE), class = "clstats_error_memory")
  skewed <- as.matrix(eurodist) + diag(21)
  expect_message(got <- cmdscale(gpuMatrix(skewed)), "on the host")
  expect_identical(got, stats::cmdscale(skewed))
})

test_that("later axes converge beside one that dominates", {
  skip_without_device()
  x <- random_matrix(260L, 100L)
  x[, 1L] <- 3e5 * x[, 1L]
  wanted <- svd(scale(x, scale = FALSE))$d[1:3]^2
  found <- colSums(cmdscale(dist(vclMatrix(x)), 3L)^2)
  expect_lt(max(abs(found / wanted - 1)), 1e-3)
})
