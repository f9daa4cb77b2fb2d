test_that("beta() and lbeta() have base R's values", {
  skip_without_device("double")
  cases <- withr::with_seed(1, data.frame(
    a = spread_between(2000L, 1e-8, 1e8), b = spread_between(2000L, 1e-3, 300)
  ))
  cases <- rbind(cases, edge_cases(c("a", "b")))
  expect_like_r("beta", cases)
  expect_like_r("lbeta", cases, least = 1)
})

test_that("choose() and lchoose() have base R's values, for any real n", {
  skip_without_device("double")
  cases <- expand.grid(n = c(-40:70, seq(-8.25, 50, 1.5), 1000, 1e6 + 0.3, 1e9), k = c(-1:45, 200))
  cases <- rbind(cases, edge_cases(c("n", "k")))
  expect_like_r("choose", cases)
  expect_like_r("lchoose", cases, least = 1)
  expect_identical(choose(vclVector(rep(40, 41)), vclVector(0:40 + 0))[], choose(40, 0:40))
  expect_warning(choose(vclVector(5), vclVector(2.4)), "'k' (2.40) must be integer", fixed = TRUE)
})

test_that("atan2() follows base R", {
  skip_without_device("double")
  expect_like_r("atan2", edge_cases(c("y", "x")))
  expect_like_base(values = list(m = random_matrix(3L, 2L), v = c(a = -1, b = 0)), expression(
    atan2(m, v), atan2(v, m), atan2(v, 1:2), atan2(m), atan2(m, "a")
  ))
})

test_that("besselK() has base R's values, from tiny to large arguments and orders", {
  skip_without_device("double")
  cases <- withr::with_seed(1, data.frame(
    x = c(spread_between(1500L, 1e-3, 700), spread_between(100L, 1e-300, 1e-3)),
    nu = sample(c(stats::runif(800L, -5, 5), spread_between(800L, 1e-6, 300)))
  ))
  edges <- edge_cases(c("x", "nu"))
  cases <- rbind(cases, edges[!is.infinite(edges$nu), ])
  expect_like_r("besselK", cases)
  expect_like_r("besselK", rbind(cases, c(1e5, 2)), list(expon.scaled = TRUE))
  expect_warning(besselK(vclVector(-1), 1), "NaNs produced")
})

test_that("floats are right to their precision", {
  skip_without_device("float")
  cases <- expand.grid(x = c(1e-30, 1e-3, 0.5, 2, 40), nu = c(0, 0.02, 1.3, 6))
  expect_like_r("besselK", cases, type = "float")
  expect_like_r("choose", expand.grid(n = c(-3, 0.5, 7, 60), k = 0:35), type = "float")
})
