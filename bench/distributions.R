# Distribution functions of 1e8 doubles on a GPU, and the Matern covariance at 16,384 x 16,384.
source("bench/common.R")
set.seed(1)
n <- if (on_gpu) 1e8 else 2e6

# `formula` serves both the device's values and R's, against which a sample is checked.
measure <- function(name, x, formula, reference = formula) {
  if (is_wanted(name)) {
    kept <- NULL # Work that nobody can reach any more need not be done.
    time <- seconds(function() kept <<- formula(x), 7L, brief = TRUE)
    some <- round(seq(1, length(x), length.out = 1000L))
    stopifnot(abs(kept[some] / reference(x[some]) - 1) < 1e-12)
    report(name, time, sprintf("%7.1f G/s", 1e-9 * length(x) / time))
  }
}

z <- normals(n / 1000, 1000)
measure("pnorm", z, pnorm)
measure("dnorm", z, dnorm)
measure("plogis", z, plogis)
measure("pt, 7 degrees of freedom", z, function(x) pt(x, 7))
u <- pnorm(z)
measure("qnorm", u, qnorm)
measure("pbeta, shapes 2.5 and 4", u, function(x) pbeta(x, 2.5, 4))
u <- exp(z)
measure("dgamma, shape 2.5", u, function(x) dgamma(x, 2.5))
measure("pgamma, shape 2.5", u, function(x) pgamma(x, 2.5))
measure("besselK, order 1.3", u, function(x) besselK(x, 1.3))
rm(z, u)

# Distances between scattered sites, as a full square, so that neighbouring elements are unrelated.
sites <- vclMatrix(matrix(runif(2 * if (on_gpu) 16384 else 2048), ncol = 2L))
d <- distance(sites, deepcopy(sites))
for (nu in c(1.3, 1.5)) {
  measure(
    paste("maternGpu, smoothness", nu), d, function(d) maternGpu(d, 0.1, nu),
    function(d) {
      x <- pmax(d / 0.1, 1e-10)
      x^nu * besselK(x, nu) / (2^(nu - 1) * gamma(nu))
    }
  )
}
