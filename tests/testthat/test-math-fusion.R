# Deferred and fused element-wise work. test-differential.R compares random scripts.

is_deferred <- function(x) clstats:::describe(x@address)$deferred

matern <- function(a) (1 + sqrt(5) * abs(a) + 5 * a^2 / 3) * exp(-sqrt(5) * abs(a))

for (family in names(matrix_families)) {
  make <- matrix_families[[family]]

  test_that(paste("a chain is one kernel with no temporary, for a", family), {
    skip_without_device()
    values <- random_matrix(300L, 200L)
    x <- make(values)
    bytes <- 8 * length(values)
    for (mode in c("auto", "always")) {
      withr::local_options(clstats.fusion = mode)
      gc()
      before <- clstats:::usage()$in_use
      used <- usage_of(y <- matern(x))
      expect_identical(used$launches, 1)
      expect_lte(used$peak - before, bytes * if (family == "vclMatrix") 1 else 2)
      expect_close(y[], matern(values))
    }
  })

  test_that(paste("a reduction fuses with the chain before it, for a", family), {
    skip_without_device()
    withr::local_options(clstats.fusion = "always")
    values <- random_matrix(300L, 200L)
    x <- make(values)
    shift <- make(values[, 1L])[, 1L, keep = TRUE]
    squares <- (x - shift)^2
    expect_close(sum(squares), sum((values - values[, 1L])^2))
    expect_close(colSums(squares)[], colSums((values - values[, 1L])^2))
    expect_close(mean(squares), mean((values - values[, 1L])^2))
    expect_true(is_deferred(squares))
    # What is asked for again and again is stored.
    expect_close(max(squares), max((values - values[, 1L])^2))
    expect_false(is_deferred(squares))
  })

  test_that(paste("a write does not reach what was computed before it, for a", family), {
    skip_without_device()
    withr::local_options(clstats.assign = "reference")
    values <- random_matrix(6L, 6L)
    writes <- alist(
      x[2, 3] <- 9, x[x > 0] <- 0, diag(x) <- 1, inplace(`*`, x, 2), gemm(x, x, x),
      inplace(exp, block(x, 1, 2, 1, 2))
    )
    for (write in writes) {
      x <- make(values)
      doubled <- x * 2
      later <- doubled + block(x, 1, 6, 1, 6)
      expect_true(is_deferred(later))
      eval(write)
      doubled[1, 1] <- 0
      expect_same(later[], values * 2 + values, deparse1(write))
    }
  })
}

test_that("an R vector that is changed in place later leaves the result alone", {
  skip_without_device()
  skip_if_not_installed("data.table")
  table <- data.table::data.table(w = c(1, 2, 3))
  y <- vclVector(c(1, 1, 1)) * table$w
  data.table::set(table, 1L, "w", 100)
  expect_same(y[], c(1, 2, 3))
})

test_that("a function that may warn runs at its call, unless its operand is known to be safe", {
  skip_without_device()
  x <- vclVector(c(-2, 0, 3, NA))
  k <- vclVector(c(1L, .Machine$integer.max))
  warning <- expect_warning(sqrt(x * 2 + 1), "NaNs produced")
  expect_match(deparse1(conditionCall(warning)), "x * 2 + 1", fixed = TRUE)
  expect_warning(log(abs(x) - 1), "NaNs produced")
  expect_warning(sqrt(1 / -abs(x)), "NaNs produced")
  expect_warning(sqrt(1 / sqrt(-abs(x) * 0)), "NaNs produced")
  expect_warning(sqrt(pmax(x, c(NA, 1)^2, na.rm = TRUE)), "NaNs produced")
  expect_warning(cos(exp(x * 1000)), "NaNs produced")
  expect_warning(log1p((x > 0) %/% -0.25), "NaNs produced")
  expect_warning(k + (k > 0), "integer overflow")
  safe <- alist(
    sqrt(abs(x)), sqrt(x^2 + x * x), log(1 + exp(x)), log(pmax(x, 1e-9)), (x > 0) + (x > 1), -k,
    k * (k > 0), sqrt(dist(x) / 2)
  )
  for (call in safe) expect_true(is_deferred(eval(call)), info = deparse1(call))

  # What was known of an object ends when it is written to.
  size <- abs(x)
  inplace(`-`, size, 1)
  expect_warning(sqrt(size), "NaNs produced")
})

test_that("long chains, and values used twice at every step, take linear work and bounded memory", {
  skip_without_device()
  steps <- if (every_variant()) 100000L else 10000L
  values <- c(0.5, -0.25, 3)
  x <- vclVector(values)
  used <- usage_of({
    for (step in seq_len(steps)) x <- x + 1
    synchronize(x)
  })
  expect_same(x[], values + steps)
  expect_lt(used$launches, steps / 10)

  run <- function(a, b) {
    for (step in 1:1000) {
      total <- (a + b) / 2
      a <- b * b / (1 + b * b)
      b <- total
    }
    b
  }
  used <- usage_of(got <- run(vclVector(values), vclVector(rev(values)))[])
  expect_same(got, run(values, rev(values)))
  expect_lt(used$launches, 3000)
})

test_that("more leaves, scalars or real types than one kernel takes are right", {
  skip_without_device()
  values <- lapply(1:20, function(seed) random_matrix(5L, 4L, "float", seed))
  combine <- function(all) Reduce(function(sum, k) sum * (k / 16) + all[[k]], 1:20, 0)
  expect_same(combine(lapply(values, vclMatrix))[], combine(values))
  chain <- function(x) Reduce(`+`, (1:30)^2, x)
  expect_same(chain(vclVector(0.5))[], chain(0.5))
  narrow <- vclMatrix(values[[1L]], type = "float") * 3
  wanted <- stored_as(values[[1L]] * 3, "float") + values[[2L]] / 3
  expect_same((narrow + vclMatrix(values[[2L]]) / 3)[], wanted)
})

test_that("a loop over parameters builds one kernel, and small work none", {
  skip_without_device()
  x <- vclMatrix(random_matrix(20L, 20L))
  (x * 2)[]
  count_new <- function(code) {
    before <- clstats:::built_programs()
    force(code)
    length(setdiff(clstats:::built_programs(), before))
  }
  expect_identical(count_new(list(matern(x)[], (log(abs(x)) > 1)[], ifelse(x > 0, 1L, x)[])), 0L)
  withr::local_options(clstats.fusion = "always")
  expect_identical(count_new(for (h in 3:9 / 7) (exp(-x / h) - h * h)[]), 1L)
})

test_that("size or repetition brings a build", {
  skip_without_device()
  x <- vclMatrix(1, 1000L, 1000L)
  chain <- function() synchronize(-(-(-(-(-(-(-(-(-(-(-(-(-(-(-(-(-(-(-x)))))))))))))))))))
  before <- length(clstats:::built_programs())
  chain()
  interpreted <- length(clstats:::built_programs())
  for (round in 1:6) chain()
  expect_lte(interpreted, before + 1L)
  expect_length(clstats:::built_programs(), interpreted + 1L)
})

test_that("deferring keeps no more memory alive than the results would take", {
  skip_without_device()
  bytes <- 8 * 2^17
  local_memory_limit(16 * bytes)
  fresh <- function(value) vclVector(value, length = 2^17)
  sums <- lapply(1:10, function(k) fresh(k + 0.5) + fresh(1) + fresh(2))
  expect_same(vapply(sums, function(sum) sum[[2^17]], 0), 1:10 + 3.5)
})

test_that("a result that was dropped does not stand in the way of a write", {
  skip_without_device()
  withr::local_options(clstats.assign = "reference")
  x <- vclVector(1.5, length = 2^18)
  local_memory_limit(2^20 + 2^21)
  other <- vclVector(2.5, length = 2^18)
  dropped <- x * 2
  rm(dropped)
  x[1L] <- 0
  expect_same(x[1:2] + other[1:2], c(2.5, 4))
})

test_that("a result that could never be stored is refused at its call", {
  skip_without_device()
  long <- vclVector(1, length = 1e6)
  expect_error(outer(long, long, "+"), "needs 8 TB", class = "clstats_error_memory")
})

test_that("synchronize() finishes what can be reached, or what it is given", {
  skip_without_device()
  x <- vclMatrix(random_matrix(4L, 4L))
  inner <- x + 1
  outer <- inner * 2
  other <- x - 1
  synchronize(other)
  expect_identical(vapply(list(inner, outer, other), is_deferred, NA), c(TRUE, TRUE, FALSE))
  synchronize()
  expect_false(is_deferred(inner) || is_deferred(outer))
  expect_error(synchronize(1), class = "clstats_error_type")
})

test_that("a deferred object saves its values", {
  skip_without_device()
  values <- random_matrix(4L, 3L)
  for (version in 2:3) {
    saved <- serialize(vclMatrix(values) * 2 + 1, NULL, version = version)
    expect_same(unserialize(saved)[], values * 2 + 1)
  }
})

test_that("an unknown mode of fusion is refused", {
  skip_without_device("float")
  withr::local_options(clstats.fusion = "sometimes")
  expect_error(vclVector(1:3) / 2L, "clstats.fusion", class = "clstats_error_option")
})

for (type in intersect(types_to_try(), c("float", "double"))) {
  test_that(paste("a fused sum finds a special value at any place in a batch, in", type), {
    skip_without_device(type)
    withr::local_options(clstats.fusion = "always")
    huge <- if (type == "double") 2^c(968, 969, 1020) else 2^c(78, 79, 124)
    calls <- alist(sum(-x * 2), sum(-x * 2, na.rm = TRUE), mean(-x * 2, na.rm = TRUE), max(-x * 2))
    # A graphics card's batch takes every 256th element, and a processor's adjacent ones.
    for (place in 1 + 257 * 0:3) {
      for (special in c(NA, NaN, Inf, huge)) {
        x <- replace(rep_len(c(1, -3, 0.5), 4099L), place, special)
        expect_like_base(calls, list(x = x), type, families = "vcl")
      }
    }
    # Whole batches of values that would overflow together.
    passing <- vclVector(c(rep(c(4, -4) * huge[[3L]], each = 2048L), 5), type = type)
    expect_identical(sum(-passing * 2), -10)
  })
}

test_that("a compiled call in place changes each element once, wherever the last group ends", {
  skip_without_device("double")
  withr::local_options(clstats.fusion = "always")
  for (size in c(1L, 255L, 257L, 769L, 1024L, 1025L)) {
    whole <- vclVector(rep(0.5, size + 2L))
    expect_no_warning(inplace(log, slice(whole, 2L, size + 1L)))
    inplace(`-`, slice(whole, 2L, size + 1L), 1)
    expect_close(whole[], c(0.5, rep(log(0.5) - 1, size), 0.5))
  }
})
