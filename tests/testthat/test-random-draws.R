test_that("draws, their classes and the states afterwards are those of clrng", {
  skip_without_device()
  calls <- clrng_output("draw_calls")
  values <- clrng_output("draw_values")
  for (call in split(calls, seq_len(nrow(calls)))) {
    if (call$call == 1L) streams <- new_streams(call$n_streams, call$seed)
    initial <- streams[, 7:12]
    got <- do.call(call$fun, c(
      list(c(call$n1, if (!is.na(call$n2)) call$n2), streams = streams, type = call$type),
      list(Nglobal = c(call$Nglobal1, call$Nglobal2)), if (!is.na(call$rate)) list(rate = call$rate)
    ))
    family <- if (call$returns == "matrix") "vclMatrix" else "vclVector"
    on_host <- family == "vclVector" && call$fun != "runifGpu"
    expect_identical(
      class(got)[[1L]], if (on_host) "numeric" else paste0(substr(call$type, 1, 1), family)
    )
    cells <- rows_for(values, call)
    wanted <- cells$value[order(cells$col, cells$row)]
    if (family == "vclMatrix") dim(wanted) <- c(call$n1, call$n2)
    expect_close(got[], wanted, if (call$fun == "runifGpu") "integer" else call$type, call$case)
    expect_clrng_states(streams, call)
    expect_same(streams[, 7:12], initial)
  }
})

# Long and short rows, part tiles, grids wider than the matrix, and grids that do not divide 128.
layouts <- list(
  list(c(70001, 1), c(16, 8)), list(c(1, 30001), c(16, 8)), list(c(301, 301), c(16, 8)),
  list(c(8, 128), c(4, 6)), list(c(50, 1), c(2, 256)), list(c(2000, 19), c(3, 4)),
  list(c(5, 2051), c(1, 2)), list(c(3, 3), c(7, 10)), list(c(9, 65), c(2, 2)),
  list(c(999, 5), c(2, 8))
)

test_that("jumping ahead gives what plain stepping gives", {
  skip_without_device("float")
  for (layout in layouts) {
    used <- seq_len(prod(layout[[2L]]))
    streams <- new_streams(length(used) + 2, "custom")
    before <- streams[]
    wanted <- reference_draws(before, layout[[1L]], layout[[2L]])
    got <- runifGpu(layout[[1L]], streams, layout[[2L]], "integer")
    expect_same(as.double(got), as.double(wanted$z), info = toString(layout))
    before[used, 1:6] <- wanted$states
    expect_same(streams[], before, info = toString(layout))
  }
})

test_that("normals pair neighbouring streams in every layout", {
  skip_without_device()
  for (layout in layouts) {
    shape <- layout[[1L]]
    streams <- new_streams(prod(layout[[2L]]))
    z <- reference_draws(streams[], shape + c(0, shape[[2L]] %% 2), layout[[2L]])$z
    column <- seq_len(shape[[2L]]) - 1
    first <- column - column %% 2 + 1
    angle <- z[, first + 1] * (2 * pi * 2^-31) - rep(column %% 2 * pi / 2, each = shape[[1L]])
    wanted <- as.double(sqrt(-2 * log(z[, first] * 2^-31)) * cos(angle))
    expect_close(as.double(rnormGpu(shape, streams, layout[[2L]])), wanted, info = toString(layout))
  }
})

test_that("one long draw equals many short ones", {
  skip_without_device("float")
  streams <- new_streams(2)
  whole <- runifGpu(2^21, deepcopy(streams), c(1, 2), "integer")[]
  chunks <- replicate(32, runifGpu(2^16, streams, c(1, 2), "integer")[])
  expect_same(as.vector(chunks), whole)
})

test_that("uniforms never reach the ends of their interval", {
  skip_without_device()
  next_from <- function(state, ...) {
    runifGpu(1, vclMatrix(as.integer(state), 2, 12, byrow = TRUE), c(1, 2), ...)[]
  }
  top <- c(5, 0, 0, 0, 9, 0)
  bottom <- c(0, 2^9, 0, 0, 9, 0)
  expect_identical(next_from(top, "integer"), 2147483647L)
  expect_identical(next_from(bottom, "integer"), 1L)
  expect_identical(next_from(top, "double"), 1 - 2^-31)
  expect_identical(next_from(top, "float"), 1 - 2^-24)
  expect_gt(next_from(bottom, "float"), 0)
  expect_lt(next_from(top, "float", min = 1, max = 2), 2)
  expect_gt(next_from(bottom, "float", min = 1, max = 2), 1)
})

test_that("2e8 float uniforms lie strictly between 0 and 1", {
  skip_without_device("float")
  skip_unless_large()
  ends <- range(runifGpu(2e8, new_streams(), type = "float"))
  expect_true(ends[[1L]] > 0 && ends[[2L]] < 1)
})

test_that("a vector longer than 2^31 ends where its streams do", {
  skip_without_device("float")
  skip_unless_large()
  skip_if(deviceType() != "gpu" || gpuInfo()$maxAllocatableMem < 1e10, "no buffer of 10 GB")
  streams <- new_streams(2)
  halves <- deepcopy(streams)
  whole <- runifGpu(2^31 + 64, streams, c(1, 2), "integer")
  for (half in 1:2) runifGpu(2^30, halves, c(1, 2), "integer")
  wanted <- step_states(halves[], 64)
  expect_same(as.double(whole[2^31 + 1:64]), wanted$z[1L, ])
  expect_same(streams[, 1:6], wanted$states)
})

test_that("parameters shift and scale the standard numbers", {
  skip_without_device()
  n <- c(33, 5)
  u <- runifGpu(n, new_streams())[]
  expect_close(runifGpu(n, new_streams(), min = -3, max = 7)[], -3 + 10 * u)
  expect_same(runifGpu(3, min = 2, max = 2)[], c(2, 2, 2))
  expect_close(rexpGpu(n, 4, new_streams())[], -log(u) / 4)
  z <- rnormGpu(n, new_streams())[]
  expect_close(rnormGpu(n, new_streams(), mean = 100, sd = 15)[], 100 + 15 * z)
  expect_same(rnormGpu(3, mean = 2, sd = 0), c(2, 2, 2))
})

for (type in real_types) {
  test_that(paste("vectors of parameters shift and scale the same numbers in", type), {
    skip_without_device(type)
    withr::local_options(clrng.type = type)
    for (layout in c(layouts[c(2, 4, 6, 8)], list(list(c(1001, 1), c(16, 8))))) {
      draw <- function(f, ...) {
        c(f(layout[[1L]], streams = new_streams(128), Nglobal = layout[[2L]], ...)[])
      }
      n <- prod(layout[[1L]])
      centre <- 10L + seq_len(n + 3) %% 11L
      spread <- c(1, 2, 0.25, 0.5, 0, 1.5, 0.125)
      recycled <- list(centre = centre[seq_len(n)], spread = rep_len(spread, n))
      expect_close(
        draw(rnormGpu, mean = vclVector(centre), sd = spread),
        recycled$centre + recycled$spread * draw(rnormGpu), type
      )
      expect_close(
        draw(runifGpu, min = spread, max = gpuVector(centre)),
        recycled$spread + (recycled$centre - recycled$spread) * draw(runifGpu), type
      )
      expect_close(draw(rexpGpu, rate = centre), draw(rexpGpu) / recycled$centre, type)
      expect_same(draw(rnormGpu, mean = c(3, 3), sd = 2), draw(rnormGpu, mean = 3, sd = 2))
    }
  })
}

test_that("vectors of parameters have base R's limits and warning", {
  skip_without_device()
  expect_edges_like(stats::rnorm, rnormGpu, c("mean", "sd"))
  expect_edges_like(stats::runif, runifGpu, c("min", "max"))
  expect_edges_like(stats::rexp, rexpGpu, "rate")
  expect_warning(expect_identical(is.na(rnormGpu(2, mean = numeric())), c(TRUE, TRUE)), "NAs")
  expect_refusal(rnormGpu(2, mean = c("a", "b")), "mean", "type")
  expect_refusal(runifGpu(2, type = "integer", max = c(1, 1)), "max")
})

test_that("a vector stays on the device if it is kept, or if a parameter is an object", {
  skip_without_device()
  for (draw in list(rnormGpu, rexpGpu)) {
    kept <- draw(300, streams = new_streams(), keep = TRUE)
    expect_s4_class(kept, "dvclVector")
    expect_same(kept[], draw(300, streams = new_streams()))
  }
  expect_s4_class(rnormGpu(3, mean = vclVector(1)), "dvclVector")
  expect_type(rnormGpu(3, mean = vclVector(1), keep = FALSE), "double")
  expect_type(rexpGpu(3, 1:3), "double")
})

test_that("a block is filled from parameters that overlap it", {
  skip_without_device()
  values <- random_matrix(40, 6)
  parent <- vclMatrix(values)
  rnormGpu(block(parent, 2, 39, 2, 6), new_streams(), mean = block(parent, 1, 38, 1, 5))
  values[2:39, 2:6] <- values[1:38, 1:5] + rnormGpu(c(38, 5), new_streams())[]
  expect_same(parent[], values)
})

test_that("rnormGpu() fills a matrix or a block in place, in its own type", {
  skip_without_device("float")
  wanted <- rnormGpu(c(5, 3), new_streams(), type = "float")[]
  x <- vclMatrix(0, 5, 3, type = "float")
  expect_identical(rnormGpu(x, new_streams(), type = "double"), x)
  expect_same(x[], wanted)

  parent <- vclMatrix(9, 8, 6, type = "float")
  rnormGpu(block(parent, 2L, 6L, 3L, 5L), new_streams())
  framed <- matrix(9, 8, 6)
  framed[2:6, 3:5] <- wanted
  expect_same(parent[], framed)
})

test_that("without streams, set.seed() repeats a call and the creator stays put", {
  skip_without_device("float")
  setBaseCreator()
  twice <- function(seed) withr::with_seed(seed, replicate(2, rnormGpu(50, type = "float")))
  expect_same(twice(1), twice(1))
  expect_identical(anyDuplicated(c(twice(1), twice(2))), 0L)
  expect_identical(unname(createStreamsCpu(1)[1, ]), rep(12345L, 12))
})

test_that("clrng's options give the defaults", {
  skip_without_device("float")
  wanted <- runifGpu(c(3, 3), new_streams(4), c(2, 2), "float")[]
  withr::local_options(clrng.Nglobal = c(2, 2), clrng.type = "float")
  expect_message(got <- runifGpu(c(3, 3), new_streams(4), verbose = TRUE), "float from 4 streams")
  expect_same(got[], wanted)
})

test_that("empty results draw nothing", {
  skip_without_device("float")
  streams <- new_streams()
  expect_length(runifGpu(0, streams, type = "float"), 0L)
  expect_identical(rnormGpu(0, streams, type = "float"), numeric())
  expect_identical(dim(rexpGpu(c(4, 0), 1, streams, type = "float")), c(4L, 0L))
  expect_same(streams[], new_streams()[])
})

for (type in c("float", "double")) {
  test_that(paste("the numbers follow their distributions in", type), {
    skip_without_device(type)
    withr::local_seed(20)
    fit <- function(p) stats::chisq.test(tabulate(ceiling(200 * p), 200))$p.value
    n <- c(701, 301)
    expect_gt(fit(runifGpu(n, type = type)[]), 1e-3)
    expect_gt(fit(stats::pnorm(rnormGpu(n, type = type)[])), 1e-3)
    expect_gt(fit(stats::pexp(rexpGpu(n, 3, type = type)[], 3)), 1e-3)
  })
}

test_that("streams are independent of each other and of their own past", {
  skip_without_device()
  draws <- 4000
  # Each column is one stream, and neighbours share the draws behind a pair of normals.
  z <- rnormGpu(c(draws, 64), new_streams(64), c(1, 64))[]
  for (values in list(z, z^2)) {
    r <- stats::cor(cbind(values[-1L, ], values[-draws, ]))
    expect_gt(stats::ks.test(r[lower.tri(r)] * sqrt(draws), "pnorm")$p.value, 1e-3)
    expect_lt(max(abs(r[lower.tri(r)])) * sqrt(draws), 5)
  }
})

test_that("bad arguments are named, and leave the streams and R's generator as they were", {
  skip_without_device("float")
  withr::local_seed(1)
  withr::local_options(clrng.type = "float")
  seed <- .Random.seed
  s <- new_streams()
  sizes <- list(-3, 1.5, NA, Inf, "5", NULL, 1:3, c(2, -1), c(2^31, 2), TRUE, vclVector(1:2))
  for (n in sizes) expect_refusal(runifGpu(n, s), "n")
  expect_refusal(rnormGpu(streams = s), "n")
  expect_refusal(rnormGpu(vclMatrix(1L, 2, 2), s), "n", "type")
  for (grid in list(8, c(2, 3), c(0, 2), c(1.5, 2), c(NA, 2), c(2^20, 2^20), c(Inf, 2), "a")) {
    expect_refusal(runifGpu(5, s, grid), "Nglobal")
  }
  expect_refusal(rnormGpu(5, s, type = "integer"), "type", "type")
  expect_refusal(rexpGpu(5, 1, s, type = "integer"), "type", "type")
  for (rate in list(0, -1, Inf, NA, NULL, s)) expect_refusal(rexpGpu(5, rate, s), "rate")
  expect_refusal(rexpGpu(5, 1e-50, s), "1 / rate")
  expect_refusal(runifGpu(5, s, min = 2), "max - min")
  expect_refusal(runifGpu(5, s, min = -3e38, max = 3e38), "max - min")
  expect_refusal(runifGpu(5, s, max = NA), "max")
  expect_refusal(runifGpu(5, s, type = "integer", max = 6), "max")
  expect_refusal(rnormGpu(5, s, mean = 1e39), "mean")
  expect_refusal(rnormGpu(5, sd = -1), "sd")
  expect_refusal(rnormGpu(5, s, verbose = "yes"), "verbose")
  expect_error(runifGpu(c(2e9, 2e9), s), class = "clstats_error_memory")
  expect_same(s[], new_streams()[])
  expect_identical(.Random.seed, seed)
})

test_that("invalid streams are refused", {
  skip_without_device("float")
  withr::local_options(clrng.type = "float")
  good <- new_streams()[]
  expect_refusal(runifGpu(5, good), "streams", "type")
  expect_refusal(runifGpu(5, vclMatrix(good, type = "float")), "streams", "type")
  expect_refusal(runifGpu(5, vclMatrix(good[, 1:6])), "streams", "shape")
  expect_refusal(runifGpu(5, vclMatrix(good[-1, ])), "streams", "shape")
  expect_refusal(runifGpu(5, vclMatrix(0L, 128, 12)), "streams")
  for (damage in list(list(1, NA), list(2, -1L), list(3, 2147483647L), list(6, 2147462579L))) {
    bad <- good
    bad[128, damage[[1L]]] <- damage[[2L]]
    streams <- vclMatrix(bad)
    expect_error(runifGpu(5, streams), "Row 128 of `streams`", class = "clstats_error_argument")
    expect_same(streams[], bad)
  }
})
