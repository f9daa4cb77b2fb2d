test_that("outer() follows base R", {
  skip_without_device()
  values <- list(v = c(a = 1, b = 2, c = NA), w = c(0.5, 4), k = 1:2, m = whole_matrix(2, 2))
  look_up <- function(i, j) c(10, 20)[i] + j
  expect_like_base(values = values, expression(
    v %o% w, k %o% k, 1:2 %o% v, outer(v, w, "-"), outer(k, k, `+`), outer(w, v, ">"), m %o% w,
    outer(v, w, pmin, na.rm = TRUE), outer(k, k, "look_up"), outer(w, c("a", "b"), paste),
    outer(v, w, function(a, b) dnorm(a - b)), w %o% numeric()
  ))
  expect_s4_class(outer(vclVector(1, type = "float"), 1:2, atan2), "fvclMatrix")
})

test_that("both arguments count for the type and the family on the host too", {
  skip_without_device()
  got <- outer(gpuVector(1:2, type = "float"), vclVector(c(1, 2)), function(a, b) a - b)
  expect_s4_class(got, "dvclMatrix")
  expect_identical(got[], matrix(c(0, 1, -1, 0), 2))
})
