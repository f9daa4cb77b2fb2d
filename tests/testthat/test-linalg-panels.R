# The panels of the blocked factorisations, in the forms that a GPU gets.

launches_of <- function(code) {
  clstats:::usage(reset = TRUE)
  force(code)
  clstats:::usage()$launches
}

lu_of <- function(x) {
  lu <- clstats:::factor_lu(x, clstats:::result_placement(x))
  list(factors = lu$factors[], order = lu$order)
}

runs_fewer_than <- function(groups) deviceType() == "cpu" && cpuInfo()$numberOfCores < groups

skip_without_look_ahead <- function() {
  skip_without_device()
  skip_if_not(grepl("NVIDIA|pocl", currentPlatform()$platform), "needs concurrent writes")
}

expect_is_lu <- function(lu, a) {
  lower <- lu$factors * lower.tri(a) + diag(nrow(a))
  expect_lte(max(abs(lower)), 1)
  expect_reproduces(lower %*% (lu$factors * upper.tri(a, diag = TRUE)), a[lu$order, ], "double")
}

# The work-groups of a CPU device run a few at a time, as on a card that is shared or partitioned.
test_that("an LU panel whose groups wait, or give up, has the bits of a launch for each column", {
  skip_without_device()
  skip_if(currentPlatform()$platform == "rusticl", "Mesa cuts long loops")
  a <- random_matrix(530L, 530L)
  withr::local_options(clstats.resident_groups = 1)
  launches <- launches_of(stepwise <- lu_of(vclMatrix(a)))
  expect_is_lu(stepwise, a)
  withr::local_options(clstats.resident_groups = 2)
  expect_same(lu_of(vclMatrix(a)), stepwise)
  withr::local_options(clstats.resident_groups = 1000)
  in_vain <- launches_of(waiting <- lu_of(vclMatrix(a)))
  expect_same(waiting, stepwise)
  if (runs_fewer_than(9L)) expect_gt(in_vain, launches)
})

test_that("a QR panel whose groups wait, or give up, finds base R's factor and pivots", {
  skip_without_device()
  skip_if(currentPlatform()$platform == "rusticl", "Mesa cuts long loops")
  x <- random_matrix(700L, 70L)
  x[, 40L] <- x[, 3L] - x[, 5L]
  expected <- qr(x)
  launches <- vapply(c(1, 2, 1000), function(groups) {
    withr::local_options(clstats.resident_groups = groups)
    count <- launches_of(found <- qr(vclMatrix(x)))
    expect_identical(found[c("rank", "pivot")], unclass(expected)[c("rank", "pivot")])
    expect_alike(qr.R(found)[1:69, ], qr.R(expected)[1:69, ])
    count
  }, 0)
  if (runs_fewer_than(22L)) expect_gt(launches[[3L]], launches[[1L]])
})

test_that("look-ahead leaves the factors right, however many columns it takes", {
  skip_without_look_ahead()
  n <- if (deviceType() == "cpu") 1100L else 2100L # LU needs a third block.
  a <- random_matrix(n, n)
  definite <- a + t(a) + diag(200, n)
  x <- a[1:600, 1:800]
  x[, 300L] <- x[, 3L] - x[, 270L]
  expected <- qr(x)
  for (columns in c(0, 7, 1000)) {
    withr::local_options(clstats.look_ahead = columns)
    overlaps <- c(
      usage_of(expect_is_lu(lu_of(vclMatrix(a)), a))$overlaps,
      usage_of(expect_alike(chol(vclMatrix(definite))[], chol(definite)))$overlaps,
      usage_of(found <- qr(vclMatrix(x)))$overlaps
    )
    expect_identical(overlaps > 0, rep(columns > 0, 3L))
    expect_identical(found[c("rank", "pivot")], unclass(expected)[c("rank", "pivot")])
    expect_alike(abs(qr.R(found)[]), abs(qr.R(expected)))
  }
})

test_that("look-ahead gives way when memory is short, and spares deferred results", {
  skip_without_look_ahead()
  x <- random_matrix(300L, 4000L)
  small <- random_matrix(1000L, 100L)
  withr::local_options(clstats.look_ahead = 0)
  on_device <- vclMatrix(x)
  gc()
  used <- usage_of(expected <- qr.R(qr(on_device))[])
  gc()
  withr::local_options(
    clstats.look_ahead = 4000, clstats.fusion = "always", clstats.memory_limit = used$peak + 2e6
  )
  garbage <- vclMatrix(1, 1000L, 500L)
  deferred <- gpuMatrix(small) * 2 + 1
  rm(garbage)
  expect_gt(usage_of(found <- qr(on_device))$overlaps, 0)
  expect_identical(deferred[], small * 2 + 1)
  withr::local_options(clstats.memory_limit = NULL)
  expect_alike(qr.R(found)[], expected)
})

test_that("groups do not wait where there is no room for a copy to start again from", {
  skip_without_device()
  a <- random_matrix(300L, 300L)
  x <- vclMatrix(a)
  withr::local_options(clstats.resident_groups = 1)
  stepwise <- launches_of(lu_of(x))
  gc()
  limit <- clstats:::usage()$in_use + 1.8 * 8 * length(a)
  withr::local_options(clstats.resident_groups = 1000, clstats.memory_limit = limit)
  expect_identical(launches_of(lu <- lu_of(x)), stepwise)
  expect_is_lu(lu, a)
})

for (type in real_types) {
  test_that(paste("a Cholesky panel of one launch reproduces its matrix in", type), {
    skip_without_device(type)
    withr::local_options(clstats.form = "portable", clstats.one_group = 0)
    for (n in c(257L, 320L, 327L)) {
      for (values in hard_spectra(n, type)[c("tiny", "ill_conditioned")]) {
        x <- stored_as(with_spectrum(values, symmetric = TRUE), type)
        r <- chol(vclMatrix(replace(x, lower.tri(x), NaN), type = type))[]
        expect_reproduces(crossprod(r), x, type, n)
        expect_true(all(r[lower.tri(r)] == 0) && all(diag(r) > 0), info = n)
      }
    }
  })
}

test_that("that panel is exact on whole numbers, and names the minor that fails", {
  skip_without_device()
  withr::local_options(clstats.form = "portable", clstats.one_group = 0)
  n <- 300L
  r <- sign(random_matrix(n, n)) * upper.tri(diag(n)) + diag(rep_len(c(41, 49, 57), n))
  x <- crossprod(r)
  expect_same(chol(vclMatrix(x))[], r)
  infinite <- diag(replace(rep(4, n), 70L, Inf))
  expect_same(chol(vclMatrix(infinite))[], sqrt(infinite))
  for (order in c(1L, 8L, 65L, n)) {
    for (value in c(x[order, order] - r[order, order]^2, -1, NaN)) {
      spoilt <- vclMatrix(replace(x, cbind(order, order), value))
      expect_equal(expect_error(chol(spoilt), class = "clstats_error_indefinite")$order, order)
    }
  }
})

test_that("a large triangular solve divides by tiny numbers, and keeps infinities in their place", {
  skip_without_device("double")
  n <- 300L
  l <- diag(replace(rep(3, n), 12L, 2^-1060))
  l[n, 1L] <- 1
  b <- cbind(replace(rep(6, n), 12L, 2^-1050), replace(rep(0, n), n - 1L, Inf))
  work <- vclMatrix(b)
  clstats:::trsm(vclMatrix(l), work, lower = TRUE)
  expect_same(work[-n, ], cbind(replace(rep(2, n - 1L), 12L, 1024), b[-n, 2L]))
})

test_that("trailing updates are made of int8 residues where those pay, and lose no accuracy", {
  skip_without_device("double")
  skip_on_cran()
  local_cheap_narrow(narrow_forms()[[1L]])
  by_residues <- function(code) {
    clstats:::usage(reset = TRUE)
    force(code)
    expect_gt(clstats:::usage()$narrow_cells, 0)
    code
  }
  a <- random_matrix(800L, 800L)
  expect_is_lu(by_residues(lu_of(vclMatrix(a))), a)
  x <- crossprod(a)
  expect_reproduces(crossprod(by_residues(chol(vclMatrix(x))[])), x, "double")
  withr::with_options(list(clstats.look_ahead = 7), {
    expect_reproduces(crossprod(by_residues(chol(vclMatrix(x))[])), x, "double")
  })
  square <- a[1:520, 1:520]
  found <- by_residues(qr(vclMatrix(square)))
  withr::local_options(clstats.narrow = "none")
  expect_reproduces(qr.X(found)[], square, "double")
})
