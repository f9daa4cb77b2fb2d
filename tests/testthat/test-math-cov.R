# Columns that are all correlated, so that no entry is the small difference of large terms.
related <- function(rows, cols, seed = 1L) {
  with_labels(random_matrix(rows, cols, seed = seed) + 3 * c(random_matrix(rows, 1, seed = 9L)))
}

for (type in types_to_try()) {
  test_that(paste("cov(), cor(), var() and sd() follow base R in", type), {
    skip_without_device(type)
    values <- list(x = related(301, 5), y = related(301, 2, 2), v = c(related(301, 1, 3)))
    r <- stored_as(values$y, type)
    expect_like_base(values = values, type = type, families = c("vcl", "gpu", "mixed"), expression(
      cov(x), cor(x), var(x), cov(x, y, method = "pearson"), cor(x, y), cor(r, x), cov(x, v),
      var(v), cor(v, v^3), sd(v), sd(x), cov2cor(cov(x)), cov(v), cor(v), cov(x, 1:3)
    ))
  })

  test_that(paste("each `use` treats missing values as in base R in", type), {
    skip_without_device(type)
    values <- list(x = related(40, 4), y = related(40, 2, 2))
    values$x[c(3, 47, 50)] <- c(NA, NaN, NA)
    values$y[9] <- NA
    for (use in c("everything", "all.obs", "complete.obs", "na.or.complete", "pair", "none")) {
      calls <- c(calls_to(c("cov", "cor"), x, use = use), calls_to(c("cov", "cor"), x, y, use))
      expect_like_base(calls, values, type)
    }
    expect_like_base(expression(var(x, na.rm = TRUE), sd(y), sd(y, na.rm = TRUE)), values, type)
  })
}

test_that("constant columns and too few rows give what base R gives", {
  skip_without_device()
  inputs <- list(
    cbind(c(1, 2, 4), 0.1), cbind(c(1, NA), c(NA, 2)), cbind(1, 2), matrix(0, 0, 2),
    matrix(0, 1, 0), cbind(c(1, 2, NA), c(5, 5, 1))
  )
  for (x in inputs) {
    for (use in c("everything", "complete.obs", "na.or.complete", "pairwise.complete.obs")) {
      expect_like_base(calls_to(c("cov", "cor"), x, use = use), list(x = x))
    }
  }
})

test_that("an offset costs no accuracy, and integers do not overflow", {
  skip_without_device()
  x <- cbind(c(1, 2, 3), c(1, 3, 2))
  wanted <- matrix(c(1, 0.5, 0.5, 1), 2)
  expect_close(cor(vclMatrix(x))[], wanted)
  expect_close(cov(vclMatrix(1e8 + x))[], wanted)
  expect_close(cov(vclMatrix(1e5 * x, type = "integer"))[], 1e10 * wanted)
})

test_that("cor() is symmetric, with ones on its diagonal, and never passes 1", {
  skip_without_device()
  x <- random_matrix(50, 20)
  r <- cor(vclMatrix(cbind(x, 3 * x)))[]
  expect_same(r, t(r))
  expect_same(diag(r), rep(1, 40))
  expect_lte(max(abs(r)), 1)
})

test_that("mixed types are widened before the columns are centred", {
  skip_without_device()
  x <- random_matrix(9, 2, "float")
  y <- random_matrix(9, 1, seed = 2)
  expect_close(cor(vclMatrix(x, type = "float"), vclMatrix(y))[], cor(x, y))
  expect_s4_class(cov(vclMatrix(x, type = "float"), vclMatrix(1:9)), "dvclMatrix")
})
