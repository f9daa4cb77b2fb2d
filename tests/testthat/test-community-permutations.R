n <- 24L
x <- stats::dist(community_counts(n))
y <- stats::dist(community_counts(n, seed = 2L))
variables <- community_variables(n)

test_that("a count or a design gives what vegan gives under the same seed", {
  skip_without_device("double")
  skip_if_not_installed("vegan")
  plots <- permute::Plots(gl(6, 4), type = "free")
  settings <- list(
    alist(permutations = 19), alist(permutations = 19, strata = variables$site),
    alist(permutations = permute::how(nperm = 19)),
    alist(permutations = permute::how(nperm = 19), strata = variables$wet),
    alist(permutations = permute::how(permute::Within("series", mirror = TRUE), plots, nperm = 19)),
    alist(permutations = withr::with_seed(2, permute::shuffleSet(n, 5)))
  )
  for (setting in settings) {
    run <- function(f, ...) withr::with_seed(1, do.call("f", c(list(...), setting)))
    got <- run(mantelGpu, x, y)
    wanted <- run(vegan::mantel, x, y)
    expect_equal(got$perm, wanted$perm)
    expect_identical(tail(capture.output(got), 9L), tail(capture.output(wanted), 9L))
    got <- run(permanovaGpu, x ~ depth, variables)
    wanted <- run(vegan::adonis2, x ~ depth, quote(variables), by = "terms")
    expect_identical(attr(got, "heading")[[1L]], attr(wanted, "heading")[[1L]])
    expect_equal(summary(vegan::permustats(got))$z, summary(vegan::permustats(wanted))$z)
  }
})

test_that("permutations are sample.int()'s with any generator, and leave it in the same state", {
  # Around the sizes at which a draw takes another bit or a second number, and past one batch.
  designs <- c(
    lapply(c(8L, 9L, 1000L, 32768L, 32769L, 65537L), function(n) list(seq_len(n))),
    list(list(c(2L, 5L), 3L, c(1L, 4L, 6:40)))
  )
  same_draws <- function(count, blocks, kind = "default", sample_kind = "default") {
    seeded <- function(draw) {
      suppressWarnings(withr::with_seed(
        count, list(draw(), stats::runif(1L)), kind,
        .rng_sample_kind = sample_kind
      ))
    }
    wanted <- seeded(function() {
      orders <- matrix(0L, sum(lengths(blocks)), count)
      for (block in blocks) {
        for (k in seq_len(count)) orders[block, k] <- block[sample.int(length(block))]
      }
      orders
    })
    identical(seeded(function() clstats:::draw_permutations(count, blocks)), wanted)
  }
  for (kind in c("Mersenne-Twister", "L'Ecuyer-CMRG", "Wichmann-Hill", "Knuth-TAOCP-2002")) {
    for (sample_kind in c("Rejection", "Rounding")) {
      for (blocks in designs) expect_true(same_draws(3L, blocks, kind, sample_kind))
    }
  }
  expect_true(same_draws(0L, list(1:9)))
  expect_true(same_draws(220L, list(1:20000)))
})

test_that("few permutations are each used once", {
  blocks <- list(c(1L, 3L, 5L), c(2L, 4L), 6L)
  for (count in c(11, 999)) {
    orders <- cbind(1:6, clstats:::draw_permutations(count, blocks))
    expect_identical(c(ncol(orders), anyDuplicated(t(orders))), c(12L, 0L))
    for (block in blocks) expect_true(all(orders[block, ] %in% block))
  }
  expect_identical(ncol(withr::with_seed(1, clstats:::draw_permutations(10, blocks))), 10L)
})

test_that("bad permutations are refused", {
  skip_without_device()
  refused <- function(permutations, kind = "argument", ...) {
    class <- paste0("clstats_error_", kind)
    expect_error(mantelGpu(x, y, permutations = permutations, ...), class = class)
  }
  for (bad in list(-1, 1.5, NA, "9", 1:n, 1e12, NULL, matrix("a", 1, n))) refused(bad)
  for (first in c(2, 0, NA, 1.5, 1e10)) refused(rbind(1:n, c(first, 2:n)))
  refused(shuffles(n - 1L, 2L), "shape")
  refused(9, "shape", strata = 1:3)
  refused(9, strata = c(NA, 2:n))
  expect_warning(mantelGpu(x, y, "pearson", shuffles(n, 2L), variables$wet), "ignored")
})

test_that("permutations that the host cannot hold are refused before they are drawn", {
  skip_without_device()
  withr::local_options(clstats.host_memory = 1e8)
  expect_error(mantelGpu(x, y, permutations = 1e6), "192 MB", class = "clstats_error_memory")
  few <- stats::dist(1:4)
  expect_identical(mantelGpu(few, few, permutations = 1e8)$permutations, 23L)
})

test_that("permutations report their progress", {
  skip_without_device()
  seen <- numeric()
  listener <- function(fraction) seen <<- c(seen, fraction)
  clstats:::with_progress_listener(listener, mantelGpu(x, y, permutations = 255))
  expect_true(all(c(0.5, 1) %in% seen))
})

test_that("workers give identical results", {
  skip_without_device()
  skip_on_cran()
  counts <- community_counts(n)
  orders <- shuffles(n, 300L)
  tests <- function() {
    d <- dist(vclMatrix(counts))
    list(
      permanovaGpu(d ~ site + depth, variables, orders),
      clstats:::silhouette_of_groups(halves(counts), distLazy(counts)),
      permanovaGpu(distLazy(counts) ~ site, variables, orders),
      mantelGpu(d, y, permutations = orders), anosimGpu(d, variables$site, orders)
    )
  }
  wanted <- tests()
  local_workers()
  expect_identical(tests(), wanted)
  expect_true(all(unlist(on_each_worker(clstats:::usage()$launches)) > 0))
})
