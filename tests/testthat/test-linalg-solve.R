for (type in real_types) {
  test_both_ways(paste("solve() has small residuals on hard matrices in", type), {
    skip_without_device(type)
    for_hard_matrices(type, function(a, info) {
      b <- random_matrix(nrow(a), 3L, type, seed = 5L)
      x <- solve(vclMatrix(a, type = type), b)
      expect_small_ratio(a %*% x - b, nrow(a), type, norm(a, "1") * norm(x, "1"), info)
    })
  })

  test_both_ways(paste("determinant() has base R's sign and size in", type), {
    skip_without_device(type)
    for (n in c(1L, 2L, 9L, 70L)) {
      a <- stored_as(with_spectrum(seq(3, 2, length.out = n)), type)[n:1, , drop = FALSE]
      expect_alike(determinant(gpuMatrix(a, type = type)), determinant(a), type)
    }
  })

  test_both_ways(paste("a nearly singular matrix is refused unless `tol` allows it in", type), {
    skip_without_device(type)
    a <- vclMatrix(with_spectrum(c(rep(1, 39), 0)), type = type)
    expect_error(solve(a), "singular", class = "clstats_error_singular")
    graded <- vclMatrix(diag(c(1, 2^-60)), type = type)
    expect_error(solve(graded), "condition number", class = "clstats_error_singular")
    expect_same(solve(graded, tol = 0)[], diag(c(1, 2^60)))
  })

  test_both_ways(paste("a zero pivot is named, whatever `tol` and the right side, in", type), {
    skip_without_device(type)
    n <- 70L
    for (zero in list(1L, 33L, n, c(5L, 66L), seq_len(n))) {
      a <- random_matrix(n, n, type)
      a[, zero] <- 0
      pivot <- sprintf("U[%d,%d] = 0", zero[[1L]], zero[[1L]])
      expect_error(solve(a), pivot, fixed = TRUE)
      for (make in matrix_families) {
        ours <- make(a, type = type)
        expect_error(solve(ours), pivot, fixed = TRUE, class = "clstats_error_singular")
        expect_error(solve(ours, numeric(n), tol = 0), pivot, fixed = TRUE)
      }
    }
  })
}

test_both_ways("solve() and det() pivot", {
  skip_without_device()
  swap <- matrix(c(0, 1, 1, 0), 2)
  expect_same(solve(vclMatrix(swap))[], swap)
  expect_same(det(vclMatrix(swap)), -1)
  expect_same(solve(vclMatrix(c(1e-20, 1, 1, 1), 2), c(1, 2)), c(1, 1))
  shuffle <- diag(70)[withr::with_seed(1, sample(70)), ]
  expect_same(solve(vclMatrix(shuffle))[], t(shuffle))
})

test_that("pivots are found across work-groups, and ties go to the first row", {
  skip_without_device()
  n <- 600L
  signs <- sign(random_matrix(n, n))
  for (a in list(random_matrix(n, n), signs * lower.tri(signs, diag = TRUE))) {
    lu <- clstats:::factor_lu(vclMatrix(a), clstats:::placement(currentContext(), TRUE, "double"))
    factors <- lu$factors[]
    lower <- factors * lower.tri(factors) + diag(n)
    expect_lte(max(abs(lower)), 1)
    upper <- factors * upper.tri(factors, diag = TRUE)
    expect_reproduces(lower %*% upper, a[lu$order, ], "double")
  }
  expect_same(lu$order, seq_len(n))
})

test_that("a panel may need more work-groups than the device runs at once", {
  skip_unless_large()
  skip_without_device("float")
  skip_if_not(deviceType() == "gpu" && gpuInfo()$deviceMemory > 3e10, "needs a GPU of 30 GB")
  n <- 36000
  a <- withr::with_seed(1, rnormGpu(c(n, n), type = "float"))
  b <- vclMatrix(a[, 1L], type = "float")
  x <- solve(a, b, tol = 0)
  expect_small_ratio((a %*% x - b)[], n, "float", norm(a) * norm(x))
})

test_both_ways("the condition number is estimated as base R estimates it", {
  skip_without_device()
  a <- with_spectrum(1e-6^seq(0, 1, length.out = 40))
  error <- expect_error(solve(vclMatrix(a), tol = 1e-3), class = "clstats_error_singular")
  expect_equal(error$rcond / rcond(a), 1, tolerance = 1e-6)
})

test_both_ways("solve() gives base R's names, in the sort of its right side", {
  skip_without_device()
  a <- with_labels(matrix(c(2, 0, 0, 4), 2))
  b <- cbind(u = c(2, 4), v = c(6, 8))
  for (make in matrix_families) {
    expect_same(solve(make(a))[], solve(a))
    expect_same(solve(make(a), b), solve(a, b))
    expect_same(solve(make(a), b[, 1]), solve(a, b[, 1]))
    expect_same(solve(a, make(b))[], solve(a, b))
    expect_identical(class(solve(make(a), make(b))), class(make(b)))
  }
  expect_s4_class(solve(gpuMatrix(a), vclVector(1:2)), "dvclVector")
  expect_s4_class(solve(vclMatrix(a, type = "float"), vclMatrix(b)), "dvclMatrix")
})

test_both_ways("solve() takes the result of dist()", {
  skip_without_device()
  x <- c(0, 1, 3, 7)
  wanted <- unname(solve(as.matrix(dist(x))))
  expect_alike(solve(dist(vclVector(x)))[], wanted)
})

test_both_ways("solve() refuses what base R refuses", {
  skip_without_device()
  expect_error(solve(vclMatrix(c(1, 2, 2, 4), 2)), "U\\[2,2\\]", class = "clstats_error_singular")
  expect_error(solve(vclMatrix(c(1, NA, 2, 4), 2)), class = "clstats_error_nonfinite")
  expect_error(solve(vclMatrix(c(1, Inf, 2, 4), 2)), class = "clstats_error_nonfinite")
  expect_error(solve(vclMatrix(1, 2, 3)), class = "clstats_error_shape")
  expect_error(solve(identity_matrix(2), 1:3), class = "clstats_error_shape")
})

test_both_ways("determinants of singular, missing and empty matrices are base R's", {
  skip_without_device()
  for (x in list(matrix(c(1, 2, 2, 4), 2), matrix(0, 3, 3), matrix(0, 0, 0))) {
    expect_same(determinant(vclMatrix(x)), determinant(x))
    expect_same(determinant(vclMatrix(x), FALSE), determinant(x, FALSE))
  }
  expect_true(is.na(det(vclMatrix(c(1, NA, 2, 4), 2))))
})

test_that("base R's own solve() finds the methods", {
  skip_without_device()
  a <- vclMatrix(c(0, 2, 1, 3), 2, 2)
  from_outside <- function(...) do.call(base::solve, list(...), envir = baseenv())
  expect_s4_class(from_outside(a), "dvclMatrix")
  expect_alike(from_outside(qr(a), 1:2), solve(a[], 1:2))
  expect_alike(solve(qr(a[]), a), diag(2))
})

test_both_ways("collinear columns are refused although the first bounds miss them", {
  skip_without_device()
  x <- random_matrix(100, 6, "integer")
  x[, 3] <- (x[, 1] + x[, 5]) / 2
  expect_error(solve(vclMatrix(crossprod(x)), 1 + (1:6)^2), class = "clstats_error_singular")
})

test_both_ways("a column that is a copy or a mean of others never passes for regular", {
  skip_without_device()
  withr::local_seed(1)
  for (case in 1:150) {
    n <- sample(c(6L, 20L, 100L), 1L)
    x <- matrix(rnorm(2L * n * n), ncol = n)
    chosen <- sample(n, 2L + case %% 2L)
    x[, chosen[[1L]]] <- rowMeans(x[, chosen[-1L], drop = FALSE])
    gram <- vclMatrix(crossprod(x))
    expect_error(solve(gram), class = "clstats_error_singular", info = case)
    expect_lt(rcond(gram), .Machine$double.eps)
  }
})
