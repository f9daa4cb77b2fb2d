# Sorts, order statistics, scans and rank correlations, with results left on the device.
source("bench/common.R")
set.seed(1)
count <- if (on_gpu) 1e8 else 4e6
side <- if (on_gpu) 8192L else 2048L
v <- vclVector(normals(count, 1L))

measure <- function(name, job, is_right, reps = 5L, brief = FALSE) {
  if (is_wanted(name)) {
    time <- seconds(job, reps, brief)
    stopifnot(isTRUE(is_right(job())))
    report(name, time)
  }
}

near <- function(a, b) all.equal(a, b, tolerance = 1e-12)
ascends <- function(z) all(slice(z, 1, length(z) - 1) <= slice(z, 2, length(z)))
sorts <- function(x) function(z) ascends(z) && isTRUE(near(sum(z), sum(x)))
measure_sort <- function(name, x) measure(name, function() sort(x, keep = TRUE), sorts(x))

measure_sort("sort", v)
measure_sort("sort, floats", vclVector(v, type = "float"))
measure_sort("sort, 1,000 distinct values", round(100 * v) / 7)
measure_sort("sort, two tight clusters", sign(v) + 1e-9 * v)
measure_sort("sort, a tight cluster and outliers", ifelse(abs(v) > 4, v, 1 + 1e-9 * v))
measure("order", function() order(v, keep = TRUE), function(z) sorts(v)(v[z, keep = TRUE]))
measure("median", function() median(v), function(z) sum(v < z) == count / 2)
measure("quantile", function() quantile(v), function(z) sum(v < z[[2L]]) == count / 4)
measure("cumsum", function() cumsum(v), reps = 11L, brief = TRUE, function(z) {
  near(z[c(count / 2, count)], c(sum(slice(v, 1, count / 2)), sum(v)))
})

for (rows in c(side, 1000L, 105L, 104L, 16L)) {
  x <- vclMatrix(slice(v, 1, rows * (side^2 %/% rows)), rows, side^2 %/% rows)
  measure(
    sprintf("sort of each of %d columns of %d", ncol(x), rows),
    function() apply(x, 2, sort, keep = TRUE),
    function(z) identical(z[, ncol(x)], sort(x[, ncol(x)]))
  )
}

correlate <- function(method, rows, cols) {
  x <- vclMatrix(slice(v, 1, rows * cols), rows, cols)
  last <- c(1L, cols)
  measure(
    sprintf("%s cor of %d x %d", method, rows, cols), function() cor(x, method = method),
    function(z) all.equal(z[last, last], cor(x[, last], method = method)), 3L
  )
}
correlate("spearman", 50000L, if (on_gpu) 2000L else 80L)
correlate("kendall", 5000L, if (on_gpu) 200L else 20L)
