# Neighbours, clusters, components and sparse operands. All decide in double, and give R values.

# Distances between the rows of two R matrices.
distances_between <- function(x, y) {
  all <- unname(as.matrix(stats::dist(rbind(x, y))))
  all[seq_len(nrow(x)), nrow(x) + seq_len(nrow(y)), drop = FALSE]
}

recipes$neighbours <- function(x) {
  x <- as_table(x, 2L)
  if (is.null(x)) {
    return(NULL)
  }
  k <- pick(seq_len(nrow(host(x)) - 1L))
  others <- function(d) lapply(seq_len(nrow(d)), function(i) sort(d[i, -i])[seq_len(k)])
  nearest <- function(x) do.call(rbind, others(distances_between(x, x)))
  step(
    bquote(knnGpu(.(x), k = .(k))$nn.dist), like = as.call(c(nearest, x)),
    object = FALSE, ulps = distance_ulps(x)
  )
}

# One iteration from some of the distinct rows, which therefore keep their own clusters.
recipes$kmeans <- function(x) {
  x <- as_table(x, 2L)
  distinct <- if (!is.null(x)) unname(unique(host(x) + 0))
  if (NROW(distinct) < 3L) {
    return(NULL)
  }
  centres <- literal(distinct[sample(nrow(distinct), pick(2:3)), , drop = FALSE])
  from <- function(fit) bquote(suppressWarnings(.(fit))[[.(part)]])
  part <- pick(c("cluster", "centers"))
  step(
    from(bquote(kmeansGpu(.(x), .(centres), 1L))),
    like = from(bquote(kmeans(.(x), .(centres), 1L, algorithm = "Lloyd"))),
    object = FALSE, ulps = nrow(host(x)), size = max(abs(host(x))), type = "double"
  )
}

# With one point enough for a core, the clusters are those of single linkage.
recipes$dbscan <- function(x) {
  x <- as_table(x, 3L)
  # It refuses a triangle of distances as data.
  usable <- !is.null(x) && !clstats:::describe(actual(x)@address)$triangle
  gaps <- if (usable) sort(unique(c(stats::dist(host(x)))))
  wide <- which(diff(gaps) > 1e-6 * gaps[-1L])
  if (length(wide) == 0L) {
    return(NULL)
  }
  eps <- mean(gaps[wide[[pick(seq_len(min(length(wide), nrow(host(x)))))]] + 0:1])
  step(
    bquote(dbscanGpu(.(x), .(eps), 1L)$cluster),
    like = bquote(unname(cutree(hclust(dist(.(x)), "single"), h = .(eps)))), object = FALSE
  )
}

# The solvers stop at a residual of 1e-10 of the largest value.
recipes$components <- function(x) {
  x <- as_table(x)
  if (is.null(x)) {
    return(NULL)
  }
  k <- pick(seq_len(min(dim(host(x)))))
  size <- sqrt(sum(host(x)^2))
  near <- function(call, like, size) {
    step(call, like, FALSE, 1e-10 / epsilon[["double"]], size, type = "double")
  }
  if (chance(0.6)) {
    centre <- chance(0.5)
    return(near(
      bquote(svdsGpu(.(x), .(k), center = .(centre))$d),
      bquote(svd(scale(.(x), .(centre), FALSE))$d[seq_len(.(k))]), size
    ))
  }
  square <- product_step(call("crossprod", x), nrow(host(x)))
  near(
    bquote(eigsGpu(.(square), .(k), "LA")$values),
    bquote(eigen(.(square), TRUE)$values[seq_len(.(k))]), size^2
  )
}

recipes$sparse <- function(x) {
  x <- as_table(x)
  if (is.null(x) || !requireNamespace("Matrix", quietly = TRUE)) {
    return(NULL)
  }
  shape <- c(random_extent() + 1L, ncol(host(x)))
  y <- literal(matrix(stats::rpois(prod(shape), 0.4) / 4, shape[[1L]]))
  sparse <- bquote(Matrix::Matrix(.(y), sparse = TRUE))
  if (chance(0.5)) {
    return(step(
      bquote(unname(tcrossprod(.(x), .(sparse)))), bquote(unname(tcrossprod(.(x), .(y)))),
      ulps = shape[[2L]] + 2, size = tcrossprod(sizes(host(x)), host(y))
    ))
  }
  step(
    bquote(unname(distLazy(.(sparse), .(x))[])), as.call(c(distances_between, y, x)),
    object = FALSE, ulps = distance_ulps(x)
  )
}
