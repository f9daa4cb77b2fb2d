# Operations that memory bounds, at 16,384 x 16,384 on a GPU.
source("bench/common.R")
set.seed(1)
n <- if (on_gpu) 16384L else 4096L
tile <- matrix(rnorm(n * 127), n)
x <- vclMatrix(vclVector(tile, length = n * n), n, n)
y <- x * 2
column <- x[, n]
row <- x[n, ]

# `passes` counts the matrices that are read or written.
measure <- function(name, job, passes, is_right) {
  if (is_wanted(name)) {
    time <- seconds(job, 21L, brief = TRUE)
    stopifnot(isTRUE(is_right(job())))
    report(name, time, sprintf("%7.1f GB/s", passes * 8e-9 * length(x) / time))
  }
}

near <- function(a, b) all.equal(a, b, tolerance = 1e-12)
measure("x + y", function() x + y, 3, function(z) identical(z[, n], column + 2 * column))
measure("exp(x)", function() exp(x), 2, function(z) near(z[n, ], exp(row)))
measure("sum", function() sum(x), 1, function(z) near(z, sum(rep_len(base::colSums(tile), n))))
measure("max", function() max(x), 1, function(z) identical(z, max(tile)))
measure("rowSums", function() rowSums(x), 1, function(z) near(z[n], sum(row)))
measure("colSums", function() colSums(x), 1, function(z) near(z[n], sum(column)))
measure("t", function() t(x), 2, function(z) identical(z[n, ], column))
