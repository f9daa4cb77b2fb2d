test_that("cbind() and rbind() follow base R", {
  skip_without_device()
  values <- list(
    x = with_labels(whole_matrix(2, 2)), y = matrix(1:6, 2), v = c(a = 8, b = 9), w = c(TRUE, NA),
    none = numeric()
  )
  for (bind in c(cbind, rbind)) {
    expect_like_base(values = values, families = c("vcl", "gpu", "mixed"), views = TRUE, expression(
      bind(x, y), bind(v, y), bind(one = 1L, y), bind(v, w), bind(x), bind(x, NULL, none, 1:3),
      bind(diag(2), w), bind(v, v + 1, deparse.level = 2), bind(v, deparse.level = 0),
      bind(x, t(y)), bind(x, data.frame(c1 = 1:2, c2 = 3:4))
    ))
  }
})

test_that("joining gives the wider type, on the device if one argument is there", {
  skip_without_device()
  expect_s4_class(cbind(gpuMatrix(1L), vclVector(1, type = "float"), 0.5), "fvclMatrix")
  expect_s4_class(rbind(gpuMatrix(1L), TRUE), "igpuMatrix")
  expect_s4_class(methods::cbind2(vclMatrix(1), 2), "dvclMatrix")
  expect_error(cbind(vclMatrix(1), "a"), class = "clstats_error_type")
})

test_that("the first argument that has names along the shared side gives them", {
  skip_without_device()
  values <- list(x = with_labels(whole_matrix(2, 2)), v = c(a = 1, b = 2))
  expect_like_base(expression(cbind(v, x), cbind(x, v), rbind(v, x), rbind(c(z = 1), x)), values)
})

test_that("empty strings are names too", {
  skip_without_device()
  x <- matrix(1:2, 1, dimnames = list("", c("", "")))
  expect_like_base(expression(cbind(x, 1L), rbind(x, 1L)), list(x = x))
})

test_that("a vector with too many names keeps those of the others out", {
  skip_without_device()
  x <- whole_matrix(2, 2)
  values <- list(x = x, y = with_labels(x), v = c(a = 1, b = 2), long = c(p = 1, q = 2, r = 3))
  expect_like_base(expression(cbind(long, v, x), rbind(v, long, x), cbind(long, v, y)), values)
})
