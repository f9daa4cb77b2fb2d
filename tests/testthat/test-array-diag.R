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

test_that("an empty diagonal does not widen its matrix", {
  skip_without_device()
  x <- vclMatrix(0L, 0, 2)
  diag(x) <- 0.5
  expect_identical(x[], matrix(0L, 0, 2))
})
