# Distances: 50,000 x 300 on a GPU, and 4,000 x 300 on a CPU device.
source("bench/common.R")
set.seed(1)
n <- if (on_gpu) 50000L else 4000L
x <- matrix(rnorm(n * 300), n)

# The largest relative difference from stats::dist, over all pairs among the first, the last and
# some random rows. `read` gives the distances for pairs of rows i > j.
worst_error <- function(data, read, method = "euclidean", p = 2) {
  n <- nrow(data)
  rows <- sort(unique(c(1:20, sample(n, if (ncol(data) > 1000L) 20L else 160L), n - 0:19)))
  pairs <- utils::combn(rows, 2L)
  squared <- method == "sqEuclidean"
  exact <- c(stats::dist(data[rows, ], if (squared) "euclidean" else method, p = p))
  if (squared) exact <- exact^2
  got <- read(pairs[2L, ], pairs[1L, ])
  max(ifelse(got == exact, 0, abs(got / exact - 1)))
}

checked <- function(error, type = "double") {
  stopifnot(error <= if (type == "double") 1e-12 else 1e-5)
  sprintf("error %.1e", error)
}

resident_bytes <- function(field) {
  line <- grep(field, readLines("/proc/self/status"), value = TRUE)
  1024 * as.numeric(gsub("[^0-9]", "", line))
}

host_to_host <- function(name, settings = list()) {
  if (!is_wanted(name)) {
    return(invisible())
  }
  with_options(settings, {
    clstats:::usage(reset = TRUE)
    time <- seconds(function() as.dist(dist(gpuMatrix(x))))
    gc()
    gc()
    d <- as.dist(dist(gpuMatrix(x)))
  })
  report(name, time, sprintf(
    "%s; device peak %.2f GB; process peak: the result + %.2f GB",
    checked(worst_error(x, function(i, j) d[(j - 1) * (n - j / 2) + i - j])),
    clstats:::usage()$peak / 1e9, (resident_bytes("VmHWM") - 8 * length(d)) / 1e9
  ))
  invisible(time)
}

on_device <- function(name, data = x, type = "double", method = "euclidean", p = 2, ...) {
  if (!is_wanted(name)) {
    return(invisible())
  }
  v <- vclMatrix(data, type = type)
  with_options(list(...), {
    time <- seconds(function() dist(v, method, p = p), if (p %% 1 == 0) 5L else 1L)
    gc()
    clstats:::usage(reset = TRUE)
    d <- dist(v, method, p = p)
  })
  error <- worst_error(v, function(i, j) d[cbind(i, j)], method, p)
  report(name, time, paste0(checked(error, type), "; ", path_taken()))
}

cat(sprintf("Data: %d x 300\n", n))
ours <- host_to_host("host to host")
host_to_host("host to host, limit of 3 GB", list(clstats.memory_limit = 3e9))
if (!on_gpu && !is.null(ours)) {
  base <- system.time(stats::dist(x))[["elapsed"]]
  report("stats::dist", base, sprintf("%.1f times as long", base / ours))
}

on_device("euclidean, double")
on_device("euclidean, float", type = "float")
on_device("hard: an offset of 1e8", x + 1e8)
on_device("hard: tight far clusters", x * 1e-3 + 1e3 * x[sample(20L, n, TRUE), ])
on_device("hard: 10% NA", replace(x, sample(length(x), length(x) / 10), NA))
on_device("hard: all three", replace(
  x * 1e-3 + 1e3 * x[sample(20L, n, TRUE), ] + 1e8, sample(length(x), length(x) / 10), NA
))
for (method in c("manhattan", "sqEuclidean", "maximum", "canberra")) {
  on_device(paste("method", method), method = method)
}
on_device("method binary", x > 0.5, method = "binary")
on_device("method minkowski, p = 3", method = "minkowski", p = 3)
if (on_gpu) on_device("method minkowski, p = 2.5", method = "minkowski", p = 2.5)

# Bray-Curtis on counts, by name and as a function. vegan gets 1,000 rows.
if (is_wanted("bray")) {
  counts <- floor(exp(normals(n, 300L)))
  few <- counts[seq_len(1000L), ]
  peer <- system.time(wanted <- vegan::vegdist(few))[["elapsed"]]
  report("bray: vegdist of 1,000 rows", peer, sprintf("%.1f s for all", peer * (n / 1000)^2))
  methods <- list(name = "bray", "function" = function(a, b) sum(abs(a - b)) / sum(a + b))
  for (by in names(methods)) {
    time <- seconds(function() dist(counts, methods[[by]]))
    got <- as.dist(dist(counts, methods[[by]])[seq_len(1000L), seq_len(1000L)])
    report(paste("bray by", by), time, checked(max(abs(got / wanted - 1))))
    gc()
  }
}

# Beside stats::dist, from host to host, where few rows leave most of a tile empty.
for (shape in list(c(20L, 10000L), c(300L, 300L))) {
  for (method in c("canberra", "minkowski")) {
    for (type in c("double", "float")) {
      name <- sprintf("small: %s, %s, %d x %d", method, type, shape[[1L]], shape[[2L]])
      if (!is_wanted(name)) next
      data <- matrix(rnorm(prod(shape)), shape[[1L]])
      job <- function() as.dist(dist(gpuMatrix(data, type = type), method, p = 2.5))
      time <- seconds(job, 21L)
      peer <- seconds(function() stats::dist(data, method, p = 2.5), 21L)
      report(name, time, sprintf("stats::dist %.2f ms", 1000 * peer))
    }
  }
}

on_device("portable form, double", clstats.form = "portable")
on_device("portable form, float", type = "float", clstats.form = "portable")

if (on_gpu) {
  on_device("wide: 10,000 x 20,000", normals(10000L, 20000L))
  on_device("wide: 10,000 x 50,000 integers", genotypes(), type = "integer")
  if (has_form("mma")) {
    on_device("wide: mma.sync form", normals(10000L, 20000L), clstats.narrow = "mma")
  }
  # On both sides of the widths from which int8 pays, and of a slice.
  for (cols in c(768L, 1280L, 2048L, 4096L, 4097L)) {
    on_device(paste("width", cols), normals(20000L, cols))
    on_device(paste("width", cols, "without int8"), normals(20000L, cols), clstats.narrow = "none")
  }
}

if (is_wanted("start")) {
  times <- replicate(3L, as.numeric(in_fresh_r(quote({
    x <- matrix(rnorm(1e5), 1000L)
    load <- system.time(library(clstats))[["elapsed"]]
    first <- system.time(as.dist(dist(gpuMatrix(x))))[["elapsed"]]
    cat(load, first, sep = "\n")
  }))))
  report("start: library(clstats)", stats::median(times[1L, ]))
  report("start: first dist of 1,000 x 100, empty caches", stats::median(times[2L, ]))
}
