n <- 40L
counts <- community_counts(n)
variables <- transform(community_variables(n), twice = 2 * depth, far = depth^2 + 1e4)
plain <- stats::dist(counts, "manhattan")
orders <- shuffles(n, 140L)

expect_same_table <- function(got, wanted, info = NULL) {
  expect_equal(as.matrix(got), as.matrix(wanted), tolerance = 1e-9, info = info)
  expect_identical(got[["Pr(>F)"]], wanted[["Pr(>F)"]], info = info)
  expect_equal(attr(got, "F.perm"), attr(wanted, "F.perm"), ignore_attr = TRUE, info = info)
  expect_identical(attr(got, "heading")[[1L]], attr(wanted, "heading")[[1L]], info = info)
  expect_identical(class(got), class(wanted))
}

test_that("permanovaGpu() gives the table of adonis2() for any formula", {
  skip_without_device("double")
  skip_if_not_installed("vegan")
  models <- c(
    plain ~ site, plain ~ depth + site + wet, plain ~ site * wet + far, plain ~ site / depth,
    plain ~ poly(depth, 2) + wet
  )
  for (model in models) {
    for (by in list("terms", "margin", NULL)) {
      expect_same_table(
        permanovaGpu(model, variables, orders, by),
        vegan::adonis2(model, variables, orders, by = by), paste(deparse(model), by)
      )
    }
  }
  three <- variables[1:3]
  expect_same_table(
    permanovaGpu(plain ~ ., three, orders), vegan::adonis2(plain ~ ., three, orders, by = "terms")
  )
})

test_that("aliased terms have no degrees of freedom", {
  skip_without_device("double")
  skip_if_not_installed("vegan")
  model <- plain ~ depth + twice + site
  expect_same_table(
    permanovaGpu(model, variables, orders), vegan::adonis2(model, variables, orders, by = "terms")
  )
  got <- as.matrix(permanovaGpu(model, variables, orders, "margin"))
  wanted <- as.matrix(vegan::adonis2(model, variables, orders, by = "margin"))
  expect_equal(got[-(1:2), ], wanted[-(1:2), ])
  expect_equal(unname(got["twice", ]), c(0, 0, 0, NA, NA))
  table <- permanovaGpu(plain ~ depth + twice + site + wet, variables, orders, "margin")
  expect_equal(unname(summary(vegan::permustats(table))$p), table[c("site", "wet"), "Pr(>F)"])
})

test_that("strata that leave nothing to permute draw a warning", {
  skip_without_device()
  expect_warning(permanovaGpu(plain ~ site, variables, strata = 1:n), class = "clstats_warning")
})

test_that("every kind of distances gives the same table", {
  skip_without_device("double")
  wanted <- permanovaGpu(plain ~ site + depth, variables, orders)
  for (d in c(distance_forms(counts), list(as.matrix(plain), vclMatrix(plain, type = "integer")))) {
    expect_same_table(permanovaGpu(d ~ site + depth, variables, orders), wanted)
  }
  expect_same_table(permanovaGpu(plain ~ site + depth - 1, variables, orders), wanted)
  # Only the pairs count, not the diagonal.
  wanted <- permanovaGpu(plain + 1 ~ site, variables, orders)
  for (d in distance_forms(counts)) {
    expect_same_table(permanovaGpu(d + 1 ~ site, variables, orders), wanted)
  }
})

test_that("Euclidean distances of one variable give the classical analysis of variance", {
  skip_without_device("double")
  y <- counts[, 1L]
  site <- variables$site
  got <- permanovaGpu(distLazy(y) ~ site, permutations = 0)
  expect_equal(got$F[[1L]], stats::anova(stats::lm(y ~ site))$F[[1L]])
})

test_that("tied permutations count, as in vegan", {
  skip_without_device("double")
  skip_if_not_installed("vegan")
  d <- stats::dist(c(1, 2, 4, 11, 12, 15) / 7)
  group <- gl(2, 3)
  some <- shuffles(6L, 200L)
  expect_same_table(
    permanovaGpu(d ~ group, permutations = some),
    vegan::adonis2(d ~ group, permutations = some, by = "terms")
  )
  expect_equal(permanovaGpu(d ~ group)[["Pr(>F)"]][[1L]], 2 / choose(6, 3))
})

test_that("permanovaGpu() obeys the memory limit", {
  skip_without_device("double")
  x <- community_counts(600L)
  data <- community_variables(600L)
  some <- shuffles(600L, 130L)
  d <- dist(gpuMatrix(x), "manhattan")
  wanted <- permanovaGpu(d ~ site * depth, data, some)
  for (d in list(d, distLazy(x, method = "manhattan"))) {
    expect_same_table(expect_within_memory(2e6, permanovaGpu(d ~ site * depth, data, some)), wanted)
  }
})

test_that("permanovaGpu() says what is wrong", {
  skip_without_device()
  refused <- function(formula, text, kind = "argument", data = variables, ...) {
    expect_error(permanovaGpu(formula, data, ...), text, class = paste0("clstats_error_", kind))
  }
  holed <- replace(plain, 3L, NA)
  refused(holed ~ site, "`holed` has NA", "nonfinite")
  refused(plain ~ site, "39 samples", "shape", variables[-1L, ])
  refused(plain ~ rep("a", n), "fewer than two groups")
  refused(plain ~ rep(0.1, n), "constant")
  refused(plain ~ 1, "no terms")
  refused(plain ~ factor(depth), "no residual degrees of freedom")
  refused(plain ~ replace(depth, 1L, NA), "missing")
  refused(plain ~ absent, "absent")
  refused(~site, "on its left")
  refused(counts ~ site, "must be distances.*but it is [0-9]+ x [0-9]+", "type")
  refused(plain ~ site, "`by`", by = "onedf")
})

test_that("a perfect fit has an infinite F, and negative distances are refused", {
  skip_without_device()
  group <- gl(3L, 3L)
  for (seed in 1:6) {
    d <- stats::dist(random_matrix(3L, 2L, seed = seed)[group, ])
    expect_identical(permanovaGpu(d ~ group, permutations = 19)$F[[1L]], Inf)
  }
  expect_error(permanovaGpu(d - 1 ~ group), "negative", class = "clstats_error_argument")
})
