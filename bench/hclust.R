# Hierarchical clustering of 20,000 rows on a GPU, and 4,000 on a CPU device. The jobs named
# "fastcluster" time that package once on the same distances, and compare the trees.
source("bench/common.R")
set.seed(1)
n <- if (on_gpu) 20000L else 4000L
x <- matrix(rnorm(n * 300), n)

cluster <- function(name, d, method, settings = list(), reps = 3L) {
  if (!is_wanted(name)) {
    return(invisible())
  }
  tree <- NULL
  time <- with_options(settings, seconds(function() {
    clstats:::usage(reset = TRUE)
    tree <<- hclust(d, method)
  }, reps))
  report(name, time, sprintf("%d launches", clstats:::usage()$launches))
  if (is_wanted("fastcluster") && requireNamespace("fastcluster", quietly = TRUE)) {
    pairs <- as.dist(d)
    peer <- system.time(theirs <- fastcluster::hclust(pairs, method))[["elapsed"]]
    stopifnot(identical(tree$merge, theirs$merge), abs(tree$height / theirs$height - 1) < 1e-12)
    report("  fastcluster", peer, sprintf("%.1f times as long; the same tree", peer / time))
  }
}

cat(sprintf("Data: %d x 300\n", n))
d <- dist(vclMatrix(x))
for (method in c("average", "complete", "single", "ward.D2")) {
  cluster(paste("on the device:", method), d, method)
}
cluster("distances in host memory: average", dist(gpuMatrix(x)), "average", reps = 1L)
cluster("chain: average", dist(vclMatrix(cbind(1.001^seq_len(n)))), "average", reps = 1L)

d <- dist(gpuMatrix(x[seq_len(n / 2), ]))
for (method in c("average", "single", "centroid")) {
  name <- sprintf("on the host, %d rows: %s", n / 2, method)
  cluster(name, d, method, list(clstats.memory_limit = 1e6), reps = 1L)
}

if (on_gpu && is_wanted("matrix to tree")) {
  x <- matrix(rnorm(50000 * 300), 50000)
  for (family in c("vclMatrix", "gpuMatrix")) {
    time <- seconds(function() hclust(dist(match.fun(family)(x)), "average"), 1L)
    report(paste("matrix to tree: 50,000 x 300 as a", family), time)
  }
}
