tested_levels <- c(1e-4, 1e-3, 1:99 / 100, 1 - 1e-3, 1 - 1e-4)

# Draws with each list of parameters, and tests the numbers against base R's distribution function.
expect_law <- function(law, type, ...) {
  withr::local_seed(17)
  for (parameters in list(...)) {
    of_law <- function(prefix, x) do.call(paste0(prefix, law), c(list(x), parameters))
    x <- do.call(paste0("r", law, "Gpu"), c(list(2e5), parameters, type = type))[]
    ends <- suppressWarnings(of_law("q", tested_levels))
    # A class cannot end among numbers that the type does not tell apart.
    range <- if (type == "float") 1e30 else 1e290
    ends <- ends[abs(ends) < range & (abs(ends) > 1 / range | law %in% c("pois", "binom"))]
    if (law == "beta") ends <- ends[ends < 1 - 100 * tolerance_for(type)]
    fit <- goodness_of_fit(x, function(q) of_law("p", q), ends)
    expect(fit > 1e-4, sprintf("%s(%s) fits with p = %g.", law, toString(parameters), fit))
  }
}

for (type in real_types) {
  huge <- if (type == "float") 1e6 else 1e15

  test_that(paste("gamma numbers follow their law in", type), {
    skip_without_device(type)
    expect_law(
      "gamma", type, 1e-3, 0.3, 0.999, 1, 1.001, list(2.5, rate = 7), 120, 5000, huge,
      list(0.01, scale = 1e20)
    )
  })

  test_that(paste("Poisson numbers follow their law in", type), {
    skip_without_device(type)
    expect_law("pois", type, 1e-3, 0.7, 9.999, 10, 14.05, 31.5, 1100, huge)
  })

  test_that(paste("binomial numbers follow their law in", type), {
    skip_without_device(type)
    expect_law(
      "binom", type, list(1, 0.3), list(19, 0.5), list(20, 0.5), list(21, 0.501), list(100, 0.099),
      list(100, 0.1), list(100, 0.97), list(1000, 0.75), list(huge, 3 / huge),
      list(huge, 30 / huge), list(huge, 0.25)
    )
  })

  test_that(paste("beta and t numbers follow their laws in", type), {
    skip_without_device(type)
    expect_law(
      "beta", type, list(2e-3, 1e-3), list(0.5, 0.5), list(0.1, 40), list(1, 1), list(3, 0.9),
      list(2, 3), list(huge / 10, huge)
    )
    expect_law("t", type, 0.05, 1, 1.99, 2, 7.5, huge, Inf)
  })
}

test_that("chi-squared and non-central numbers follow their laws", {
  skip_without_device()
  expect_law("chisq", "double", 0.01, 2, 33.3)
  expect_law("chisq", "double", list(0, ncp = 3), list(0.5, ncp = 0), list(4, ncp = 50))
  expect_law("beta", "double", list(0.5, 2, ncp = 1), list(3, 4, ncp = 30))
  expect_law("t", "double", list(6, ncp = -1.5))
})

test_that("parameters at the ends of the range of doubles give numbers", {
  skip_without_device()
  withr::local_seed(1)
  expect_close(rgammaGpu(100, 1e308)[], rep(1e308, 100))
  expect_close(rpoisGpu(100, 1e308, type = "double")[], rep(1e308, 100))
  expect_close(rbinomGpu(100, 1e308, 0.25, type = "double")[], rep(2.5e307, 100))
  expect_close(rbetaGpu(100, 1e308, 1e308)[], rep(0.5, 100))
  expect_identical(rgammaGpu(100, 1e-310)[], numeric(100))
  expect_identical(rpoisGpu(100, 1e-310)[], integer(100))
  expect_setequal(rtGpu(100, 1e-310)[], c(-Inf, Inf))
  coins <- rbetaGpu(1e4, 1e-300, 3e-300)[]
  expect_setequal(coins, 0:1)
  expect_gt(stats::binom.test(sum(coins), 1e4, 0.25)$p.value, 1e-3)
})

test_that("huge counts have random last digits", {
  skip_without_device()
  withr::local_seed(1)
  counts <- c(rpoisGpu(1e4, 4e15, type = "double")[], rbinomGpu(1e4, 9e15, 0.5, type = "double")[])
  expect_gt(stats::chisq.test(tabulate(counts %% 16 + 1))$p.value, 1e-3)
})

test_that("limits and invalid parameters give what base R gives", {
  skip_without_device()
  expect_edges_like(stats::rgamma, rgammaGpu, c("shape", "scale"))
  expect_edges_like(stats::rgamma, rgammaGpu, c("shape", "rate"))
  expect_edges_like(stats::rbeta, rbetaGpu, c("shape1", "shape2"))
  expect_edges_like(stats::rbeta, rbetaGpu, c("shape1", "shape2", "ncp"))
  expect_edges_like(stats::rchisq, rchisqGpu, "df")
  expect_edges_like(stats::rchisq, rchisqGpu, c("df", "ncp"))
  expect_edges_like(stats::rt, rtGpu, "df")
  expect_edges_like(stats::rt, rtGpu, c("df", "ncp"))
  expect_edges_like(stats::rpois, rpoisGpu, "lambda")
  expect_edges_like(stats::rbinom, rbinomGpu, c("size", "prob"), type = "double")
  expect_warning(expect_identical(rpoisGpu(2, numeric())[], rep(NA_integer_, 2)), "NAs produced")
  expect_warning(expect_identical(rpoisGpu(1, 3e9)[], NA_integer_), "integer range")
  expect_warning(rgammaGpu(1, 1, rate = 2, scale = 0.5), "not both")
})

test_that("an element depends only on its position and its own parameters", {
  skip_without_device()
  means <- c(0.5, 9, 12, 3000, 40)
  n <- 70001
  streams <- new_streams(2)
  mixed <- rpoisGpu(n, means, streams)[]
  for (k in seq_along(means)) {
    own <- seq(k, n, by = 5)
    expect_same(rpoisGpu(n, means[[k]], new_streams(1))[own], mixed[own])
  }
  pieces <- new_streams(2)
  parts <- lapply(c(5, 1000, n - 1005), function(count) rpoisGpu(count, means, pieces)[])
  expect_same(unlist(parts), mixed)
  expect_same(pieces[], streams[])
  expect_same(streams[, 7:12], new_streams(2)[, 7:12])
  expect_same(streams[2, ], new_streams(2)[2, ])
  expect_same(rpoisGpu(c(7, 9), means, new_streams(1))[], matrix(mixed[1:63], 7))
})

test_that("substreams are those of clRNG, and a small count inverts its first two draws", {
  skip_without_device()
  streams <- new_streams(1, "custom")
  state <- streams[1, 1:6]
  count <- rpoisGpu(1, 8, streams)[]
  z <- step_states(rbind(state), 2)$z
  expect_equal(count, stats::qpois((z[[1L]] - 1 + z[[2L]] / (2^31 - 1)) / (2^31 - 1), 8))
  jumped <- c(
    sum(c(1516919229, 758510237, 499121365) * state[1:3]) %% (2^31 - 1),
    sum(c(1228857673, 1496414766, 954677935) * state[4:6]) %% (2^31 - 21069)
  )
  expect_equal(streams[1, c(1, 4)], jumped, tolerance = 0)
})

test_that("neighbouring substreams are independent", {
  skip_without_device()
  u <- stats::pgamma(rgammaGpu(2e5, 3, streams = new_streams(1))[], 3)
  classes <- ceiling(12 * u)
  for (lag in c(1, 2, 3, 128, 1000)) {
    pairs <- table(utils::head(classes, -lag), utils::tail(classes, -lag))
    expect_gt(stats::chisq.test(pairs)$p.value, 1e-3)
  }
})

test_that("set.seed() and saved streams repeat a call", {
  skip_without_device()
  twice <- function(seed) withr::with_seed(seed, replicate(2, rgammaGpu(50, 2)[]))
  expect_same(twice(1), twice(1))
  expect_identical(anyDuplicated(c(twice(1), twice(2))), 0L)
  streams <- new_streams()
  saved <- serialize(streams, NULL)
  expect_same(rtGpu(9, 3, streams = streams)[], rtGpu(9, 3, streams = unserialize(saved))[])
})

test_that("parameters may be of either family, of any type, and views", {
  skip_without_device()
  sizes <- matrix(1:60, 10)
  draw <- function(size, type = "integer") rbinomGpu(c(8, 7), size, 0.5, new_streams(), type)[]
  for (make in matrix_families) {
    for (type in c("integer", real_types)) {
      made <- make(sizes, type = type)
      expect_same(draw(made), draw(sizes))
      expect_same(draw(block(made, 2, 4, 2, 5)), draw(sizes[2:4, 2:5]))
    }
  }
  expect_same(draw(vclMatrix(sizes + 0), "float"), draw(sizes, "float"))
  expect_same(draw(vclVector(TRUE)), draw(1))
  shapes <- runifGpu(1e5)
  used <- usage_of(rgammaGpu(1e5, shapes, rate = shapes))
  expect_lt(used$downloaded + used$uploaded, 1e4)
})

test_that("results have the class that `n` and `type` ask for", {
  skip_without_device()
  expect_s4_class(rgammaGpu(3, 1), "dvclVector")
  expect_s4_class(rgammaGpu(c(3, 1), 1, type = "float"), "fvclMatrix")
  expect_s4_class(rpoisGpu(3, 1), "ivclVector")
  streams <- new_streams()
  expect_silent(empty <- rbinomGpu(c(0, 2), -1, 2, streams))
  expect_identical(empty[], matrix(0L, 0, 2))
  expect_same(streams[], new_streams()[])
})

test_that("bad arguments are named, and leave the streams and R's generator as they were", {
  skip_without_device()
  withr::local_seed(1)
  seed <- .Random.seed
  s <- new_streams()
  expect_refusal(rpoisGpu(-1, 1), "n")
  expect_refusal(rpoisGpu(3), "lambda")
  for (shape in list("2", NULL, list(1), 1i, factor(1), vclMatrix(1i, 1, 1))) {
    expect_refusal(rgammaGpu(3, shape), "shape", "type")
  }
  expect_refusal(rgammaGpu(3, 2, s), "rate")
  expect_refusal(rtGpu(3, 2, s), "ncp")
  expect_refusal(rgammaGpu(3, 2, type = "integer"), "type", "type")
  expect_refusal(rpoisGpu(3, 2, s[]), "streams", "type")
  expect_error(rgammaGpu(3, 2, rate = 2, scale = 2), class = "clstats_error_argument")
  expect_error(rpoisGpu(2^50, 1, s), class = "clstats_error_memory")
  local_memory_limit(1e5)
  expect_error(rgammaGpu(1e4, rep(2, 1e4), streams = s), class = "clstats_error_memory")
  expect_same(s[], new_streams()[])
  expect_identical(.Random.seed, seed)
})
