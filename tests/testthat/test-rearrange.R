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

test_that("diag() and diag<- follow base R", {
  skip_without_device()
  values <- list(
    x = with_labels(whole_matrix(3, 4)), y = cov(trees), v = c(5, NA, 7), one = 2, none = numeric()
  )
  expect_like_base(values = values, views = TRUE, expression(
    diag(x), diag(y), diag(y, names = FALSE), diag(v), diag(v, 2), diag(v, 4, 5), diag(one),
    diag(one, 3), diag(none), diag(none, 2), diag(x, 2), `diag<-`(x + 0, v), `diag<-`(x + 0, 1L),
    `diag<-`(x + 0, 1:2)
  ))
})

test_that("diag<- changes the reference, and only the view", {
  skip_without_device()
  x <- vclMatrix(0, 3, 3)
  corner <- block(x, 1, 2, 2, 3)
  diag(corner) <- vclVector(c(1, 2))
  expect_same(x[], rbind(c(0, 1, 0), c(0, 0, 2), 0))
})

test_that("permute() reorders in place", {
  skip_without_device()
  m <- with_labels(whole_matrix(3, 4))
  for (family in c("vcl", "gpu")) {
    x <- as_device(m, family = family, view = TRUE)
    expect_invisible(permute(x, order = c(3, 1, 2)))
    permute(x, 2, 4:1)
    permute(x, 2, 1:4)
    expect_same(x[], m[c(3, 1, 2), 4:1])
    v <- as_device(c(10, 20, 30), family = family)
    permute(v, order = c(3, 1, 2))
    expect_same(v[], c(30, 10, 20))
    for (order in list(1:2, c(1, 1, 2), c(1, 2, NA), "a")) {
      expect_error(permute(v, order = order), class = "clstats_error_index")
    }
  }
})

test_that("the first argument that has names along the shared side gives them", {
  skip_without_device()
  values <- list(x = with_labels(whole_matrix(2, 2)), v = c(a = 1, b = 2))
  expect_like_base(expression(cbind(v, x), cbind(x, v), rbind(v, x), rbind(c(z = 1), x)), values)
})

test_that("an empty diagonal does not widen its matrix", {
  skip_without_device()
  x <- vclMatrix(0L, 0, 2)
  diag(x) <- 0.5
  expect_identical(x[], matrix(0L, 0, 2))
})
