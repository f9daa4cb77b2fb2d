test_that("operands are recycled and named as in base R", {
  skip_without_device()
  operands <- list(
    with_labels(whole_matrix(2, 3)), whole_matrix(2, 3, 2), whole_matrix(3, 2), matrix(0, 0, 3),
    c(a = 10, b = 20), 1:3 + 0, 1:4 + 0, stats::setNames(1:6 + 0, letters[1:6]), 1:12 + 0, 5,
    numeric()
  )
  for (x in operands) {
    for (r in operands) {
      expect_like_base(expression(x - y, x - r, r - x), list(x = x, y = r), families = "mixed")
    }
  }
})

test_that("views take part, and nothing beyond them does", {
  skip_without_device()
  values <- list(x = with_labels(whole_matrix(33, 9)), y = whole_matrix(33, 9, 2), v = 1:33 + 0)
  calls <- expression(x + y, x + v, v + v, sum(exp(x * 0)))
  expect_like_base(calls, values, families = c("vcl", "gpu", "mixed"), views = TRUE)
})

test_that("mixed operands give the wider type, on the device if one is there", {
  skip_without_device()
  m <- matrix(c(1, 2, 3, 4), 2)
  cases <- list(
    dvclMatrix = vclMatrix(m, type = "float") + vclMatrix(m),
    dvclMatrix = vclMatrix(m) + vclMatrix(m, type = "integer"),
    fvclMatrix = gpuMatrix(m, type = "float") + vclMatrix(m, type = "integer"),
    fgpuMatrix = gpuMatrix(m, type = "float") + m,
    dgpuMatrix = m + gpuMatrix(m, type = "integer"),
    ivclMatrix = vclVector(1:4) + gpuMatrix(m, type = "integer")
  )
  for (k in seq_along(cases)) {
    expect_identical(class(cases[[k]])[[1]], names(cases)[[k]])
    expect_close(cases[[k]][], 2 * m)
  }
  expect_same((vclVector(c(NA, NaN), type = "float") + vclVector(c(1, 1)))[], c(NA, NaN))
})

test_that("operands that are not numbers are refused", {
  skip_without_device()
  x <- vclVector(1:2)
  for (other in list("a", factor(1:2), 1i, list(1))) {
    expect_error(x + other, class = "clstats_error_type")
  }
  expect_error(x + array(0, c(2, 1, 1)), class = "clstats_error_shape")
})

test_that("a gpuMatrix larger than the memory limit streams through the device", {
  skip_without_device()
  calls <- expression(
    x - y, x - x[, 1], sum(x), max(x), which.max(x), which(x > 3), cumsum(x), rowSums(x),
    colMeans(x), t(x), sweep(x, 2, y[1, ]), x %*% y[1, ], crossprod(x, y[, 1]),
    replace(x, y > 0, 9)
  )
  shapes <- c(list(c(301, 203), c(30011, 3)), if (every_variant()) list(c(3, 30011)))
  for (shape in shapes) {
    values <- list(x = whole_matrix(shape[1], shape[2]), y = whole_matrix(shape[1], shape[2], 2))
    local({
      limit <- local_memory_limit(2e5)
      for (views in if (every_variant()) c(FALSE, TRUE) else shape[1] == 301) {
        expect_like_base(calls, values, families = "gpu", views = views)
      }
      expect_lte(usage()$peak, limit)
    })
  }
})

test_that("the result of dist() takes part as a square matrix", {
  skip_without_device()
  x <- with_labels(random_matrix(40, 3))
  square <- as.matrix(stats::dist(x))
  calls <- expression(
    exp(-d / 3), d + d, d > 1, rowSums(d), colMeans(d), d %*% (1:40), crossprod(d), t(d), sum(d),
    which.max(d > 2), which(d > 4), diag(d), cbind(d, 1), apply(d, 1, max), cumsum(d), pmin(d, 1),
    sweep(d, 1, rowSums(d), "/"), replace(d, d == 0, NA), var(d)[1:2]
  )
  for (make in matrix_families) {
    d <- dist(make(x))
    for (call in calls) {
      expect_same_outcome(
        outcome_of(call, list(d = d), environment()),
        outcome_of(call, list(d = square), environment()), "double", deparse1(call)
      )
    }
    expect_true(describe(d@address)$triangle)
    diag(d) <- Inf
    expect_close(apply(d, 1, min), apply(square + diag(Inf, 40), 1, min))
  }
})

test_that("everyday scripts give the answers of base R", {
  skip_without_device()
  descend <- function(x, y) {
    b <- numeric(ncol(x))
    for (step in 1:20) b <- b - drop(crossprod(x, drop(x %*% b) - y)) / (2 * nrow(x))
    b
  }
  softmax <- function(x) {
    e <- exp(x - apply(x, 1, max))
    e / rowSums(e)
  }
  k_means <- function(x, centres) {
    for (step in 1:3) {
      gaps <- sweep(-2 * tcrossprod(x, centres), 2, rowSums(centres^2), "+")
      members <- gaps == apply(gaps, 1, min)
      centres <- crossprod(members, x) / colSums(members)
    }
    centres
  }
  x <- as.matrix(iris[1:4])
  expect_like_base(list(x = x, y = x[, 1] + x[, 3]), calls = expression(
    descend(scale(x), y - mean(y)), softmax(x), k_means(x, x[c(1, 60, 120), ])
  ))
})
