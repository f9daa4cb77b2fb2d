# Nearest neighbours: 50,000 x 300 and 1,000,000 x 100 on a GPU, and less on a CPU device.
source("bench/common.R")
set.seed(1)
n <- if (on_gpu) 50000L else 4000L
x <- matrix(rnorm(n * 300), n)

# Compares some rows' neighbours with the order of all their distances.
verify <- function(data, found, method) {
  rows <- c(1L, sample(nrow(data), 4L), nrow(data))
  pairs <- distance(data, gpuMatrix(data[rows, ], type = typeof(data)), method)[]
  pairs[cbind(rows, seq_along(rows))] <- Inf
  wanted <- apply(pairs, 2L, function(column) sort(column)[seq_len(ncol(found$nn.dist))])
  listed <- pairs[cbind(c(t(found$nn.index[rows, ])), c(col(wanted)))]
  tolerance <- if (typeof(data) == "float") 1e-5 else 2e-12
  stopifnot(
    abs(listed - wanted) <= tolerance * wanted,
    abs(t(found$nn.dist[rows, ]) - wanted) <= tolerance * wanted
  )
}

search <- function(name, data = x, k = 10, method = "euclidean", type = "double", make = vclMatrix,
                   settings = list(), reps = 3L) {
  if (!is_wanted(name)) {
    return(invisible())
  }
  data <- make(data, type = type)
  found <- NULL
  gc()
  clstats:::usage(reset = TRUE)
  time <- with_options(settings, seconds(function() found <<- knnGpu(data, NULL, k, method), reps))
  used <- clstats:::usage()
  path <- path_taken()
  verify(data, found, method)
  report(name, time, sprintf(
    "device peak %.2f GB; longest launch %.0f ms; %s",
    used$peak / 1e9, 1000 * used$longest_launch, path
  ))
}

cat(sprintf("Data: %d x 300, 10 neighbours\n", n))
search("euclidean, double", reps = 7L)
search("euclidean, float", type = "float")
search("without the prefilter", settings = list(clstats.narrow = "none"))
if (has_form("mma")) search("mma.sync form", settings = list(clstats.narrow = "mma"))
search("from host memory", make = gpuMatrix)
search("100 neighbours", k = 100, reps = 1L)
search("3 columns", x[, 1:3], reps = 1L)
search("30 columns", x[, 1:30], reps = 1L)
search("method cosine", method = "cosine", reps = 1L)
search("method manhattan", method = "manhattan", reps = 1L)
search("hard: sorted along a line", x + seq_len(n), reps = 1L)
search("hard: 20 distinct rows", x[sample(20L, n, TRUE), ], reps = 1L)
search("hard: tight far clusters", x * 1e-3 + 1e3 * x[sample(20L, n, TRUE), ], reps = 1L)
search("hard: 1% NA", replace(x, sample(length(x), length(x) / 100), NA), reps = 1L)

many <- if (on_gpu) 1000000L else 20000L
search(
  sprintf("many rows: %d x 100, limit of 3 GB", many), matrix(rnorm(many * 100), many),
  make = gpuMatrix, settings = list(clstats.memory_limit = 3e9), reps = 1L
)
search(sprintf("many rows: %d x 100, on the device", many), normals(many, 100L), reps = 1L)

# As principal components of cells are: the clusters' spreads differ fourfold.
clustered <- function(rows, cols = 50L, clusters = 30L) {
  member <- sample(clusters, rows, TRUE)
  centres <- matrix(rnorm(clusters * cols, sd = 5), clusters)
  normals(rows, cols) * runif(clusters, 0.5, 2)[member] + centres[member, ]
}
search(sprintf("many rows: %d x 50 in 30 clusters", many), clustered(many), reps = 1L)
