# Truncated SVDs, and the chain from sparse counts to clusters. Each job checks its result.
source("bench/common.R")

# Reports the time of `job`, and returns its last value.
timed <- function(name, job, reps = 3L) {
  value <- NULL
  report(name, seconds(function() value <<- job(), reps))
  value
}

# `forward` and `backward` multiply a vector by the matrix and by its transpose, on the host.
check_triplets <- function(found, forward, backward) {
  k <- length(found$d)
  misfits <- c(
    sum((forward(found$v[, k]) - found$d[[k]] * found$u[, k])^2),
    sum((backward(found$u[, k]) - found$d[[k]] * found$v[, k])^2)
  )
  stopifnot(sqrt(misfits) < 1e-10 * found$d[[1L]], abs(crossprod(found$v) - diag(k)) < 1e-12)
}

# Counts of 2,000 genes, a tenth of them not zero, in cells of 30 types. Each gene is commoner in
# some types than in others.
sparse_counts <- function(rows, cols = 2000L) {
  types <- vclVector(rep_len(1:30, rows))
  columns <- lapply(seq_len(cols / 100L), function(group) {
    rates <- vclMatrix(matrix(stats::rgamma(30L * 100L, 2, 18.4), 30L))[types, , keep = TRUE]
    counts <- floor(log(pnorm(normals(rows, 100L))) / log(-expm1(-rates)))
    at <- which(counts > 0)[]
    list(i = (at - 1L) %% rows, sizes = colSums(counts > 0)[], x = counts[at])
  })
  joined <- function(part) unlist(lapply(columns, `[[`, part))
  methods::new(
    methods::getClass("dgCMatrix", where = asNamespace("Matrix")),
    i = joined("i"), p = c(0L, as.integer(cumsum(joined("sizes")))), x = joined("x"),
    Dim = c(rows, cols)
  )
}

set.seed(1)
rows <- if (on_gpu) 50000L else 5000L
if (is_wanted(name <- sprintf("50 components, dense %d x 2000", rows))) {
  x <- normals(rows, 200L) %*% (normals(200L, 2000L) * 0.98^(1:200)) + normals(rows, 2000L)
  found <- timed(name, function() svdsGpu(x, 50), 5L)
  check_triplets(found, function(v) (x %*% v)[], function(u) crossprod(x, u)[])
  stopifnot(all.equal(found$d^2, eigen(crossprod(x), TRUE, TRUE)$values[1:50], tolerance = 1e-12))
  rm(x)
}

rows <- if (on_gpu) 500000L else 10000L
components <- sprintf("50 centred components, sparse %d x 2000", rows)
chain <- "chain: those, 15 neighbours and 30 clusters"
if (is_wanted(components) || is_wanted(chain)) x <- sparse_counts(rows)

if (is_wanted(components)) {
  found <- timed(components, function() svdsGpu(x, 50, center = TRUE))
  means <- Matrix::colMeans(x)
  check_triplets(
    found, function(v) as.vector(x %*% v) - sum(means * v),
    function(u) as.vector(u %*% x) - means * sum(u)
  )
}

if (is_wanted(chain)) {
  found <- timed(chain, function() {
    found <- svdsGpu(x, 50, nv = 0, center = TRUE)
    scores <- sweep(vclMatrix(found$u), 2L, found$d, "*")
    list(scores = scores, near = knnGpu(scores, k = 15), clusters = kmeansGpu(scores, 30))
  })
  gaps <- distance(found$scores[1L, , drop = FALSE], found$scores)[]
  stopifnot(identical(found$near$nn.index[1L, ], order(gaps)[2:16]))
  nearest <- knnGpu(found$clusters$centers, found$scores, k = 1)$nn.index
  stopifnot(mean(nearest == found$clusters$cluster) > 0.999)
}
