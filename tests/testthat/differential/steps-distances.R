# Lazy distances, those that are functions, and the analyses of distances.

# A table of up to 65 finite rows, or NULL.
as_table <- function(x, least_rows = 1L) {
  x <- as_matrix(x)
  a <- host(x)
  fits <- nrow(a) >= least_rows && nrow(a) <= 65L && ncol(a) > 0L
  if (fits && all(is.finite(a)) && is_moderate(x)) x
}

distance_ulps <- function(x) tolerance_for(real_type(c(x))) / epsilon[[real_type(c(x))]]

recipes$lazy <- function(x) {
  x <- as_table(x)
  if (is.null(x)) {
    return(NULL)
  }
  method <- pick(c("euclidean", "manhattan"))
  rows <- nrow(host(x))
  weights <- abs(stats::rnorm(rows * pick(1:3)))
  use <- pick(list(
    quote(rowSums(d)[]), quote(colMeans(sqrt(d))[]), quote(max(d)), quote(sum(d / 2)),
    bquote(d[.(pick(seq_len(rows))), ]), bquote((d %*% matrix(.(weights), .(rows)))[])
  ))
  with_d <- function(d) call("unname", do.call(substitute, list(use, list(d = d))))
  step(
    with_d(bquote(distLazy(.(x), method = .(method)))),
    like = with_d(bquote(as.matrix(dist(.(x), .(method))))),
    object = FALSE, ulps = distance_ulps(x) + rows
  )
}

# Single linkage has the same heights whichever way ties go, and Ward's squares the same sum.
recipes$lazy_tree <- function(x) {
  x <- as_table(x, 2L)
  if (is.null(x)) {
    return(NULL)
  }
  of <- pick(list(
    function(d) bquote(hclust(.(d), "single")$height),
    function(d) bquote(sum(hclust(.(d), "ward.D2")$height^2))
  ))
  step(
    of(bquote(distLazy(.(x)))), like = of(bquote(dist(.(x)))),
    object = FALSE, ulps = 2 * distance_ulps(x) + nrow(host(x))
  )
}

recipes$traced <- function(x) {
  x <- as_table(x)
  if (is.null(x)) {
    return(NULL)
  }
  method <- pick(expression(
    function(a, b) sum(abs(a - b)) / (1 + sum(abs(a) + abs(b))),
    function(a, b) max(pmin(abs(a), abs(b))) + mean(a != b)
  ))
  like <- bquote(outer(
    seq_len(nrow(.(x))), seq_len(nrow(.(x))),
    Vectorize(function(i, j) (.(method))(.(x)[i, ] + 0, .(x)[j, ] + 0))
  ))
  step(bquote(unname(distance(.(x), .(x), .(method)))), like, ulps = 2 * ncol(host(x)) + 8)
}

# What the distances must be checked against is their own rounded values.
stored_distances <- function(x) {
  x <- as_table(x, 4L)
  if (!is.null(x) && !anyDuplicated(host(x))) recipes$dist(x)
}

recipes$ordinate <- function(x) {
  d <- stored_distances(x)
  if (is.null(d) || !is_moderate(d)) {
    return(NULL)
  }
  first_value <- function(d) bquote(sum(cmdscale(.(d), 1)^2))
  # The solver stops at a residual of 1e-10, or 1e-7 in float, of the largest absolute eigenvalue.
  ulps <- if (real_type(c(d)) == "float") 8 else 1e-10 / epsilon[["double"]]
  step(first_value(d), object = FALSE, ulps = ulps, size = sqrt(sum(host(d)^4)))
}

recipes$mantel <- function(x) {
  d <- stored_distances(x)
  if (is.null(d) || !is_moderate(d) || stats::sd(as.dist(host(d))) < mean(host(d)) / 100) {
    return(NULL)
  }
  rows <- nrow(host(d))
  order <- sample(rows)
  step(
    bquote(mantelGpu(.(d), .(d), permutations = rbind(.(order)))$perm),
    like = bquote(cor(as.dist(.(d)[.(order), .(order)]), as.dist(.(d)))),
    object = FALSE, ulps = 100 * rows, size = 1
  )
}
