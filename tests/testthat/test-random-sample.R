expect_fit <- function(counts, p = rep(1, length(counts))) {
  expect_gt(stats::chisq.test(c(counts), p = p / sum(p))$p.value, 1e-3)
}

test_that("positions with replacement are uniform in their first and last digits", {
  skip_without_device()
  withr::local_seed(1)
  expect_fit(tabulate(sampleGpu(7, 1e5, TRUE)[], 7))
  # Scaling or folding 31 bits would favour some values of these by a half.
  for (n in c(0.4 * 2^32, 2^31 - 1, 2^31, 3 * 2^50)) {
    drawn <- sampleGpu(n, 1e5, TRUE)[]
    expect_type(drawn, if (n < 2^31) "integer" else "double")
    expect_fit(tabulate(ceiling(drawn / n * 20), 20))
    expect_fit(tabulate(drawn %% 20 + 1, 20))
  }
})

test_that("a position is the remainder of its substream's first two draws", {
  skip_without_device("integer")
  streams <- new_streams(1)
  z <- step_states(streams[], 2)$z - 1
  wanted <- (z[[1L]] * ((2^31 - 1) %% 1000) + z[[2L]]) %% 1000 + 1
  expect_equal(sampleGpu(1000, 1, TRUE, streams = streams)[], wanted, tolerance = 0)
})

test_that("samples without replacement are distinct, on both sides of the change of method", {
  skip_without_device()
  withr::local_seed(1)
  for (n in c(1, 2, 33, 5000, 70001)) {
    expect_identical(sort(sampleGpu(n)[]), seq_len(n))
    for (size in n %/% 2 + 0:1) {
      drawn <- sampleGpu(n, size)[]
      expect_identical(intersect(drawn, seq_len(n)), drawn)
      expect_length(drawn, size)
      if (n > 1000) expect_fit(tabulate(ceiling(5 * utils::head(drawn, 300) / n), 5))
    }
  }
  drawn <- sampleGpu(2^52, 1000)[]
  expect_identical(anyDuplicated(drawn), 0L)
  expect_fit(tabulate(ceiling(drawn / 2^49), 8))
})

test_that("a small sample is one with replacement, less its repeats", {
  skip_without_device("integer")
  repeating <- sampleGpu(4000, 2000, TRUE, streams = new_streams(1))[]
  expect_identical(sampleGpu(4000, 1000, streams = new_streams(1))[], unique(repeating)[1:1000])
})

test_that("every order is equally likely", {
  skip_without_device("integer")
  withr::local_seed(1)
  # The orders within the triples of a random permutation are independent.
  triples <- matrix(sampleGpu(3e4)[], 3)
  expect_fit(table(apply(triples, 2L, function(triple) toString(order(triple)))))
})

test_that("equal keys are put in random order", {
  skip_without_device("integer")
  n <- 1e6
  keys <- sampleGpu(2^31 - 1, n, TRUE, streams = new_streams(1))[]
  drawn <- sampleGpu(n, streams = new_streams(1))[]
  expect_false(is.unsorted(keys[drawn]))
  tied <- which(diff(keys[drawn]) == 0)
  expect_gt(length(tied), 150)
  expect_fit(tabulate(1 + (drawn[tied] < drawn[tied + 1]), 2))
})

test_that("weights with replacement give their probabilities", {
  skip_without_device()
  withr::local_seed(1)
  for (n in c(3, 256, 257, 1000)) {
    weights <- stats::runif(n, 1, 5) * (seq_len(n) %% 3 != 1)
    for (prob in list(weights, vclVector(weights * 1e307), gpuVector(weights * 1e-310))) {
      counts <- tabulate(sampleGpu(n, 1e5, TRUE, prob)[], n)
      expect_identical(sum(counts[weights == 0]), 0L)
      expect_fit(counts[weights > 0], weights[weights > 0])
    }
  }
  expect_identical(sampleGpu(1, 2, TRUE, 0.3)[], c(1L, 1L))
  expect_setequal(sampleGpu(4, 99, TRUE, vclVector(c(TRUE, FALSE, TRUE, FALSE)))[], c(1L, 3L))
  expect_setequal(sampleGpu(2, 99, TRUE, rep(.Machine$integer.max, 2))[], 1:2)
})

test_that("weights without replacement give the orders of successive draws", {
  skip_without_device()
  withr::local_seed(1)
  w <- c(1, 2, 5)
  # The order among any three is that of a sample from them alone.
  places <- matrix(order(sampleGpu(3e4, prob = rep(w, 1e4))[]), 3)
  pairs <- table(apply(places, 2L, which.min), apply(places, 2L, function(at) order(at)[[2L]]))
  expected <- outer(w / (8 - w), w)
  expect_fit(pairs[row(pairs) != col(pairs)], expected[row(pairs) != col(pairs)])
  expect_identical(sampleGpu(4, 3, prob = c(1e-200, 0, 1e100, 1))[], c(3L, 4L, 1L))
})

test_that("elements are chosen with their type and names, and stay on the device", {
  skip_without_device()
  positions <- sampleGpu(6, 9, TRUE, streams = new_streams(1))[]
  choose <- function(x) sampleGpu(x, 9, TRUE, streams = new_streams(1))
  for (x in list(stats::setNames(1:6 / 2, letters[1:6]), c(1:5, NA), matrix(1:6 > 2, 3))) {
    makers <- c(identity, if (is.matrix(x)) matrix_families else vector_families)
    for (make in makers) {
      expect_s4_class(choose(make(x)), "vclVector")
      expect_same(choose(make(x))[], x[positions])
    }
  }
  expect_identical(typeof(choose(vclVector(1:6, type = "float"))), "float")
  x <- runifGpu(1e5)
  used <- usage_of(list(sampleGpu(x), sampleGpu(x, 1e4), sampleGpu(x, replace = TRUE, prob = x)))
  expect_lt(used$downloaded, 1e4)
})

test_that("one number stands for its positions, and sizes are as in base R", {
  skip_without_device()
  expect_setequal(sampleGpu(3.7)[], 1:3)
  expect_setequal(sampleGpu(vclVector(3L))[], 1:3)
  for (x in list(0.5, -2, TRUE, Inf, NA_real_, integer())) expect_same(sampleGpu(x)[], x)
  expect_length(sampleGpu(5, 2.9), 2L)
  expect_identical(sampleGpu(5, 0, prob = 1:5)[], integer())
})

test_that("set.seed() and streams repeat a sample, and streams move on", {
  skip_without_device()
  for (arguments in list(list(), list(9), list(9, TRUE), list(9, prob = 1:50))) {
    draw <- function(...) do.call(sampleGpu, c(list(50), arguments, list(...)))[]
    expect_identical(withr::with_seed(1, draw()), withr::with_seed(1, draw()))
    streams <- new_streams()
    expect_identical(draw(streams = streams), draw(streams = new_streams()))
    expect_false(identical(draw(streams = streams), draw(streams = new_streams())))
  }
})

test_that("what base R refuses is refused, and leaves the streams as they were", {
  skip_without_device()
  s <- new_streams()
  refused <- list(
    list(3, 4), list(3, -1), list(3, NA), list(3, 1:2), list(3, 1, NA), list(integer(), 1, TRUE),
    list(2^53, 1), list(3, prob = 1:2), list(2, prob = c(1, NA)), list(2, prob = c(1, Inf)),
    list(2, prob = c(2, -1)), list(2, 1, TRUE, c(0, 0)), list(3, 2, prob = c(0, 1, 0))
  )
  for (arguments in refused) {
    expect_error(do.call(sample, arguments))
    for (make in list(identity, vclVector)) {
      if (!is.null(arguments$prob)) arguments$prob <- make(arguments$prob)
      expect_error(do.call(sampleGpu, c(arguments, streams = s)), class = "clstats_error_argument")
    }
  }
  for (x in list(letters, factor(1:2), list(1, 2), cars, 1i)) {
    expect_refusal(sampleGpu(x), "x", "type")
  }
  for (arguments in list(list(2^40), list(2^52, 2^40), list(2, 2^50, TRUE))) {
    expect_error(do.call(sampleGpu, c(arguments, streams = s)), class = "clstats_error_memory")
  }
  local_memory_limit(1e6)
  expect_error(sampleGpu(1e5, streams = s), class = "clstats_error_memory")
  expect_same(s[], new_streams()[])
})
