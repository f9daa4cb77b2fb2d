# Small factorisations, one at a time and in batches, in double. A CPU device gets fewer members.
source("bench/common.R")
set.seed(1)

# The largest of LAPACK's test ratios, which its own suite accepts below 30, over all members.
worst_ratio <- function(error, x) {
  norms <- function(batch) apply(matrix(colSums(abs(batch))[], nrow(batch)), 2L, max)
  worst <- max(norms(error) / norms(x)) / (nrow(x) * .Machine$double.eps)
  stopifnot(worst < 30)
  sprintf("test ratio %.2f", worst)
}

definite_batch <- function(n, count) {
  z <- normals(n, n * count)
  x <- gemmBatch(z, z, transB = TRUE, batch = count)
  diagBatch(x) <- diagBatch(x) + n
  x
}

for (shape in list(c(200, 1), c(16, 100000), c(64, 10000), c(500, 1000))) {
  n <- shape[[1L]]
  count <- if (on_gpu) shape[[2L]] else ceiling(shape[[2L]] / 50)
  name <- if (count == 1) paste("chol", n) else sprintf("cholBatch, %.0f of order %.0f", count, n)
  if (is_wanted(name)) {
    x <- definite_batch(n, count)
    job <- if (count == 1) function() chol(x) else function() cholBatch(x)
    time <- seconds(job, 3L, brief = TRUE)
    r <- job()
    report(name, time, worst_ratio(gemmBatch(r, r, transA = TRUE, batch = count) - x, x))
  }
}

if (is_wanted("solve 5")) {
  a <- vclMatrix(rnorm(25), 5L)
  for (b in list(vclVector(rnorm(5)), rnorm(5))) {
    time <- seconds(function() for (k in 1:500) solve(a, b), 3L) / 500
    name <- paste("solve 5 x 5,", if (isS4(b)) "on the device" else "with a right side from R")
    cat(sprintf("%-52s %10.1f us a call\n", name, 1e6 * time))
  }
}

# The log-likelihood of a Gaussian process with a nugget, from the distances on.
likelihoods <- function(d, y, range, smoothness) {
  k <- maternGpu(d, range, smoothness)
  diagBatch(k) <- diagBatch(k) + 0.01
  r <- cholBatch(k)
  z <- backsolveBatch(r, y, transpose = TRUE)
  (-colSums(log(diagBatch(r))) - colSums(z^2) / 2)[]
}

# The same in base R, which evaluates the covariance on one triangle.
likelihood_in_r <- function(d, y, range, smoothness) {
  x <- d / range
  k <- diag(1.01, length(y))
  k[above] <- if (smoothness == 0.5) {
    exp(-x)
  } else {
    x^smoothness * besselK(x, smoothness) / (2^(smoothness - 1) * gamma(smoothness))
  }
  r <- chol(k)
  -sum(log(diag(r))) - sum(backsolve(r, y, transpose = TRUE)^2) / 2
}

# Of all threads, for one run.
cpu_seconds <- function(job) {
  stats::median(replicate(3L, sum(system.time(job())[c("user.self", "sys.self")])))
}

n <- if (on_gpu) 500L else 200L
count <- if (on_gpu) 1000L else 100L
sites <- matrix(runif(2L * n), n)
y <- rnorm(n)
ranges <- runif(count, 0.05, 0.5)
above <- which(upper.tri(diag(n)))
for (smoothness in list(runif(count, 0.5, 2.5), rep(0.5, count))) {
  kind <- if (all(smoothness == 0.5)) "exponential" else "any smoothness"
  name <- sprintf("likelihood, %d sets, n = %d, %s", count, n, kind)
  if (!is_wanted(name)) next
  d <- dist(vclMatrix(sites))
  data <- vclVector(y)
  apart <- as.matrix(dist(sites))[above]
  checked <- seq_len(if (on_gpu) 3L else count)
  ours <- function() likelihoods(d, data, ranges, smoothness)
  in_r <- function() {
    vapply(checked, function(k) likelihood_in_r(apart, y, ranges[[k]], smoothness[[k]]), 0)
  }
  stopifnot(isTRUE(all.equal(ours()[checked], in_r(), tolerance = 1e-9)))
  if (on_gpu) {
    report(name, seconds(ours, 3L))
  } else {
    report(name, seconds(ours, 3L), sprintf("%.0f ms of CPU", 1000 * cpu_seconds(ours)))
    report("  base R", seconds(in_r, 3L), sprintf("%.0f ms of CPU", 1000 * cpu_seconds(in_r)))
  }
}
