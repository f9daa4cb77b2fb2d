expect_qr <- function(x, type, info = NULL, ...) {
  found <- qr(vclMatrix(x, type = type), ...)
  q <- qr.Q(found)[]
  expect_orthonormal(q, type, info)
  expect_reproduces(q %*% qr.R(found)[], x[, found$pivot, drop = FALSE], type, info)
  invisible(found)
}

for (type in real_types) {
  test_that(paste("qr() reproduces hard matrices in", type), {
    skip_without_device(type)
    for_hard_matrices(type, function(x, info) expect_qr(x, type, info, tol = 0))
    for (shape in list(c(700, 35), c(35, 300), c(1, 5), c(5, 1))) {
      expect_qr(random_matrix(shape[[1L]], shape[[2L]], type), type, toString(shape))
    }
    expect_qr(stored_as(random_matrix(40, 3) * rep(c(1e-30, 1, 1e30), each = 40), type), type)
    expect_identical(expect_qr(matrix(1, 70, 70), type)$rank, 1L)
    expect_identical(expect_qr(matrix(0, 4, 3), type)$rank, 0L)
  })

  test_that(paste("qr() finds base R's rank and pivots in", type), {
    skip_without_device(type)
    x <- random_matrix(60, 20, "integer")
    dependent <- cbind(0, x[, 1:3], x[, 1] - x[, 2], x[, 3], x[, 4:20], x[, 20] + x[, 1], x[, 5]^2)
    for (one in list(dependent, dependent[1:10, ], x %*% t(x))) {
      found <- expect_qr(one, type)
      expect_identical(found[c("rank", "pivot")], unclass(qr(one))[c("rank", "pivot")])
    }
  })
}

test_that("the factors have base R's signs, shapes and names", {
  skip_without_device()
  x <- as.matrix(mtcars[1:6, c(1, 3:5)])
  for (one in list(x, t(x), x[1:4, ])) {
    for (complete in c(FALSE, TRUE)) {
      found <- qr(gpuMatrix(one))
      expect_s4_class(qr.Q(found, complete), "dgpuMatrix")
      expect_alike(qr.Q(found, complete)[], qr.Q(qr(one), complete))
      expect_alike(qr.R(found, complete)[], qr.R(qr(one), complete))
    }
  }
})

test_that("least squares agree with base R, with a dependent column too", {
  skip_without_device()
  full <- cbind(one = 1, as.matrix(mtcars[c("wt", "drat")]))
  sides <- list(setNames(mtcars$mpg, rownames(mtcars)), as.matrix(mtcars[c("mpg", "qsec")]))
  for (x in list(full, cbind(full[, 1:2], twice = 2 * full[, 2], drat = full[, 3]))) {
    found <- qr(vclMatrix(x))
    for (y in sides) {
      for (f in list(qr.coef, qr.fitted, qr.resid, qr.qy, qr.qty)) {
        expect_alike(f(found, y), f(qr(x), y))
      }
      expect_alike(qr.qy(found, qr.qty(found, y)), y)
    }
  }
  expect_s4_class(qr.coef(found, gpuVector(mtcars$mpg)), "dvclVector")
})

test_that("qr.solve() solves square, tall and wide systems", {
  skip_without_device()
  for (shape in list(c(4, 4), c(6, 3), c(3, 6))) {
    x <- random_matrix(shape[[1L]], shape[[2L]])
    y <- seq_len(nrow(x))
    expect_alike(qr.solve(vclMatrix(x), y), qr.solve(x, y))
  }
  x <- random_matrix(4, 4)
  expect_alike(qr.solve(vclMatrix(x))[], solve(x))
  expect_alike(solve(qr(vclMatrix(x)), vclMatrix(x))[], diag(4))
  expect_error(qr.solve(vclMatrix(1, 3, 3), 1:3), class = "clstats_error_singular")
})

test_that("qr() changes its argument only on request, and its result survives saving", {
  skip_without_device()
  x <- random_matrix(5, 3)
  on_device <- vclMatrix(x)
  found <- qr(on_device)
  expect_same(on_device[], x)
  expect_same(qr.Q(unserialize(serialize(found, NULL)))[], qr.Q(found)[])
  qr(on_device, inplace = TRUE)
  expect_same(on_device[], found$qr[])
})

test_that("qr() and its companions refuse bad input", {
  skip_without_device()
  expect_error(qr(vclMatrix(c(1, NA), 2)), class = "clstats_error_nonfinite")
  found <- qr(vclMatrix(1:6, 3))
  expect_error(qr.coef(found, 1:4), class = "clstats_error_shape")
  expect_error(qr.resid(found, c(1, Inf, 2)), class = "clstats_error_nonfinite")
  found$betas <- rep(1, 9)
  expect_error(qr.Q(found), class = "clstats_error_argument")
})

test_that("qr.X() gives the matrix back, as base R does", {
  skip_without_device()
  tall <- with_labels(random_matrix(5, 3))
  dependent <- cbind(tall[, 1:2], twice = 2 * tall[, 1], last = tall[, 3])
  for (x in list(tall, dependent, t(tall))) {
    for (options in list(list(), list(complete = TRUE), list(ncol = 4))) {
      got <- do.call(qr.X, c(list(qr(gpuMatrix(x))), options))
      expect_s4_class(got, "dgpuMatrix")
      expect_alike(got[], do.call(qr.X, c(list(qr(x)), options)))
    }
  }
  expect_error(qr.X(qr(vclMatrix(dependent)), ncol = 2), class = "clstats_error_argument")
})

test_that("base R's factorisation takes a right side of this package", {
  skip_without_device()
  found <- qr(random_matrix(5, 3))
  sides <- list(with_labels(random_matrix(5, 1, seed = 2)), c(a = 1, b = 3, c = 2, d = 5, e = 4))
  for (f in list(qr.coef, qr.fitted, qr.resid, qr.qy, qr.qty)) {
    for (y in sides) expect_same(f(found, as_device(y)), f(found, y))
    expect_error(f(found, vclVector(1:4)), "same number of rows", class = "clstats_error")
  }
  expect_same(qr.fitted(found, gpuVector(1:5), k = 1), qr.fitted(found, 1:5, k = 1))
})

test_that("qr.solve() keeps the shape and names of a right side, whichever operand is R's", {
  skip_without_device()
  plain <- cbind(a = 1, b = c(1, 2, 4))
  values <- list(a = plain, v = c(1, 2, 4), y = cbind(y = c(5, 3, 9)))
  expect_like_base(values = values, expression(
    qr.solve(plain, y), qr.solve(qr(plain), y), qr.solve(a, y), qr.solve(qr(a), y), qr.solve(v, y)
  ))
})
