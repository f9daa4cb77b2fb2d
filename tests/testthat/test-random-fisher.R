test_that("tests, statistics and the states afterwards are those of clrng", {
  skip_without_device()
  calls <- clrng_output("fisher_calls")
  for (call in split(calls, seq_len(nrow(calls)))) {
    if (call$call == 1L) streams <- new_streams(call$n_streams, call$seed)
    grid <- c(call$Nglobal1, call$Nglobal2)
    got <- fisher.sim(vclMatrix(clrng_table(call$table)), call$N, streams, grid, "double", TRUE)
    expect_identical(c(got$simNum, got$counts), as.double(c(call$simNum, call$counts)))
    expect_close(c(got$threshold, got$p.value), c(call$threshold, call$p.value))
    expect_length(got$sim, call$simNum)
    first <- rows_for(clrng_output("fisher_statistics"), call)
    expect_close(got$sim[first$index], first$statistic, info = call$case)
    expect_identical(got$streams, streams)
    expect_clrng_states(streams, call)
  }
})

# Within 4.5 standard errors, which chance exceeds once in 150,000 times.
expect_p_value <- function(result, exact) {
  error <- sqrt(exact * (1 - exact) / result$simNum)
  expect_lte(abs(result$p.value - exact), 4.5 * error + 1 / result$simNum)
}

test_that("p-values agree with the exact ones of fisher.test()", {
  skip_without_device()
  withr::local_seed(3)
  tables <- list(
    clrng_table("tea"), clrng_table("job"), clrng_table("sparse"), matrix(c(12, 5, 6, 11), 2),
    table(mtcars$carb, mtcars$am), table(mtcars$am, mtcars$carb)
  )
  for (x in tables) {
    exact <- stats::fisher.test(x)$p.value
    expect_p_value(fisher.sim(x, 4e4), exact)
    expect_p_value(fisher.sim(x, 4e4, new_streams(15), c(3, 5)), exact)
  }
})

test_that("large counts neither overflow nor stall", {
  skip_without_device()
  withr::local_seed(4)
  x <- matrix(c(50100, 49900, 49900, 50100), 2)
  expect_p_value(fisher.sim(x, 2e4), stats::fisher.test(x)$p.value)
  # The margins are equal, so the two tails are too.
  huge <- 5e8 + matrix(c(1e4, -1e4, -1e4, 1e4), 2)
  expect_p_value(fisher.sim(huge, 2000), 2 * stats::phyper(5e8 - 1e4, 1e9, 1e9, 1e9))
})

test_that("tables that tie count, however many cells they have", {
  skip_without_device()
  withr::local_seed(5)
  expect_identical(fisher.sim(matrix(0, 2, 3), 10)$p.value, 1)
  expect_identical(fisher.sim(diag(30), 50)$p.value, 1)
  # Every table has one count in each column. Its 2,999 free cells take more than one launch.
  counts <- rep_len(c(2, 3, 7, 11, 5), 3000)
  wide <- fisher.sim(rbind(counts, 0), 20, returnStatistics = TRUE)
  expect_identical(wide$p.value, 1)
  expect_close(wide$sim[], rep(-sum(lfactorial(counts)), 20))
})

test_that("a stream's tables do not depend on where launches end", {
  skip_without_device()
  x <- clrng_table("job")
  simulate <- function(n, streams) fisher.sim(x, n, streams, c(1, 3), "double", TRUE)$sim[]
  streams <- new_streams(3)
  expect_same(simulate(2100, new_streams(3)), as.vector(replicate(7, simulate(300, streams))))
})

test_that("without streams, a replicate depends only on the seed and its number", {
  skip_without_device()
  x <- clrng_table("job")
  simulate <- function(n, ...) withr::with_seed(6, fisher.sim(x, n, returnStatistics = TRUE, ...))
  whole <- simulate(5001)
  expect_identical(whole$simNum, 5001)
  expect_identical(whole$counts, as.double(sum(whole$sim[] <= whole$threshold)))
  expect_same(simulate(77, Nglobal = c(2, 2))$sim[], whole$sim[1:77])
  given <- fisher.sim(x, 4096, new_streams(4096), c(64, 64), returnStatistics = TRUE)$sim[]

  streams <- new_streams(4096)
  local_memory_limit(3e5)
  expect_same(simulate(5001)$sim[], whole$sim[])
  gc()
  expect_same(fisher.sim(x, 4096, streams, c(64, 64), returnStatistics = TRUE)$sim[], given)
})

test_that("replicates start 2^72 draws apart", {
  skip_without_device()
  times <- function(x, y, m) ((x * (y %/% 65536)) %% m * 65536 + x * (y %% 65536)) %% m
  product <- function(a, b, m) {
    Reduce(`+`, lapply(1:3, function(k) outer(a[, k], b[k, ], times, m))) %% m
  }
  substreams <- function(step, seed, m) {
    jump <- rbind(step, c(1, 0, 0), c(0, 1, 0))
    for (k in 1:72) jump <- product(jump, jump, m)
    t(sapply(Reduce(function(s, k) product(jump, s, m), 1:39, cbind(seed), accumulate = TRUE), c))
  }
  seed <- withr::with_seed(7, seeded_states(1))
  states <- cbind(
    substreams(c(0, 2^22, 129), seed[1:3], 2^31 - 1),
    substreams(c(2^15, 0, 32769), seed[4:6], 2^31 - 21069)
  )
  simulate <- function(...) fisher.sim(clrng_table("job"), 40, ..., returnStatistics = TRUE)$sim[]
  streams <- vclMatrix(cbind(states, states), type = "integer")
  expect_same(withr::with_seed(7, simulate()), simulate(streams, c(40, 1)))
})

test_that("float rounds the statistics, and nothing else", {
  skip_without_device()
  x <- matrix(c(12, 5, 6, 11), 2)
  single <- fisher.sim(x, 1000, new_streams(), type = "float", returnStatistics = TRUE)
  double <- fisher.sim(x, 1000, new_streams(), type = "double", returnStatistics = TRUE)
  expect_identical(single$counts, double$counts)
  expect_s4_class(single$sim, "fvclVector")
  expect_close(single$sim[], double$sim[], "float")
})

test_that("every kind of table gives the same test, which prints like fisher.test()", {
  skip_without_device()
  x <- table(mtcars$cyl, mtcars$gear)
  plain <- matrix(x, 3)
  test <- function(x) withr::with_seed(8, fisher.sim(x, 2000))
  for (other in list(plain, data.frame(plain), vclMatrix(plain, type = "float"), gpuMatrix(x))) {
    expect_identical(test(other), test(x))
  }
  expect_warning(rounded <- test(plain + 0.2), "rounded", class = "clstats_warning")
  expect_identical(rounded, test(x))
  expect_named(test(x), c(
    "data.name", "p.value", "method", "threshold", "streams", "simNum", "counts", "alternative"
  ))
  theirs <- stats::fisher.test(x, simulate.p.value = TRUE)
  theirs$p.value <- test(x)$p.value
  expect_identical(utils::capture.output(test(x)), utils::capture.output(theirs))
})

test_that("a long test shows progress, and stopping it leaves the streams as they were", {
  skip_without_signals()
  skip_without_device()
  streams <- new_streams()
  withr::local_options(cli.progress_show_after = 0, cli.dynamic = FALSE)
  shown <- NULL
  interrupt_once <- function(message) {
    if (is.null(shown)) tools::pskill(Sys.getpid(), tools::SIGINT)
    shown <<- c(shown, conditionMessage(message))
    invokeRestart("muffleMessage")
  }
  used <- usage_of(outcome <- tryCatch(
    withCallingHandlers(fisher.sim(matrix(90, 12, 12), 1e9, streams), message = interrupt_once),
    interrupt = function(condition) "interrupted"
  ))
  expect_identical(outcome, "interrupted")
  expect_match(shown[[1L]], "clstats.*%")
  expect_lt(used$longest_launch, 2)
  expect_same(streams[], new_streams()[])
})

test_that("bad tables and arguments are named, and leave the streams as they were", {
  skip_without_device()
  s <- new_streams()
  x <- clrng_table("tea")
  for (bad in list(1:4, matrix(1:3, 1), matrix(1:3, 3), HairEyeColor, vclVector(1:4))) {
    expect_refusal(fisher.sim(bad, 10, s), "x", "shape")
  }
  for (count in c(-1, NA, NaN, Inf, 2^31)) {
    expect_refusal(fisher.sim(replace(x, 1, count), 10, s), "x")
  }
  expect_refusal(fisher.sim(matrix("1", 2, 2), 10, s), "x", "type")
  expect_refusal(fisher.sim(N = 10), "x")
  expect_error(fisher.sim(gl(2, 2), gl(2, 1, 4)), "table\\(", class = "clstats_error_type")
  expect_error(fisher.sim(as.data.frame(as.table(x)), 10), "xtabs", class = "clstats_error_type")
  expect_warning(fisher.sim(addmargins(as.table(x)), 10), "margins", class = "clstats_warning")
  for (n in list(0, -1, 2.5, NA, Inf, 1:2, "9")) expect_refusal(fisher.sim(x, n, s), "N")
  expect_refusal(fisher.sim(x, streams = s), "N")
  expect_refusal(fisher.sim(x, 10, s, c(16, 9)), "streams", "shape")
  expect_refusal(fisher.sim(x, 10, vclMatrix(0L, 128, 12)), "streams")
  expect_refusal(fisher.sim(x, 10, s, type = "integer"), "type", "type")
  expect_refusal(fisher.sim(x, 10, s, returnStatistics = NA), "returnStatistics")
  expect_same(s[], new_streams()[])
})

test_that("a device without double precision says why it cannot test", {
  skip_without_device("float")
  said <- in_fresh_r(function() {
    why <- function(code) tryCatch(code, clstats_error_type = conditionMessage)
    c(why(fisher.sim(diag(2), 10, type = "float")), why(logfactSum(diag(2))))
  }, env = c(CLSTATS_HIDE_FP64 = "1"))
  expect_match(said, "needs double precision.*or use")
})

test_that("logfactSum() gives clrng's sums", {
  skip_without_device()
  sums <- clrng_output("logfactsum")
  got <- vapply(sums$table, function(name) logfactSum(clrng_table(name), c(2, 2)), 0)
  expect_close(got, sums$logfactSum)
  expect_identical(logfactSum(diag(2)), 0)
  expect_warning(got <- logfactSum(matrix(c(2.6, 1, 1, 3e9), 2)), class = "clstats_warning")
  expect_close(got, sum(lfactorial(c(3, 3e9))))
  expect_refusal(logfactSum(-diag(2)), "x")
  expect_refusal(logfactSum(1:4), "x", "shape")
})

# The top left cell of a 2 by 2 table, by the textbook search, for each uniform.
searched <- function(u, a, d, e) {
  mode <- trunc(a * (d / e) + 0.5)
  values <- mode + c(0, rbind(1:3000, -(1:3000)))
  values[findInterval(u, cumsum(stats::dhyper(values, d, e - d, a)), left.open = TRUE) + 1L]
}

test_that("a cell is the one that the hypergeometric probabilities select", {
  skip_without_device()
  # In the first, a * (d / e) falls just short of 7.5. The last needs hundreds of moves.
  for (margins in list(c(11, 15, 22), c(3, 500, 1000), c(990, 7, 1000), c(4e4, 3e4, 1e5))) {
    a <- margins[[1L]]
    d <- margins[[2L]]
    e <- margins[[3L]]
    cells <- function(v) cbind(v, d - v, a - v, e - a - d + v)
    streams <- new_streams(2000)
    wanted <- searched(step_states(streams[], 1)$z * 2^-31, a, d, e)
    got <- fisher.sim(matrix(cells(wanted[[1L]]), 2), 2000, streams, c(2000, 1), "double", TRUE)
    expect_close(got$sim[], -rowSums(lfactorial(cells(wanted))), info = toString(margins))
  }
})

test_that("the largest uniform ends its search, however wide the range", {
  skip_without_device()
  for (count in 5e8 + 0:9) {
    streams <- vclMatrix(c(5L, 0L, 0L, 0L, 9L, 0L), 1, 12)
    used <- usage_of(got <- fisher.sim(matrix(count, 2, 2), 1, streams, c(1, 1), "double", TRUE))
    expect_lt(got$threshold - got$sim[], 40)
    expect_lt(used$longest_launch, 2)
  }
})
