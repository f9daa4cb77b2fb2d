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

recipes$named_distance <- function(x) {
  x <- as_table(x)
  if (is.null(x) || !all(host(x) > 0)) {
    return(NULL)
  }
  formulas <- list(
    bray = function(a, b) sum(abs(a - b)) / sum(a + b), hamming = function(a, b) sum(a != b),
    hellinger = function(a, b) sqrt(sum((sqrt(a / sum(a)) - sqrt(b / sum(b)))^2))
  )
  method <- pick(names(formulas))
  all_pairs <- function(x) {
    rows <- seq_len(nrow(x))
    outer(rows, rows, Vectorize(function(i, j) formulas[[method]](x[i, ] + 0, x[j, ] + 0) + 0))
  }
  step(
    bquote(unname(dist(.(x), .(method)))), as.call(c(all_pairs, x)),
    ulps = 2 * ncol(host(x)) + 8, size = 1
  )
}

# Each statistic is worked out from its definition, for two groups.
recipes$compare_groups <- function(x) {
  d <- stored_distances(x)
  if (is.null(d) || !is_moderate(d)) {
    return(NULL)
  }
  rows <- nrow(host(d))
  groups <- sample(rep_len(1:2, rows))
  same <- outer(groups, groups, "==")
  mates <- rowSums(same)
  order <- rbind(sample(rows))
  forms <- pick(list(
    list(
      bquote(permanovaGpu(.(d) ~ g, data.frame(g = factor(.(groups))), .(order))$R2[[1L]]),
      function(d) 1 - sum(d^2 * same / mates) / sum(d^2 / rows)
    ),
    list(bquote(anosimGpu(.(d), .(groups), .(order))$statistic), function(d) {
      ranks <- rank(d[lower.tri(d)])
      within <- same[lower.tri(d)]
      (mean(ranks[!within]) - mean(ranks[within])) / (length(ranks) / 2)
    }),
    list(bquote(unname(cluster::silhouette(.(groups), .(d))[, 3L])), function(d) {
      own <- rowSums(d * same) / (mates - 1)
      other <- rowSums(d * !same) / (rows - mates)
      unname((other - own) / pmax(own, other))
    })
  ))
  step(forms[[1L]], as.call(c(forms[[2L]], d)), object = FALSE, ulps = 100 * rows, size = 1)
}
