for (type in c("float", "double")) {
  test_that(paste("the quantiles are those of qqnorm() in", type), {
    skip_without_device(type)
    withr::local_pdf(NULL)
    withr::local_seed(1)
    for (n in c(1, 2, 5, 10, 11, 12, 1001)) {
      y <- round(stats::rnorm(n), 1)
      got <- expect_invisible(qqnormGpu(y, type = type, pch = "."))
      expect_close(got$x, stats::qqnorm(y, plot.it = FALSE)$x, type, paste("n =", n))
      expect_identical(got$y, y)
    }
  })

  test_that(paste("the far tail and the centre keep their digits in", type), {
    skip_without_device(type)
    n <- 2^20
    target <- placement(currentContext(), TRUE, type)
    scores <- wrap(.Call(cpp_normal_scores, target, n, 0, 1), TRUE)
    expect_close(scores[], stats::qnorm(stats::ppoints(n)), type)
  })
}

test_that("missing values keep their places, and the parameters are those of qnorm()", {
  skip_without_device()
  withr::local_pdf(NULL)
  y <- c(3, NA, -Inf, 3, 0.5, NaN)
  p <- stats::ppoints(4)[c(3, NA, 1, 4, 2, NA)]
  got <- qqnormGpu(vclVector(y), mu = 10, sigma = 2, lower.tail = 0)
  expect_close(got$x, replace(stats::qnorm(p, 10, 2, FALSE), 6, NaN))
  expect_same(got$y, y)
})

test_that("bad arguments are named", {
  skip_without_device("float")
  expect_refusal(qqnormGpu(c(NA, Inf)), "y")
  expect_refusal(qqnormGpu(numeric()), "y")
  expect_refusal(qqnormGpu(letters), "y", "type")
  expect_refusal(qqnormGpu(1:3, mu = NA), "mu")
  expect_refusal(qqnormGpu(1:3, sigma = -1), "sigma")
  expect_refusal(qqnormGpu(1:3, lower.tail = NA), "lower.tail")
})

test_that("plot.it = FALSE gives the quantiles and draws nothing", {
  skip_without_device()
  withr::local_pdf(NULL)
  blank <- graphics::par("usr")
  got <- expect_silent(qqnormGpu(precip, plot.it = FALSE))
  expect_close(got$x, stats::qqnorm(precip, plot.it = FALSE)$x)
  expect_identical(graphics::par("usr"), blank)
})
