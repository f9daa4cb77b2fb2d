for (type in real_types) {
  test_both_ways(paste("chol() reproduces hard matrices in", type), {
    skip_without_device(type)
    for_hard_matrices(type, symmetric = TRUE, function(x, info) {
      r <- chol(vclMatrix(x, type = type))[]
      expect_reproduces(crossprod(r), x, type, info)
      expect_true(all(r[lower.tri(r)] == 0) && all(diag(r) > 0), info = info)
    })
  })

  test_both_ways(paste("triangular solves have small residuals on every side in", type), {
    skip_without_device(type)
    for (n in c(1L, 65L, 130L)) {
      full <- stored_as(random_matrix(n, n) / sqrt(n) + 3 * diag(n), type)
      b <- random_matrix(n, 19L, type, seed = 2L)
      for (upper in c(TRUE, FALSE)) {
        other <- if (upper) lower.tri(full) else upper.tri(full)
        on_device <- vclMatrix(replace(full, other, NaN), type = type)
        triangle <- replace(full, other, 0)
        x <- backsolve(on_device, b, upper.tri = upper)
        expect_reproduces(triangle %*% x, b, type)
        x <- forwardsolve(on_device, b, upper.tri = upper, transpose = TRUE)
        expect_reproduces(crossprod(triangle, x), b, type)
      }
    }
  })
}

test_both_ways("chol() reads the upper triangle only, keeps names and leaves its argument", {
  skip_without_device()
  x <- cor(mtcars)
  x[lower.tri(x)] <- NA
  for (make in matrix_families) {
    on_device <- make(x)
    r <- chol(on_device)
    expect_identical(class(r), class(on_device))
    expect_alike(r[], chol(x))
    expect_same(on_device[], x)
    expect_alike(chol2inv(r)[], chol2inv(chol(x)))
    expect_alike(chol2inv(r, 3)[], chol2inv(chol(x), 3))
  }
})

test_both_ways("chol() takes integers and views", {
  skip_without_device()
  x <- vclMatrix(c(9L, 9L, 9L, 9L, 4L, 2L, 9L, 2L, 10L), 3, 3)
  expect_same(chol(block(x, 2, 3, 2, 3))[], rbind(c(2, 1), c(0, 3)))
})

test_both_ways("chol() names the minor that is not positive definite", {
  skip_without_device()
  expect_error(chol(vclMatrix(c(1, 2, 2, 1), 2)), "order 2 ", class = "clstats_error_indefinite")
  expect_error(chol(vclMatrix(c(1, 0, NA, 1), 2)), "order 2 ", class = "clstats_error_indefinite")
  late <- diag(replace(rep(1, 140), c(100, 135), -1))
  expect_error(chol(vclMatrix(late)), "order 100 ", class = "clstats_error_indefinite")
  expect_error(chol(dist(vclMatrix(1:3))), "order 1 ", class = "clstats_error_indefinite")
  expect_error(chol(vclMatrix(1, 2, 3)), class = "clstats_error_shape")
  expect_error(chol(vclMatrix(1, 0, 0)), class = "clstats_error_shape")
})

test_that("chol() follows base R on `upper` and `pivot`, and says so", {
  skip_without_device()
  x <- matrix(c(4, 2, 2, 10), 2)
  expect_warning(r <- chol(vclMatrix(x), upper = FALSE), class = "clstats_warning")
  expect_same(r[], chol(x, upper = FALSE))
  expect_message(r <- chol(vclMatrix(x), pivot = TRUE), class = "clstats_message")
  expect_same(r, chol(x, pivot = TRUE))
})

test_both_ways("a triangular solve gives the sort of its right side, and takes `k`", {
  skip_without_device()
  r <- rbind(c(2, 1, 5), c(0, 4, 6), c(0, 0, 0))
  expect_same(backsolve(vclMatrix(r), c(4, 8, 1), k = 2), c(1, 2))
  expect_s4_class(backsolve(gpuMatrix(r), gpuVector(c(4, 8)), k = 2), "dgpuVector")
  expect_s4_class(backsolve(r, vclMatrix(c(4, 8)), k = 2), "dvclMatrix")
  expect_error(backsolve(vclMatrix(r), 1:3), "\\[3\\]", class = "clstats_error_singular")
  expect_error(backsolve(vclMatrix(r), 1, k = 2), class = "clstats_error_shape")
  expect_error(backsolve(vclMatrix(r), 1:4, k = 4), class = "clstats_error_argument")
})

test_both_ways("a triangular solve stays in range wherever its solution does", {
  skip_without_device()
  expect_same(backsolve(vclMatrix(rbind(c(1, 1e200), c(0, 1e-200))), c(1, 0)), c(1, 0))
  expect_same(backsolve(vclMatrix(diag(c(2^-1040, 49))), c(2^-1030, 49)), c(1024, 1))
  expect_same(forwardsolve(vclMatrix(rbind(c(2, 0), c(1, 4))), c(2, Inf)), c(1, Inf))
})

test_that("chol2inv() takes a vector of one element", {
  skip_without_device()
  expect_like_base(expression(chol2inv(x)), list(x = 2))
})
