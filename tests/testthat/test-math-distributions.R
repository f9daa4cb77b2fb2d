# Arguments from the centre to the far tails, on both sides of each change of method. The parameters
# stay where R itself is good to 1e-12.
family_cases <- withr::with_seed(1, local({
  n <- 1500L
  shape <- function(most = 400) c(spread_between(n - 6L, 1e-4, most), 0.5, 1, 2, 10, 99.9, 100)
  z <- stats::rnorm(n) * rep_len(c(1, 3, 12), n)
  a <- shape()
  b <- sample(shape())
  p <- stats::plogis(stats::rnorm(n, 0, 2))
  around <- function(mean, variance) abs(mean + z * sqrt(variance))
  list(
    norm = data.frame(x = 1 + a * z, mean = 1, sd = a),
    logis = data.frame(x = 15 * z * a, location = p, scale = a + 1),
    exp = data.frame(x = spread_between(n, 1e-20, 600) / a, rate = a),
    gamma = data.frame(x = a * b * exp(z / sqrt(a + 1)), shape = a, scale = b),
    chisq = data.frame(x = a * exp(z / sqrt(a + 1)), df = a),
    beta = data.frame(
      x = stats::plogis(log(a / b) + z * sqrt(1 / (a + 1) + 1 / (b + 1)) / 2),
      shape1 = a, shape2 = b
    ),
    t = data.frame(x = z * rep_len(c(1, 1, 1e-9, 1e9, 1e200), n), df = shape(1e9)),
    f = data.frame(x = exp(z * sqrt(1 / (a + 1) + 1 / (b + 1))), df1 = a + 0.5, df2 = b + 0.5),
    pois = data.frame(x = round(around(a, a + 1)), lambda = a),
    binom = data.frame(x = round(around(a * p, a * p * (1 - p))), size = ceiling(a), prob = p),
    nbinom = data.frame(x = round(around(a * (1 - p) / p, a * (1 - p) / p^2)), size = a, prob = p),
    nbinom = data.frame(x = round(around(b, b + b^2 / (a + 1))), size = a + 0.1, mu = b)
  )
}))

# Where R 4.2 misses a limit, as the help page says.
has_limit_only_here <- function(name, cases) {
  with(cases, switch(name,
    df = x == Inf, pgamma = shape == Inf, pchisq = df == Inf, pbeta = x >= 1,
    dnbinom = size == Inf | size == 0, FALSE
  )) %in% TRUE
}

for (turn in seq_along(family_cases)) {
  for (name in paste0(c("d", "p"), names(family_cases)[[turn]])) {
    cases <- family_cases[[turn]]
    test_that(sprintf("%s(%s) has R's values, at edges too", name, toString(names(cases))), {
      skip_without_device("double")
      edges <- edge_cases(names(cases))
      cases <- rbind(cases, edges[!has_limit_only_here(name, edges), ])
      if (startsWith(name, "p")) names(cases)[[1L]] <- "q"
      for (flags in some_variants(name, turn)) expect_like_r(name, cases, flags)
    })
  }
}

test_that("direct quantiles have R's values", {
  skip_without_device("double")
  p <- withr::with_seed(1, c(stats::runif(500L), spread_between(500L, 1e-300, 1)))
  for (turn in 1:3) {
    name <- c("qnorm", "qlogis", "qexp")[[turn]]
    arguments <- setdiff(names(formals(name)), c("lower.tail", "log.p"))
    for (flags in c(some_variants(name, turn + 3L), if (turn == 1L) some_variants(name, 3L))) {
      cases <- data.frame(if (flags$log.p) c(log(p), -p) else c(p, 1 - p), 0, 2)
      cases <- stats::setNames(cases[if (name == "qexp") -2L else TRUE], arguments)
      expect_like_r(name, rbind(cases, edge_cases(arguments)), flags)
    }
  }
})

test_that("the normal quantile inverts the logarithm of a tail, however far", {
  skip_without_device("double")
  z <- 10^seq(0, 150, by = 0.25)
  log_p <- vclVector(stats::pnorm(z, lower.tail = FALSE, log.p = TRUE))
  expect_close(qnorm(log_p, lower.tail = FALSE, log.p = TRUE)[], z)
})

test_that("huge parameters cost no digits", {
  skip_without_device("double")
  a <- 10^seq(4, 15, by = 0.5)
  z <- rep_len(c(-20, -3.1, -2.9, 0, 0.3, 2.9, 3.1, 20), length(a))
  expect_like_r("pgamma", list(q = a + z * sqrt(a), shape = a, scale = a / a))
  # Two tails of one symmetric beta distribution are a tail of t.
  x <- 0.5 - round(2^50 * abs(z) / sqrt(8 * a)) / 2^50
  t <- sqrt(2 * a) * (x - 0.5) / sqrt(x * (1 - x))
  got <- pbeta(vclVector(x), vclVector(a), vclVector(a), log.p = TRUE)
  expect_close(got[], stats::pt(t, 2 * a, log.p = TRUE))
})

test_that("floats are right to their precision", {
  skip_without_device("float")
  for (family in if (every_variant()) names(family_cases) else c("norm", "beta", "pois")) {
    cases <- family_cases[[family]]
    cases <- cases[abs(cases$x) < 1e30, ]
    expect_like_r(paste0("d", family), cases, type = "float")
    names(cases)[[1L]] <- "q"
    expect_like_r(paste0("p", family), cases, type = "float")
  }
  expect_like_r("qnorm", list(p = c(10^(-30:0), 1:99 / 100)), type = "float")
})

test_that("any argument may be ours, and R's rules give shape, names and warnings", {
  skip_without_device("double")
  m <- matrix(c(0.5, 1, 2, 3, NA, 7), 2, dimnames = list(c("a", "b"), NULL))
  values <- list(m = m, v = c(p = 1, q = 2, r = 3, s = 4), none = numeric())
  expect_like_base(values = values, families = c("vcl", "mixed"), views = TRUE, expression(
    dnorm(m, log = TRUE), dnorm(1, m, v, TRUE), dnorm(v, 1:4, log = TRUE), dnorm(1:7, m, log = 1),
    dnorm(v, m, log = TRUE), dnorm(sd = v - 2, x = 0, log = TRUE), dnorm(none, m, log = TRUE),
    dnorm(m, none, log = TRUE), dnorm(m, NA, log = TRUE), dnorm(m, "a"), dnorm(mean = m),
    pgamma(m, 2, v), pgamma(m, 2, scale = v), pgamma(m, 2, 4, 0.25), pgamma(m, 2, 4, 4),
    pgamma(m, 2, "a"), pgamma(m), dpois(m, 2, TRUE), dpois(v + 1e-9, 2, TRUE), dpois(0.5, v, TRUE),
    dnbinom(v, 2, 0.5, 1), dnbinom(v, 2)
  ))
  expect_error(pnorm(vclVector(1), log.p = NA), "`log.p`", class = "clstats_error_argument")
  expect_warning(dpois(vclVector(c(1, 2.5, 0.5)), 2, TRUE), "non-integer x = 2.500000")
  expect_warning(dnorm(vclVector(1), 0, -1, TRUE), "NaNs produced", class = "clstats_warning")
  expect_s4_class(dnorm(gpuMatrix(1:4, 2), log = TRUE), "dgpuMatrix")
})

test_that("other quantiles and `ncp` go through the host, and come back in the family", {
  skip_without_device("double")
  values <- list(p = matrix(c(0.1, 0.5, NA, 2), 2, dimnames = list(NULL, 1:2)), k = c(a = 3L))
  expect_like_base(values = values, expression(
    qgamma(p, k, 2), qchisq(0.3, k), qbeta(p, 2, 3, lower.tail = FALSE), qt(-p, k, log.p = TRUE),
    qf(p, 2, k), qpois(p, k), qbinom(p, k, 0.5), qnbinom(p, k, mu = 2), dchisq(p, 2, k),
    pt(p, 3, ncp = 1), pbeta(0.5, 1, 2, k), df(p, 1, 2, 0), qt(numeric(), k), qt(p, "a")
  ))
  expect_s4_class(qt(vclVector(0.5, type = "float"), 3), "fvclVector")
  expect_s4_class(qpois(0.5, gpuMatrix(1:4, 2)), "dgpuMatrix")
})

test_that("R's own values reach R's own functions", {
  expect_identical(pgamma(1:3, 2, scale = 3), stats::pgamma(1:3, 2, scale = 3))
  expect_identical(dnbinom(1:3, 2, mu = 3), stats::dnbinom(1:3, 2, mu = 3))
  expect_identical(pt(c(a = 1), 2, 1), stats::pt(c(a = 1), 2, 1))
  expect_identical(formals(dgamma), formals(stats::dgamma))
  warning <- expect_warning(dnorm(1, 0, -1), "NaNs produced", class = "simpleWarning")
  expect_identical(conditionCall(warning)[[1L]], quote(stats::dnorm))
})

test_that("a log-likelihood is one pass over the data", {
  skip_without_device("double")
  eta <- random_matrix(50L, 1L)
  y <- 1L * (random_matrix(50L, 1L, seed = 2L) > 0)
  likelihood <- function(y, eta) sum(dbinom(y, 1, plogis(eta), log = TRUE))
  objects <- list(vclMatrix(y), vclMatrix(eta))
  expect_close(fused(do.call(likelihood, objects)), likelihood(y, eta))
  plain <- usage_of(fused(sum(objects[[1L]] * objects[[2L]])))
  used <- usage_of(fused(do.call(likelihood, objects)))
  expect_identical(used$launches, plain$launches)
})
