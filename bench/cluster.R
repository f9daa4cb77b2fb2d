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

k <- if (on_gpu) 1000L else 100L # With few rows for each centre, the steps would end too soon.
lloyd_step(sprintf("Lloyd step: %d x 50, %d centres", many, k), function() normals(many, 50L), k)
lloyd_step("Lloyd step: the same in 30 clusters", function() clustered(many, 50L), k)
lloyd_step("Lloyd step: 30 centres", function() normals(many, 50L), 30L)

if (is_wanted("k-means++")) {
  x <- clustered(many, 50L)
  # A single start may miss a cluster.
  time <- seconds(function() fit <<- kmeansGpu(x, 30L, nstart = 3L), 1L)
  stopifnot(abs(fit$size / (many / 30) - 1) < 0.2)
  report("k-means++ and Lloyd to the end, 30 clusters, 3 starts", time)
}

# Squared distances from one row of an R matrix to all.
squares_from <- function(x, row) {
  Reduce(`+`, lapply(seq_len(ncol(x)), function(j) (x[, j] - x[[row, j]])^2))
}

# Gives the job's value, and reports its second run, in which the device's peak is counted afresh.
# Less data would not build all the kernels.
timed <- function(name, job, remark) {
  job()
  gc()
  clstats:::usage(reset = TRUE)
  time <- system.time(value <- job(), gcFirst = FALSE)[["elapsed"]]
  peak <- clstats:::usage()$peak / 1e9
  report(name, time, sprintf("device peak %.2f GB; %s", peak, remark(value)))
  value
}

# Checks every row's being core or noise by knnGpu(), that core neighbours share their cluster, and
# some core points against all the rows.
density <- function(name, make, eps) {
  if (!is_wanted(name)) {
    return(invisible())
  }
  x <- make()
  cluster <- timed(name, function() dbscanGpu(x, eps)$cluster, function(cluster) {
    sprintf("%d clusters, %.0f%% noise", max(cluster), 100 * mean(cluster == 0L))
  })
  near <- knnGpu(x, k = 4L)
  core <- near$nn.dist[, 4L] <= eps
  reaches <- near$nn.dist <= eps & core[near$nn.index]
  nearest <- near$nn.index[cbind(seq_along(core), max.col(reaches, "first"))]
  stopifnot(
    (cluster > 0L) == (core | rowSums(reaches) > 0),
    (cluster == cluster[nearest])[rowSums(reaches) > 0]
  )
  x <- x[]
  for (row in sample(which(core), 3L)) {
    stopifnot(cluster[core & squares_from(x, row) <= eps^2] == cluster[[row]])
  }
}

ten <- function() clustered(many, 10L)
density(sprintf("DBSCAN: %d x 10 in 30 clusters", many), ten, if (on_gpu) 2 else 3)
density("DBSCAN: one normal cloud", function() normals(many, 10L), if (on_gpu) 1.2 else 2)
density("DBSCAN: 30 clusters, huge eps", ten, 1e6)

# Each row first joins at the distance of its nearest neighbour.
single <- function(name, make) {
  if (!is_wanted(name)) {
    return(invisible())
  }
  x <- make()
  tree <- timed(name, function() hclust(distLazy(x), "single"), function(tree) "")
  leaves <- tree$merge < 0L
  nearest <- knnGpu(x, k = 1L)$nn.dist[-tree$merge[leaves]]
  stopifnot(tree$height[row(leaves)[leaves]] == nearest)
}

single(sprintf("single linkage: %d x 10 in 30 clusters", many), ten)
single("single linkage: one normal cloud", function() normals(many, 10L))

# The squared heights add up to twice the sum of squares. The tree of the first 10,000 rows is that
# of the stored distances.
ward <- function(name, make) {
  if (!is_wanted(name)) {
    return(invisible())
  }
  x <- make()[]
  some <- x[seq_len(min(10000L, nrow(x))), ]
  stored <- hclust(dist(vclMatrix(some)), "ward.D2")
  stopifnot(identical(hclust(distLazy(some), "ward.D2")$merge, stored$merge))
  tree <- with_options(list(clstats.memory_limit = 3e9), {
    timed(name, function() hclust(distLazy(x), "ward.D2"), function(tree) "limit of 3 GB")
  })
  total <- sum(scale(x, scale = FALSE)^2)
  stopifnot(abs(sum(tree$height^2) / (2 * total) - 1) < 1e-10)
}

ward(sprintf("ward.D2: %d x 50 in 30 clusters", many / 5), function() clustered(many / 5, 50L))
ward("ward.D2: one normal cloud", function() normals(many / 5, 50L))
