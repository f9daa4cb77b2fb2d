test_that("maternGpu() has the values of fields::Matern()", {
  skip_without_device("double")
  skip_if_not_installed("fields")
  # Below the table, at the ends of its pieces, and anywhere.
  d <- c(0, 1e-25, 1e-12, 2^(-35:9), 2^(-35:9) * (1 - 2^-53), 1 + 1:7 / 8)
  d <- c(d, withr::with_seed(1, spread_between(3000L, 1e-11, 600)))
  for (nu in c(0.01, 0.3, 0.5, 0.999, 1, 1.3, 1.5, 2, 2.5, 7.7)) {
    expect_close(maternGpu(vclVector(d), 1, nu)[], fields::Matern(d, smoothness = nu), info = nu)
  }
  d <- d[d > 0.1]
  got <- maternGpu(vclVector(d), alpha = 0.7, nu = 60, phi = 3)
  expect_close(got[], fields::Matern(d, alpha = 0.7, nu = 60, phi = 3))
})

test_that("floats, integers, names and R values serve as distances", {
  skip_without_device("float")
  skip_if_not_installed("fields")
  d <- matrix(0:11, 3, dimnames = list(letters[1:3], NULL))
  wanted <- fields::Matern(d, 2, smoothness = 0.8)
  got <- maternGpu(gpuMatrix(d, type = "float"), 2, 0.8)
  expect_s4_class(got, "fgpuMatrix")
  expect_close(got[], wanted, "float")
  expect_identical(dimnames(got), dimnames(d))
  expect_equal(maternGpu(d, 2, 0.8), wanted, tolerance = 1e-5)
  expect_s3_class(maternGpu(dist(1:4), 2, 0.8), "dist")
})

test_that("the limits hold where fields overflows", {
  skip_without_device("double")
  d <- vclVector(c(NA, NaN, 1e-200, 1e7, Inf))
  for (nu in c(1.5, 3.2, 1e4)) expect_close(maternGpu(d, 1, nu)[], c(NA, NaN, 1, 0, 0))
  # As the smoothness grows, the covariance becomes Gaussian.
  expect_equal(maternGpu(vclVector(0:3 + 0), 1 / 200, 1e4)[], exp(-(0:3)^2), tolerance = 1e-3)
})

test_that("a triangle stays one, and a lazy matrix stays lazy", {
  skip_without_device("double")
  x <- random_matrix(20L, 2L)
  got <- maternGpu(dist(vclMatrix(x)), 2, 0.3)
  expect_true(clstats:::describe(got@address)$triangle)
  expect_identical(got[], maternGpu(vclMatrix(unname(as.matrix(dist(x)))), 2, 0.3)[])
  withr::local_options(clstats.memory_limit = 5e7)
  sites <- random_matrix(20000L, 2L) # Their triangle would take 1.6 GB.
  lazy <- maternGpu(distLazy(vclMatrix(sites)), 2, 0.3)
  expect_close(lazy[1:20, 1:20], maternGpu(dist(vclMatrix(sites[1:20, ])), 2, 0.3)[])
})

for (type in real_types) {
  test_that(paste("each member of a batch is the covariance at its parameters in", type), {
    skip_without_device(type)
    sites <- random_matrix(9L, 2L, type)
    spread <- c(0, NA, NaN, Inf, 1e-25, withr::with_seed(1, spread_between(5000L, 1e-11, 600)))
    range <- c(1, 1e-3, 7, 7, 300, 2)
    nu <- c(0.3, 0.3, 1.5, 4.2, 0.3, 0.5)
    distances <- list(
      dist(vclMatrix(sites, type = type)), distLazy(gpuMatrix(sites, type = type)),
      block(vclMatrix(abs(sites), type = type), 2, 8, 1, 2), gpuVector(spread, type = type)
    )
    for (d in distances) {
      members <- lapply(1:6, function(k) as.matrix(maternGpu(d, range[[k]], nu[[k]], phi = k)))
      got <- maternGpu(d, range, nu, phi = 1:6)
      expect_close(got[], do.call(cbind, members), type)
      expect_identical(clstats:::describe(got@address)[2:3], clstats:::describe(d@address)[2:3])
    }
  })
}

test_that("a batch of covariances of R values gains a dimension, and obeys the memory limit", {
  skip_without_device("double")
  d <- as.matrix(dist(random_matrix(30L, 2L)))
  nu <- seq(0.7, 3, length.out = 12L)
  whole <- maternGpu(d, 2, nu)
  expect_identical(dimnames(whole), c(dimnames(d), list(NULL)))
  expect_close(whole[, , 12L], maternGpu(d, 2, 3))
  expect_identical(maternGpu(as.dist(d), 2, nu), whole)
  expect_close(maternGpu(0:2, 1:2), exp(-cbind(0:2, 0:2 / 2)))
  expect_identical(maternGpu(numeric(), 1:2, 0.7), matrix(0, 0, 2))
  withr::local_options(clstats.memory_limit = clstats:::usage()$in_use + 4e5)
  expect_identical(maternGpu(d, 2, nu), whole)
})

test_that("bad arguments are refused", {
  skip_without_device("float")
  d <- vclVector(c(1, 2))
  calls <- expression(
    maternGpu(-d), maternGpu(-d, 1, 1.3), maternGpu(d, 0), maternGpu(d, "a"), maternGpu(d, 1, 0),
    maternGpu(d, 1, 1:0), maternGpu(d, nu = 1e5), maternGpu(d, alpha = Inf), maternGpu(d, phi = NA)
  )
  for (call in calls) expect_error(eval(call), class = "clstats_error_argument")
  expect_error(maternGpu(-d, 1:2), class = "clstats_error_argument")
  expect_error(maternGpu(d, 1:2, 1:3), class = "clstats_error_shape")
  expect_error(maternGpu("a"), class = "clstats_error_type")
})

test_that("parameters that a float cannot hold give no wrong covariance", {
  skip_without_device("float")
  d <- vclVector(c(0, 1, Inf), type = "float")
  calls <- expression(
    maternGpu(d, 1e-40), maternGpu(d, c(1, 1e-40)), maternGpu(d, c(1, 1e-40), 1.3),
    maternGpu(d, 1, 1e-50), maternGpu(d, 1, c(1, 1e-50))
  )
  for (call in calls) expect_error(eval(call), "too small", class = "clstats_error_argument")
  expect_close(maternGpu(d, 1e50, 1.3)[], c(1, 1, 0), "float")
  expect_close(maternGpu(d, c(1e50, 1e-37), 1.3)[], cbind(c(1, 1, 0), c(1, 0, 0)), "float")
})

test_that("a batch of a lazy matrix that cannot be stored is refused at once", {
  skip_without_device()
  d <- distLazy(vclMatrix(random_matrix(1e6, 1L)))
  expect_error(maternGpu(d, 1:2, 1), class = "clstats_error_memory")
})
