margin_names <- c("rowSums", "colSums", "rowMeans", "colMeans")
margin_calls <- c(calls_to(margin_names, x), calls_to(margin_names, x, na.rm = TRUE))

for (type in types_to_try()) {
  test_that(paste("row and column summaries follow base R at any shape in", type), {
    skip_without_device(type)
    for (shape in list(c(1, 1), c(2, 2), c(257, 65), c(20011, 2), c(2, 20011))) {
      x <- with_labels(sprinkle(whole_matrix(shape[1], shape[2]), NA, 1e-4))
      for (views in c(FALSE, TRUE)) expect_like_base(margin_calls, list(x = x), type, views = views)
    }
    for (x in list(matrix(0, 0, 3), matrix(0, 3, 0), matrix(c(Inf, -Inf, 1, NaN), 2))) {
      expect_like_base(margin_calls, list(x = x), type)
    }
  })

  test_that(paste("apply() follows base R for the summaries that run on the device in", type), {
    skip_without_device(type)
    x <- cbind(sprinkle(whole_matrix(5, 4), NA), NA, c(1, NA, NA, NA, NA))
    dimnames(x) <- list(a = letters[1:5], b = LETTERS[1:6])
    for (f in c("sum", "mean", "prod", "min", "max", "range", "var", "sd")) {
      calls <- expression(apply(x, 1, f), apply(x, 2, f), apply(x, 2, f, na.rm = TRUE))
      expect_like_base(calls, list(x = x), type)
    }
    for (f in c(any, all)) {
      calls <- expression(apply(x > 0, 1, f), apply(x > 0, 2, f), apply(x > 0, 2, f, na.rm = TRUE))
      expect_like_base(calls, list(x = x), type)
    }
  })
}

test_that("summaries of integer rows and columns have the types of base R", {
  skip_without_device()
  x <- matrix(c(1:3, NA, rep(.Machine$integer.max, 2)), 2)
  calls <- expression(apply(x, 1, max), apply(x, 2, sum), apply(x[, 1:2], 1, sum), rowSums(x > 1L))
  expect_like_base(c(margin_calls, calls), list(x = x))
})

test_that("row and column summaries stay in the family", {
  skip_without_device()
  expect_s4_class(rowSums(vclMatrix(1, 2, 2)), "dvclVector")
  expect_s4_class(colMeans(gpuMatrix(1, 2, 2, type = "float")), "fgpuVector")
  expect_error(rowSums(vclMatrix(1, 2, 2), dims = 2), class = "clstats_error_argument")
})

test_that("apply() runs other functions on the host", {
  skip_without_device()
  first <- function(values) values[[1]]
  expect_like_base(list(x = with_labels(whole_matrix(4, 3))), calls = expression(
    apply(x, 1, "first"), apply(x, 2, quantile, 0.3), apply(x, 1:2, abs), apply(x, 1, sum, 10),
    apply(x, 1, which.max), apply(x, 1, "no_such_function")
  ))
})

test_that("the ranges of rows and columns have base R's names", {
  skip_without_device()
  for (across in list(NULL, c("u", "v"))) {
    x <- matrix(1:4, 2, dimnames = list(down = c("a", "b"), across = across))
    expect_like_base(expression(apply(x, 1, range), apply(x, 2, range)), list(x = x))
  }
})
