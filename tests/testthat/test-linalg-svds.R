# The triplets must be those of the dense matrix `a`, to within `tol` of its norm.
expect_triplets <- function(found, a, tol = 1e-10, info = NULL) {
  k <- length(found$d)
  wanted <- svd(a, 0, 0)$d
  size <- max(wanted, 1e-300)
  misfit <- function(x, from, to) {
    sqrt(max(colSums(((x / size) %*% from - sweep(to, 2, found$d / size, "*"))^2)))
  }
  errors <- c(
    values = max(abs(found$d - wanted[1:k])) / size,
    forward = misfit(a, found$v, found$u), backward = misfit(t(a), found$u, found$v),
    u = max(abs(crossprod(found$u) - diag(k))), v = max(abs(crossprod(found$v) - diag(k)))
  )
  expect(all(errors <= tol), paste(info, toString(paste(names(errors), signif(errors, 2)))))
}

test_that("svdsGpu() agrees with svd() over shapes, centring and scaling", {
  skip_without_sparse()
  for (shape in list(c(2, 1), c(30, 7), c(7, 30), c(300, 240))) {
    s <- random_sparse(shape[[1L]], shape[[2L]], 0.7)
    dense <- as.matrix(s)
    k <- min(shape, 7)
    given <- seq_len(ncol(s))
    choices <- list(c(FALSE, FALSE), c(TRUE, TRUE), c(FALSE, TRUE), list(given / 9, given))
    for (how in choices) {
      for (x in list(dense, s)) {
        found <- expect_no_warning(svdsGpu(x, k, center = how[[1L]], scale = how[[2L]]))
        expect_triplets(found, scale(dense, how[[1L]], how[[2L]]), info = toString(shape))
      }
    }
  }
})

test_that("svdsGpu() takes both families, every type, views and lazy matrices", {
  skip_without_device()
  for (family in matrix_families) {
    for (type in all_types) {
      x <- random_matrix(40, 9, type)
      found <- svdsGpu(family(x, type = type), 3, center = TRUE, scale = TRUE)
      expect_triplets(found, scale(1 * x), info = type)
    }
    x <- random_matrix(40, 9)
    expect_triplets(svdsGpu(block(family(x), 3, 30, 2, 8), 2), x[3:30, 2:8])
  }
  lazy <- distLazy(x, x[1:12, ])
  expect_triplets(svdsGpu(lazy, 3, center = TRUE, scale = TRUE), scale(lazy[]))
  expect_true(clstats:::describe(lazy@address)$lazy)
  expect_triplets(svdsGpu(dist(vclMatrix(x)), 3), as.matrix(dist(x)))
  expect_triplets(svdsGpu(USArrests, 2), as.matrix(USArrests))
})

hard_values <- list(
  repeated = c(5, 5, 5, 2, 2, seq(1, 0.1, length.out = 235)), "low rank" = c(3, 2, numeric(238)),
  zero = numeric(240), graded = c(10^-(0:5 * 1.9), numeric(234)), huge = 1e200 / 1:240,
  tiny = 1e-200 / 1:240, "one giant" = c(1e8, 1 / 1:239)
)

for (name in names(hard_values)) {
  test_that(paste("svdsGpu() finds singular values that are", name), {
    skip_without_sparse()
    size <- max(hard_values[[name]], 1e-300)
    x <- size * with_spectrum(hard_values[[name]] / size, 260, 240)
    expect_triplets(expect_no_warning(svdsGpu(x, 6)), x)
    expect_triplets(expect_no_warning(svdsGpu(as_dgc(t(x)), 6)), t(x))
  })
}

test_that("values far below the largest are as good as those of svd()", {
  skip_without_sparse()
  for (shape in list(c(60, 20), c(260, 240))) {
    z <- random_matrix(shape[[1L]], shape[[2L]])
    for (size in c(1e6, 1e9, 1e12)) {
      for (x in list(z + size, as_dgc(t(cbind(size * z[, 1], z[, -1]))))) {
        wanted <- svd(as.matrix(x), 0, 0)$d[1:4]
        found <- expect_no_warning(svdsGpu(x, 4))
        expect_lt(max(abs(found$d - wanted)), 1e-14 * wanted[[1L]])
      }
    }
    expect_equal(svdsGpu(z + 1e3, 4, tol = 1e-3)$d[-1], svd(z + 1e3)$d[2:4], tolerance = 1e-6)
  }
})

test_that("constant columns vanish when they are centred inside products", {
  skip_without_sparse()
  for (shape in list(c(50, 7), c(7, 50))) {
    flat <- matrix(seq_len(shape[[2L]]) / 7, shape[[1L]], shape[[2L]], byrow = TRUE)
    z <- random_matrix(shape[[1L]], 3)
    for (make in list(as_dgc, identity)) {
      expect_triplets(expect_no_warning(svdsGpu(make(flat), 3, center = TRUE)), 0 * flat)
      found <- expect_no_warning(svdsGpu(make(cbind(z, 1e12 * flat)), 3, center = TRUE))
      expect_triplets(found, cbind(scale(z, scale = FALSE), 0 * flat))
    }
  }
  lazy <- distLazy(rep(0.1, 30), 1:5 / 7)
  expect_identical(expect_no_warning(svdsGpu(lazy, 2, center = TRUE))$d, c(0, 0))
})

test_that("a wide sparse matrix's cross-product is added up from blocks of columns", {
  skip_without_sparse()
  s <- random_sparse(20, 3000, 0.5)
  wanted <- tcrossprod(scale(as.matrix(s)))
  local_memory_limit(4e5)
  for (x in list(s, methods::as(s, "RsparseMatrix"))) {
    a <- clstats:::standardised_operator(clstats:::sparse_operand(x), TRUE, TRUE, 32)
    expect_equal(a$gram()[], wanted, tolerance = 1e-13)
  }
})

test_that("a loose tolerance does not miss a value above a cluster", {
  skip_without_sparse()
  s <- Matrix::Diagonal(x = c(1.005, rep(1, 5000)))
  expect_equal(svdsGpu(s, 1, tol = 1e-3)$d, 1.005, tolerance = 1e-3)
})

test_that("centres far larger than the spread do not cancel", {
  skip_without_device()
  x <- round(1000 * random_matrix(64, 6))
  found <- expect_no_warning(svdsGpu(x + 2^40, 3, center = TRUE))
  expect_triplets(found, scale(x, scale = FALSE))
})

test_that("a matrix too sparse for its cross-product is only multiplied", {
  skip_without_sparse()
  s <- withr::with_seed(1, Matrix::rsparsematrix(700, 500, 0.004))
  found <- svdsGpu(s, 5, center = TRUE)
  expect_triplets(found, scale(as.matrix(s), scale = FALSE))
  expect_identical(svdsGpu(s, 5, center = TRUE), found)
  wide <- Matrix::sparseMatrix(c(1, 7, 9000), c(2, 20000, 5), x = c(3, -9, 4))
  expect_equal(svdsGpu(wide, 4, 0, 0)$d, c(9, 4, 3, 0), tolerance = 1e-12)
})

test_that("svdsGpu() obeys the memory limit", {
  skip_without_sparse()
  s <- random_sparse(3000, 60, 0.5)
  wanted <- scale(as.matrix(s))
  local_memory_limit(4e5)
  for (x in list(s, gpuMatrix(as.matrix(s)))) {
    expect_triplets(svdsGpu(x, 3, center = TRUE, scale = TRUE), wanted)
  }
})

test_that("a small memory limit does not make every product collect garbage", {
  skip_without_sparse()
  s <- random_sparse(600, 230, 0.1)
  local_memory_limit(1e6)
  collections <- 0
  finalise <- function(environment) {
    collections <<- collections + 1
    if (counting) reg.finalizer(new.env(), finalise)
  }
  counting <- TRUE
  finalise()
  found <- svdsGpu(s, 3, center = TRUE)
  counting <- FALSE
  expect_lt(collections, 30)
  expect_triplets(found, scale(as.matrix(s), scale = FALSE))
})

test_that("the result has RSpectra's shape, and leaves R's generator alone", {
  skip_without_device()
  x <- with_labels(random_matrix(20, 10))
  seed <- withr::with_seed(1, list(.Random.seed, found <- svdsGpu(x, 3, 0, 2), .Random.seed))
  expect_identical(seed[[1L]], seed[[3L]])
  expect_named(found, c("d", "u", "v", "niter", "nops"))
  expect_null(found$u)
  expect_identical(attributes(found$v), list(dim = c(10L, 2L)))
  expect_identical(found$v, svdsGpu(x, 3)$v[, 1:2])
})

test_that("a tolerance that cannot be met draws a warning with the residual", {
  skip_without_device()
  x <- random_matrix(20, 10)
  expect_warning(found <- svdsGpu(x, 3, tol = 1e-30), "residual is [0-9.]+e-1[56], not 1e-30")
  expect_triplets(found, x)
})

test_that("svdsGpu() refuses bad input", {
  skip_without_sparse()
  x <- random_matrix(6, 4)
  for (bad in list(list(0), list(5), list(2, nu = 3), list(2, tol = 0), list(2, center = 1:3),
                   list(2, scale = NA), list(2, scale = c(1, 0, 1, 1)))) {
    expect_error(do.call(svdsGpu, c(list(x), bad)), class = "clstats_error_argument")
  }
  for (make in list(identity, as_dgc)) {
    for (value in c(NA, Inf)) {
      broken <- make(replace(x, 3, value))
      expect_error(svdsGpu(broken, 2), class = "clstats_error_nonfinite")
    }
    flat <- make(cbind(x, 0.1))
    expect_error(svdsGpu(flat, 2, center = TRUE, scale = TRUE), "constant.*column 5")
  }
  expect_error(svdsGpu(as_dgc(matrix(1e308, 9, 2)), 1), class = "clstats_error_nonfinite")
  expect_error(svdsGpu(1:3, 1), class = "clstats_error_type")
  expect_error(svdsGpu(x[0, ], 1), class = "clstats_error_shape")
})

test_that("a count that is missing or cannot fit is refused before any work", {
  skip_without_sparse()
  lazy <- distLazy(cbind(as.double(seq_len(1e6))))
  for (find in list(svdsGpu, eigsGpu)) {
    expect_error(find(lazy, 5e5), "500,000 vectors", class = "clstats_error_memory")
    expect_error(find(diag(3)), "`k` is missing", class = "clstats_error_argument")
  }
  expect_error(svdsGpu(diag(3), 1, center = 1:9), "vector of length 9")
})
