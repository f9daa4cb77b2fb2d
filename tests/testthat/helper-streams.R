# The oracles for random streams: clrng's recorded output, and MRG31k3p's recurrence in R.

clrng_output <- function(name) {
  utils::read.csv(testthat::test_path("fixtures", "streams", paste0(name, ".csv")))
}

clrng_table <- function(name) {
  cells <- clrng_output("tables")
  cells <- cells[cells$table == name, ]
  counts <- matrix(0L, max(cells$row), max(cells$col))
  counts[cbind(cells$row, cells$col)] <- cells$count
  counts
}

# The rows of `data` that belong to a call, itself a row of draw_calls or fisher_calls.
rows_for <- function(data, call) data[data$case == call$case & data$call == call$call, ]

new_streams <- function(n = 128, seed = "default") {
  setBaseCreator(switch(seed, default = rep(12345, 6), custom = 111 * 1:6))
  createStreamsGpu(n)
}

expect_clrng_states <- function(streams, call) {
  after <- rows_for(clrng_output("states_after"), call)
  expect_same(streams[after$stream, 1:6], unname(as.matrix(after[-(1:3)])), info = call$case)
}

# The next `count` outputs of each row of `states` by the plain recurrence, which is exact in
# doubles, and the states afterwards.
step_states <- function(states, count) {
  s <- matrix(as.double(states[, 1:6]), ncol = 6L)
  z <- matrix(0, nrow(s), count)
  m1 <- 2^31 - 1
  for (t in seq_len(count)) {
    a <- (2^22 * s[, 2L]) %% m1
    a <- (a + 129 * s[, 3L]) %% m1
    b <- (2^15 * s[, 4L] + 32769 * s[, 6L]) %% (2^31 - 21069)
    s <- cbind(a, s[, 1L], s[, 2L], b, s[, 4L], s[, 5L], deparse.level = 0L)
    z[, t] <- a - b + m1 * (a <= b)
  }
  list(z = z, states = matrix(as.integer(s), ncol = 6L))
}

# The outputs that the cells of a matrix take from a grid of streams.
reference_draws <- function(states, shape, grid) {
  repeats <- ceiling(shape / grid)
  walk <- step_states(states[seq_len(prod(grid)), , drop = FALSE], prod(repeats))
  r <- rep(seq_len(shape[[1L]]) - 1, shape[[2L]])
  c <- rep(seq_len(shape[[2L]]) - 1, each = shape[[1L]])
  stream <- r %% grid[[1L]] * grid[[2L]] + c %% grid[[2L]]
  draw <- r %/% grid[[1L]] * repeats[[2L]] + c %/% grid[[2L]]
  list(z = matrix(walk$z[cbind(stream, draw) + 1], shape[[1L]]), states = walk$states)
}

# On a grid of limits and invalid values of the `parameters`, `own` gives NA, NaN and constants
# where `base` does, and one warning.
expect_edges_like <- function(base, own, parameters, ...) {
  edges <- c(NA, NaN, -Inf, -1, 0, 0.5, 1, 2, Inf)
  grid <- expand.grid(stats::setNames(rep(list(edges), length(parameters)), parameters))
  outcomes <- function(draw, ...) {
    values <- matrix(do.call(draw, c(200 * nrow(grid), grid, ...))[], nrow(grid))
    apply(values, 1L, function(row) if (length(unique(row)) == 1L) format(row[[1L]]) else "random")
  }
  withr::local_seed(1)
  wanted <- suppressWarnings(outcomes(base))
  warnings <- testthat::capture_warnings(got <- outcomes(own, ...))
  testthat::expect_identical(warnings, "NAs produced")
  cases <- do.call(paste, grid)
  testthat::expect_identical(paste(cases, got)[got != wanted], paste(cases, wanted)[got != wanted])
}

# The p-value of a chi-squared test that `x` follows the distribution function `p`, in classes with
# these `ends`. One that expects fewer than 10 values joins the next.
goodness_of_fit <- function(x, p, ends) {
  ends <- sort(unique(ends[is.finite(ends)]))
  below <- p(ends)
  least <- 10 / length(x)
  wide <- diff(c(0, below)) > least & 1 - below > least
  counts <- tabulate(findInterval(x, ends[wide], left.open = TRUE) + 1L, sum(wide) + 1L)
  stats::chisq.test(counts, p = diff(c(0, below[wide], 1)))$p.value
}

# The error names `argument`.
expect_refusal <- function(code, argument, kind = "argument") {
  error <- testthat::expect_error(code, class = paste0("clstats_error_", kind))
  testthat::expect_match(conditionMessage(error), paste0("`", argument), fixed = TRUE)
}
