test_that("streams are those of clrng", {
  expected <- clrng_output("created_streams")
  for (seed in c("default", "custom")) {
    setBaseCreator(if (seed == "default") rep(12345, 6) else 111 * 1:6)
    rows <- expected[expected$seed == seed, ]
    wanted <- as.matrix(rows[-(1:2)])
    rownames(wanted) <- NULL
    expect_same(createStreamsCpu(1024)[rows$stream, ], wanted)
  }
})

test_that("both kinds of streams come from one creator, which set.seed() does not touch", {
  skip_without_device("float")
  setBaseCreator()
  all <- unname(createStreamsCpu(8))
  setBaseCreator()
  withr::local_seed(1)
  first <- createStreamsGpu(5)
  expect_s4_class(first, "ivclMatrix")
  expect_same(rbind(first[], unname(createStreamsCpu(3))), all)
})

test_that("the default number of streams follows the option", {
  expect_identical(nrow(createStreamsCpu()), 128L)
  withr::local_options(clrng.Nglobal = c(3, 2))
  expect_identical(nrow(createStreamsCpu()), 6L)
})

test_that("a seed is recycled, cut and truncated", {
  for (initial in list(12345, 1:2, 1:5)) {
    expect_warning(setBaseCreator(initial), "`initial`.*seed = ", class = "clstats_warning")
    expect_identical(createStreamsCpu(1)[1:6], rep_len(as.integer(initial), 6L))
  }
  expect_identical(expect_silent(expect_invisible(setBaseCreator(c(1:7 + 0.9, NA)))), 1:6)
  largest <- rep(c(2147483646L, 2147462578L), each = 3)
  expect_identical(setBaseCreator(largest), largest)
})

test_that("`seed` gives the documented state, however the number is stored or printed", {
  withr::local_options(scipen = -5, OutDec = ",")
  # From Python's hashlib.
  one <- c(112358830L, 2095160894L, 1325358144L, 1206228463L, 797275257L, 1391526352L)
  large <- c(440127447L, 1639298674L, 237739836L, 825110758L, 233494880L, 1945051431L)
  for (seed in list(1, 1L, c(k = 1))) {
    expect_identical(expect_silent(setBaseCreator(seed = seed)), one)
  }
  expect_identical(createStreamsCpu(1)[1:6], one)
  expect_identical(setBaseCreator(seed = -2^70), large)
  expect_identical(setBaseCreator(seed = -0), setBaseCreator(seed = 0))
})

test_that("seeds that are neighbours, proportional or evenly spaced give unrelated numbers", {
  skip_without_device("float")
  seeds <- c(-50:200, 2^(8:53), 2^53 - 1:10, 1e4 * 1:20, 2^32 + 1:10, 1e300)
  first <- vapply(seeds, function(seed) setBaseCreator(seed = seed), integer(6L))
  expect_identical(anyDuplicated(c(first)), 0L)
  count <- length(seeds)
  n <- 2000
  u <- runifGpu(c(n, count), vclMatrix(t(rbind(first, first))), c(1, count), "integer")[] / 2^31
  # Of 57,000 correlations between independent columns, one passes this once in 9,000 tries.
  r <- stats::cor(u)
  expect_lt(max(abs(r[lower.tri(r)])), 6 / sqrt(n))
  # A linear map from seeds to states would leave each of these near a whole number.
  k <- match(1:100, seeds)
  for (relation in list(u[, k + 1L] - 2 * u[, k] + u[, k - 1L], u[, k + 1:100] - 2 * u[, k])) {
    expect_lt(max(Mod(colMeans(exp(2i * pi * relation)))), 4 / sqrt(n))
  }
  expect_gt(stats::ks.test(u[1L, ], "punif")$p.value, 0.001)
})

test_that("a fork warns of the creator that it inherits, until it sets its own", {
  skip_without_fork()
  setBaseCreator(seed = 1)
  said <- function() tryCatch(nrow(createStreamsCpu(1)), clstats_warning = conditionMessage)
  task <- parallel::mcparallel(list(said(), setBaseCreator(seed = 2), said()))
  seen <- parallel::mccollect(task)[[1L]]
  expect_match(seen[[1L]], "setBaseCreator(seed = k)", fixed = TRUE)
  expect_identical(c(seen[[3L]], said()), c(1L, 1L))
})

test_that("bad seeds and counts are refused, and leave the creator alone", {
  setBaseCreator(1:6)
  bad <- list(
    c(1:5, 2^31), c(0, 0, 0, 1:3), c(1:3, 0, 0, 0), c(2147483647, 1:5), c(1:5, 2147462579), -1, NA,
    NaN, Inf, "1", numeric(), NULL, list(1), factor(1:6)
  )
  for (seed in bad) expect_refusal(setBaseCreator(seed), "initial")
  for (seed in list(1.5, NA, NaN, Inf, "1", TRUE, 1:2, numeric(), list(1), factor(1))) {
    expect_refusal(setBaseCreator(seed = seed), "seed")
  }
  expect_error(setBaseCreator(6:1, seed = 1), "not both", class = "clstats_error_argument")
  for (n in list(0, -1, 1.5, NA, 1:2, "2", 2^31)) expect_refusal(createStreamsCpu(n), "n")
  expect_identical(unname(createStreamsCpu(1)[1, 1:6]), 1:6)
})

test_that("a seed in the workspace is honoured, and never written", {
  seen <- in_fresh_r(function() {
    first <- function() createStreamsCpu(1)[1:6]
    put <- function(seed) assign(".Random.seed.clrng", seed + 0L, globalenv())
    out <- list(default = first(), workspace = ls(globalenv(), all.names = TRUE))
    put(1:6)
    out <- c(out, list(set = first(), later = first(), kept = get(".Random.seed.clrng")))
    put(1:6)
    out$again <- first()
    put(6:1)
    setBaseCreator(rep(7, 6))
    out$overruled <- first()
    put(7)
    out$warning <- tryCatch(first(), clstats_warning = conditionMessage)
    put(0)
    c(out, error = tryCatch(first(), clstats_error_argument = conditionMessage))
  })
  expect_identical(seen$default, rep(12345L, 6))
  expect_false(".Random.seed.clrng" %in% seen$workspace)
  expect_identical(unname(seen[c("set", "kept", "again")]), rep(list(1:6), 3))
  expect_false(identical(seen$later, 1:6))
  expect_identical(seen$overruled, rep(7L, 6))
  expect_match(seen$warning, "`.Random.seed.clrng` has fewer.*seed = ")
  expect_match(seen$error, ".Random.seed.clrng", fixed = TRUE)
})

test_that("saved streams carry on in another R, also without double precision", {
  skip_without_device("float")
  streams <- new_streams()
  runifGpu(c(40, 30), streams, type = "float")
  file <- withr::local_tempfile()
  saveRDS(streams, file)
  uploaded <- vclMatrix(as.matrix(streams))
  on_host <- gpuMatrix(streams)
  there <- in_fresh_r(function(file) {
    streams <- readRDS(file)
    list(suppressMessages(runifGpu(c(20, 9), streams))[], streams[])
  }, list(file), c(CLSTATS_HIDE_FP64 = "1"))
  for (copy in list(streams, uploaded, on_host)) {
    expect_same(list(runifGpu(c(20, 9), copy, type = "float")[], copy[]), there)
  }
})

test_that("a block of streams draws like its copy, and advances its parent", {
  skip_without_device("float")
  parent <- new_streams(9)
  before <- parent[]
  wanted <- reference_draws(before[4:7, ], c(5, 5), c(2, 2))
  got <- runifGpu(c(5, 5), block(parent, 4L, 8L, 1L, 12L), c(2, 2), "integer")
  expect_same(got[] + 0, wanted$z)
  before[4:7, 1:6] <- wanted$states
  expect_same(parent[], before)
})

test_that("drawing never changes the R matrix that streams were made from", {
  skip_without_device("float")
  setBaseCreator()
  plain <- createStreamsCpu()
  kept <- plain + 0L
  for (make in list(gpuMatrix, vclMatrix)) runifGpu(3, make(plain), type = "integer")
  expect_same(plain, kept)
})
