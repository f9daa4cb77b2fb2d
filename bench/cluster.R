# k-means, DBSCAN and trees of lazy distances: up to 1,000,000 rows on a GPU, and less on a CPU
# device. Each result is checked.
source("bench/common.R")
set.seed(1)
many <- if (on_gpu) 1000000L else 20000L

# As principal components of cells are: the clusters' spreads differ fourfold.
clustered <- function(rows, cols, clusters = 30L) {
  member <- sample(clusters, rows, TRUE)
  centres <- matrix(rnorm(clusters * cols, sd = 5), clusters)
  normals(rows, cols) * runif(clusters, 0.5, 2)[member] + centres[member, ]
}

# A step's time is the difference between a long run and a short one.
lloyd_step <- function(name, make, k) {
  if (!is_wanted(name)) {
    return(invisible())
  }
  x <- make()
  centres <- x[seq_len(k), ]
  run <- function(steps) suppressWarnings(kmeansGpu(x, centres, iter.max = steps))
  short <- seconds(function() run(1L), 3L)
  long <- seconds(function() run(21L), 3L)
  before <- run(20L)
  fit <- run(21L)
  rows <- sample(nrow(x), 200L)
  nearest <- apply(x[rows, ], 1L, function(row) which.min(colSums((t(before$centers) - row)^2)))
  means <- rowsum(x, fit$cluster)[] / fit$size
  stopifnot(fit$iter > 21L, fit$cluster[rows] == nearest, abs(fit$centers - means) < 1e-11)
  report(name, (long - short) / 20, sprintf("a call of one step takes %.0f ms", 1000 * short))
}

lloyd_step(sprintf("Lloyd step: %d x 50, 1000 centres", many), function() normals(many, 50L), 1000L)
lloyd_step("Lloyd step: the same in 30 clusters", function() clustered(many, 50L), 1000L)
lloyd_step("Lloyd step: 30 centres", function() normals(many, 50L), 30L)

if (is_wanted("k-means++")) {
  x <- clustered(many, 50L)
  time <- seconds(function() fit <<- kmeansGpu(x, 30L), 1L)
  stopifnot(abs(fit$size / (many / 30) - 1) < 0.2)
  report("k-means++ and Lloyd to the end, 30 clusters", time, paste(fit$iter, "iterations"))
}
