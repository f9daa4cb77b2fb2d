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
  finished(function() gemmBatch(z, z, transB = TRUE, batch = count) + c(diag(n, n)))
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
