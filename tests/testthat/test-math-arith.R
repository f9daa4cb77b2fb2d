arithmetic <- c("+", "-", "*", "/", "^", "%%", "%/%")
comparisons <- c("==", "!=", "<", ">", "<=", ">=", "&", "|")

for (type in types_to_try()) {
  test_that(paste("operators follow base R on every pair of special values in", type), {
    skip_without_device(type)
    # R leaves open whether NA or NaN comes of the two together.
    for (missing in c(NA, NaN)) {
      edges <- c(missing, Inf, -Inf, 0, 1, -1, 0.5, -0.5, 2, -3, 7.25)
      values <- list(x = rep(edges, length(edges)), y = rep(edges, each = length(edges)))
      expect_like_base(calls_to(c(setdiff(arithmetic, "%%"), comparisons), x, y), values, type)
      expect_like_base(expression(is.na(x %% y), (x %% y)[!is.na(x)]), values, type)
    }
    expect_like_base(expression(x %% 1, x %% -3), list(x = c(-1e-30, 1e-30)), type)
  })

  test_that(paste("unary operators and predicates follow base R in", type), {
    skip_without_device(type)
    calls <- calls_to(c("-", "+", "!", "is.na", "is.nan", "is.finite", "is.infinite"), x)
    expect_like_base(calls, list(x = with_labels(matrix(c(NA, NaN, Inf, -Inf, 0, 2), 2))), type)
  })

  test_that(paste("the group Math follows base R at its edges in", type), {
    skip_without_device(type)
    calls <- calls_to(c(getGroupMembers("Math"), "round", "signif"), x)
    cumulative <- startsWith(vapply(calls, deparse1, ""), "cum")
    edges <- list(
      c(NA, NaN, 0), c(0.25, 0.5, 0.75, 1e-10), c(-0.25, -0.5, -0.75, -1e-10), 1, -1,
      c(1.25, 2, 2.5, 3, 10, 23, 24, 30.5), c(-1.5, -2.25), -2, Inf, -Inf
    )
    for (x in edges) expect_like_base(calls[!cumulative], list(x = x), type, "vcl")
    far <- c("exp", "expm1", "sinh", "cosh", "tanh", "asinh", "atan", "floor", "round", "sinpi")
    expect_like_base(calls_to(far, x), list(x = c(-1e30, 1e30)), type)
    expect_like_base(expression(gamma(x), lgamma(x), digamma(x)), list(x = c(200, 1e30)), type)
  })

  test_that(paste("log(), round() and signif() take a second argument in", type), {
    skip_without_device(type)
    x <- c(0, 0.125, 1.375, -2.5, 25, 1234.5625, 1e-20, 1e20, Inf, NA)
    digits <- c(-400, -2:3, 1.5, 20, 400)
    expect_like_base(type = type, list(x = rep(x, each = 10)), calls = expression(
      round(x, digits), signif(x, digits), round(x, digits = 2), log(x, 3), log(x, base = 2)
    ))
  })

  test_that(paste("cumulative functions follow base R in", type), {
    skip_without_device(type)
    calls <- calls_to(c("cumsum", "cumprod", "cummax", "cummin"), x)
    inputs <- list(
      c(a = 2, b = -1, c = NA, d = 3), c(1, Inf, 0, -Inf), c(1, NaN, 2), matrix(1:6 / 2, 2),
      numeric(), rep_len(c(2, -0.5, 1, -1, 4, 0.25), 70001)
    )
    for (x in inputs) expect_like_base(calls, list(x = x), type)
  })
}

test_that("a float is rounded as base R rounds its stored value", {
  skip_without_device("float")
  calls <- expression(round(x, 1), signif(x, 2))
  expect_like_base(calls, list(x = seq(-9.95, 9.95, 0.1)), "float", "vcl")
})

test_that("whole results are exact", {
  skip_without_device()
  expect_same(log10(vclVector(10^(0:15)))[], as.double(0:15))
  expect_same(log2(vclVector(2^(-20:20)))[], as.double(-20:20))
  expect_same((3^vclVector(0:30 + 0))[], 3^(0:30))
  expect_same(gamma(vclVector(1:20 + 0))[], cumprod(c(1, 1:19)))
})

test_that("the basic operations, round() and signif() give the bits of base R", {
  skip_without_device()
  values <- list(x = round(100 * random_matrix(100, 50), 3), y = random_matrix(100, 50, seed = 2))
  calls <- expression(x + y, x - y, x * y, x / y, sqrt(abs(x)), round(x, 2), signif(x, 4))
  for (call in calls) {
    expect_same(eval(call, lapply(values, vclMatrix))[], eval(call, values), deparse1(call))
  }
})

test_that("integers follow base R on NA, overflow and division", {
  skip_without_device()
  edges <- c(NA, 0L, 1L, -1L, 2L, 7L, -7L, .Machine$integer.max, -.Machine$integer.max)
  values <- list(x = rep(edges, 9), y = rep(edges, each = 9))
  operators <- c(setdiff(arithmetic, "^"), if (every_variant()) comparisons else c("<", "&"))
  expect_like_base(calls_to(operators, x, y), values)
  expect_like_base(expression(x^y, x * 0.5, -x, abs(x), sqrt(y), is.na(x), cummax(y)), list(
    x = c(NA, 1L, -2L, 3L), y = c(0L, NA, 3L, 2L)
  ))
  expect_like_base(expression(x + x, -x, x / x, cumsum(x)), list(x = c(TRUE, FALSE, NA)))
  for (x in list(c(.Machine$integer.max, 1L, -5L), c(1L, NA, .Machine$integer.max))) {
    expect_like_base(expression(cumsum(x)), list(x = x))
  }
  expect_warning(vclMatrix(.Machine$integer.max) + vclMatrix(2L), class = "clstats_warning")
  expect_like_base(expression(x + y), list(x = NA_integer_, y = 1L))
})

test_that("inplace() overwrites the object, through any reference or view", {
  skip_without_device()
  m <- matrix(1:6 + 0, 2)
  for (make in matrix_families) {
    x <- same <- make(m)
    expect_invisible(inplace(`+`, x, make(m)))
    inplace(`/`, 1, x)
    inplace(`-`, x)
    inplace(exp, x)
    expect_close(same[], exp(-1 / (2 * m)))

    x <- make(m)
    inplace(`+`, block(x, 1, 2, 2, 3), block(x, 1, 2, 1, 2))
    expect_same(x[], cbind(m[, 1], m[, 2:3] + m[, 1:2]))
    expect_same(inplace(`/`, make(1:2), 2L)[], cbind(c(0.5, 1)))
  }
  expect_same(m, matrix(1:6 + 0, 2))
})

test_that("inplace() refuses what it cannot do", {
  skip_without_device()
  x <- vclVector(1:2)
  expect_error(inplace(cumsum, x), class = "clstats_error_argument")
  expect_error(inplace(`>`, x, 1), class = "clstats_error_argument")
  expect_error(inplace(`+`, x, 1:4), class = "clstats_error_shape")
  expect_error(inplace(`+`, 1, 2), "`x` must be", class = "clstats_error_type")
  expect_same(x[], 1:2)
})
