for (type in types_to_try()) {
  test_that(paste("sweep() follows base R in", type), {
    skip_without_device(type)
    x <- sprinkle(whole_matrix(4, 3), NA)
    dimnames(x) <- list(a = letters[1:4], b = LETTERS[1:3])
    overwrite <- function(a, b) `[<-`(a, 1, 0) + b
    expect_like_base(list(x = x, v = c(2, 4, 8)), type = type, calls = expression(
      sweep(x, 2, v), sweep(x, 1, 1:4, "/"), sweep(x, "b", v, `>`), sweep(x, 1, 2), sweep(x, 1, v),
      sweep(x, 2, v, pmax, na.rm = TRUE), sweep(x, 2, v, atan2), sweep(x, 2, v, "overwrite"),
      sweep(x, 1:2, x), sweep(x, 3, v)
    ))
  })

  test_that(paste("scale() follows base R in", type), {
    skip_without_device(type)
    x <- with_labels(cbind(c(1, 2, 4, 9), c(-3, NA, 1, 8), 5, NA))
    expect_like_base(list(x = x, v = c(1, 2, 4, 8)), type = type, calls = expression(
      scale(x)[, 1:3], is.na(scale(x)), scale(x, FALSE)[, 1:3], scale(x, TRUE, FALSE)[, 1:3],
      scale(x, v, 4:1), scale(v), attr(scale(x), "scaled:center"), attr(scale(x), "scaled:scale"),
      attr(scale(x, v), "scaled:center"), scale(x, 1:3)
    ))
  })
}

test_that("scale() and sweep() give a new object of the same kind", {
  skip_without_device()
  x <- gpuMatrix(1, 2, 2, type = "float")
  for (y in list(scale(x, FALSE, FALSE), sweep(x, 1, 1:2, function(a, b) a))) {
    expect_s4_class(y, "fgpuMatrix")
    y[1] <- 0
    expect_same(x[[1]], 1)
  }
})

test_that("a single statistic counts for the type and the family", {
  skip_without_device("float")
  got <- sweep(gpuMatrix(1:4, 2), 1, vclVector(c(a = 2), type = "float"), "/")
  expect_s4_class(got, "fvclMatrix")
  expect_identical(got[], matrix(1:4 / 2, 2))
})

test_that("the statistics count for the type and the family on the host too", {
  skip_without_device()
  x <- gpuMatrix(1:4, 2, type = "float")
  got <- sweep(x, 1, vclVector(c(1, 2)), function(a, b) a - b)
  expect_s4_class(got, "dvclMatrix")
  expect_identical(got[], matrix(c(0, 0, 2, 2), 2))
})

test_that("scale() reads one logical element of an object as a flag", {
  skip_without_device()
  expect_like_base(expression(scale(x, yes, yes)), list(x = c(2, 3, 7), yes = TRUE))
})
