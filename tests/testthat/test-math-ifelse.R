for (type in types_to_try()) {
  test_that(paste("pmax() and pmin() follow base R in", type), {
    skip_without_device(type)
    values <- list(
      x = with_labels(sprinkle(whole_matrix(4, 3), c(NA, Inf), 0.3)),
      y = sprinkle(whole_matrix(4, 3, 2), NA, 0.3, seed = 3), v = c(a = 1, b = NA, c = -2, d = 0)
    )
    expect_like_base(values = values, type = type, expression(
      pmax(x, y), pmin(x, y), pmax(x, y, na.rm = TRUE), pmin(x, v, 0, na.rm = TRUE), pmax(0, x),
      pmax(v, x), pmax(x), pmin(x, 1:5), pmin(v, numeric())
    ))
  })

  test_that(paste("ifelse() and replace() follow base R in", type), {
    skip_without_device(type)
    values <- list(x = with_labels(sprinkle(whole_matrix(4, 3), NA)), v = c(a = 1, b = 0, c = -2))
    expect_like_base(values = values, type = type, expression(
      ifelse(x > 0, x, -x), ifelse(x, 1, v), ifelse(v > 0, x, 0), ifelse(x > 0, "up", "down"),
      ifelse(c(TRUE, FALSE, NA), v, 0), replace(x, is.na(x), 0), replace(v, "z", 5),
      replace(x, cbind(1, 2), 9)
    ))
  })
}

test_that("the type of ifelse() does not depend on the values", {
  skip_without_device()
  expect_same(ifelse(vclVector(c(TRUE, NA)), 1L, 0.5)[], c(1, NA))
})

test_that("pmax() of one object is a new object", {
  skip_without_device()
  x <- vclVector(c(1, 2))
  y <- pmax(x)
  y[1] <- 0
  expect_same(x[], c(1, 2))
})

test_that("pmax() and pmin() of one object keep its type", {
  skip_without_device()
  expect_like_base(expression(pmax(x), pmin(x, na.rm = TRUE)), list(x = c(a = TRUE, b = NA)))
})
