# What the benchmarks of factorisations share: a job is timed, and its result checked.
source("bench/common.R")

# LAPACK's test ratios, which its own suite accepts below 30.
ratio <- function(error, scale = 1) norm(error) / scale / (nrow(error) * .Machine$double.eps)
departure <- function(q) ratio(crossprod(q) - identity_matrix(ncol(q)))

measure <- function(name, x, job, ratios) {
  name <- paste(name, nrow(x))
  if (is_wanted(name)) {
    time <- seconds(function() job(x), 3L)
    worst <- max(ratios(job(x), x))
    stopifnot(worst < 30)
    report(name, time, sprintf("test ratio %.2f", worst))
  }
}
