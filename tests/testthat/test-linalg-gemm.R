products <- calls_to(c("%*%", "crossprod", "tcrossprod"), x, y)

test_that("products of matrices follow base R on shapes and names", {
  skip_without_device()
  named <- whole_matrix(3, 3)
  dimnames(named) <- list(a = letters[1:3], b = NULL)
  operands <- list(
    named, with_labels(whole_matrix(3, 2)), whole_matrix(2, 3), whole_matrix(3, 1),
    with_labels(whole_matrix(1, 3)), matrix(3), matrix(0, 2, 0), matrix(0, 0, 3)
  )
  for (x in operands) {
    for (r in operands) {
      calls <- c(products, quote(x %*% r), quote(crossprod(r, x)))
      expect_like_base(calls, list(x = x, y = r), families = "mixed")
    }
    expect_like_base(calls_to(c("t", "crossprod", "tcrossprod"), x), list(x = x), views = TRUE)
  }
})

test_that("a vector is a row or a column, as in base R", {
  skip_without_device()
  values <- list(v = c(1, 2), w = c(3, 4, 5), m = matrix(1:6 + 0, 2), one = 2, row = cbind(1, 2))
  expect_like_base(values = values, views = TRUE, expression(
    c(v %*% m), c(m %*% w), v %*% v, one %*% w, w %*% row, c(crossprod(m, v)), c(crossprod(v, m)),
    crossprod(v), c(tcrossprod(w, m)), tcrossprod(v), tcrossprod(v, w), tcrossprod(t(row), w),
    c(tcrossprod(row, v)), m %*% 1:3, 1:2 %*% m, t(v), v %*% w, crossprod(v, w), m %*% v, w %*% m
  ))
})

test_that("products have the classes that gpuR gives them", {
  skip_without_device()
  m <- matrix(1:6 + 0, 2, dimnames = list(c("a", "b"), NULL))
  v <- vclVector(c(1, 10, 100))
  expect_s4_class(vclMatrix(m) %*% v, "dvclVector")
  expect_same((vclMatrix(m) %*% v)[], c(a = 531, b = 642))
  expect_s4_class(gpuVector(1:2) %*% gpuMatrix(m), "dgpuVector")
  expect_same(v %*% v, matrix(10101))
  expect_s4_class(v %o% v, "dvclMatrix")
})

test_that("mixed factors promote, and integers give doubles", {
  skip_without_device()
  m <- matrix(c(1, 2, 3, 4), 2)
  float <- gpuMatrix(m, type = "float")
  cases <- list(
    dvclMatrix = vclMatrix(m) %*% float, fgpuMatrix = m %*% float,
    dgpuMatrix = gpuMatrix(m, type = "integer") %*% gpuMatrix(m, type = "integer")
  )
  for (k in seq_along(cases)) {
    expect_identical(class(cases[[k]])[[1]], names(cases)[[k]])
    expect_same(cases[[k]][], m %*% m)
  }
  expect_like_base(expression(x %*% x, y %*% z, k %*% k), list(
    x = matrix(50000L), y = matrix(1:300, 1), z = matrix(300:1), k = matrix(c(TRUE, FALSE), 2, 2)
  ))
})

test_that("missing and infinite values propagate as in base R", {
  skip_without_device()
  expect_true(is.nan((vclMatrix(rbind(c(Inf, 1))) %*% vclMatrix(c(0, 1)))[]))
  for (x in list(matrix(c(NA, 1, 2, 3), 2), matrix(c(NA, 1:3), 2), matrix(c(Inf, 1, 2, 3), 2))) {
    expect_like_base(expression(x %*% diag(2), x %*% c(0, 1)), list(x = x))
  }
})

test_that("t() is right across the edges of tiles, for every type", {
  skip_without_device()
  for (type in if (every_variant()) all_types else c("integer", "double")) {
    for (shape in list(c(3, 130), c(31, 33), c(64, 64), c(257, 129))) {
      x <- with_labels(sprinkle(random_matrix(shape[1], shape[2], type), NA))
      for (views in c(FALSE, TRUE)) {
        stored <- if (is.double(x)) type else "double"
        expect_like_base(expression(t(x)), list(x = x), stored, views = views)
      }
    }
  }
})

for (type in real_types) {
  test_that(paste("matrix-vector products are right at any shape in", type), {
    skip_without_device(type)
    for (shape in list(c(2, 2), c(257, 131), c(20011, 3), c(3, 20011))) {
      values <- list(
        x = whole_matrix(shape[1], shape[2]), v = whole_matrix(shape[2], 1, 2),
        w = whole_matrix(1, shape[1], 3)
      )
      calls <- expression(x %*% v, w %*% x, tcrossprod(w, t(x)), crossprod(x, t(w)))
      for (views in c(FALSE, TRUE)) expect_like_base(calls, values, type, views = views)
    }
  })
}

test_that("gemm() checks its arguments before it writes", {
  skip_without_device()
  a <- vclMatrix(1, 2, 3)
  out <- vclMatrix(7, 2, 2)
  expect_error(gemm(a, a, out), class = "clstats_error_shape")
  expect_error(gemm(a, a, out, transA = TRUE), class = "clstats_error_shape")
  expect_error(gemm(a, t(a), matrix(0, 2, 2)), class = "clstats_error_type")
  expect_error(gemm(a, "b", out), class = "clstats_error_type")
  expect_error(gemm(diag(2), diag(2)), class = "clstats_error_type")
  expect_error(gemm(a, t(a), beta = 1), class = "clstats_error_argument")
  expect_error(gemm(a, t(a), out, alpha = 1:2), class = "clstats_error_argument")
  expect_error(gemm(a, t(a), out, transB = NA), class = "clstats_error_argument")
  expect_same(out[], matrix(7, 2, 2))
})

test_that("gemm() writes through the gate", {
  skip_without_device()
  m <- matrix(c(1, 2, 3, 4), 2)
  a <- vclMatrix(m)
  expect_same(gemm(a, m, alpha = 2, transB = TRUE)[], 2 * tcrossprod(m))
  for (out in list(gpuMatrix(m), vclMatrix(m, type = "integer"), dist(a))) {
    wanted <- m %*% m / 2 + out[]
    gemm(a, a, out, alpha = 0.5, beta = 1)
    expect_same(out[], wanted)
  }
  expect_same(m, matrix(c(1, 2, 3, 4), 2))
})

test_that("NA stays NA in a float product with a vector, or one that uses split-K", {
  skip_without_device("float")
  x <- replace(matrix(1, 2000, 2), 7L, NA)
  on_device <- vclMatrix(x, type = "float")
  for (product in list(on_device %*% c(1, 2), x[, 1L] %*% (on_device^0), crossprod(on_device))) {
    expect_true(anyNA(product))
    expect_false(any(is.nan(product[])))
  }
})
