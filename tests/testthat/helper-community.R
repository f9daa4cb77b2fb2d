# Samples of counts, their variables, and permutations of them.

community_counts <- function(n, species = 6L, seed = 1L) {
  withr::with_seed(seed, matrix(as.double(stats::rpois(n * species, 1:5)), n))
}

community_variables <- function(n, seed = 1L) {
  withr::with_seed(seed, data.frame(
    site = sample(rep_len(letters[1:3], n)), wet = sample(rep_len(c(TRUE, FALSE), n)),
    depth = stats::rnorm(n)
  ))
}

shuffles <- function(n, count, seed = 1L) {
  withr::with_seed(seed, t(replicate(count, sample.int(n))))
}

# Manhattan distances of counts are exact in every type, and have many ties.
distance_forms <- function(x, lazy = TRUE) {
  forms <- list(
    gpuMatrix = dist(gpuMatrix(x), "manhattan"),
    float = dist(vclMatrix(x, type = "float"), "manhattan"),
    square = vclMatrix(as.matrix(stats::dist(x, "manhattan"))),
    lazy = if (lazy) distLazy(vclMatrix(x), method = "manhattan")
  )
  Filter(Negate(is.null), forms)
}

# The value of `code`, which must keep to a limit of `bytes` more than the device holds.
expect_within_memory <- function(bytes, code) {
  gc()
  limit <- clstats:::usage()$in_use + bytes
  withr::local_options(clstats.memory_limit = limit)
  clstats:::usage(reset = TRUE)
  force(code)
  testthat::expect_lte(clstats:::usage()$peak, limit)
  invisible(code)
}

# Mantel's correlation for each row of `orders`.
permuted_correlations <- function(x, y, orders, method = "pearson") {
  x <- as.matrix(x)
  apply(orders, 1L, function(p) stats::cor(c(as.dist(x[p, p])), c(as.dist(y)), method = method))
}

halves <- function(x) rep_len(1:2, nrow(x))

# The method itself, so that the catalogue does not need cluster.
lazy_silhouette <- function(x) clstats:::silhouette_of_groups(halves(x), distLazy(x))[, 3L]

# Of two groups.
widths_by_definition <- function(d, groups) {
  same <- outer(groups, groups, "==")
  own <- rowSums(d * same) / (rowSums(same) - 1)
  other <- rowSums(d * !same) / rowSums(!same)
  (other - own) / pmax(own, other)
}

anosim_by_definition <- function(d, groups) {
  ranks <- rank(as.dist(d))
  same <- stats::dist(groups) == 0
  (mean(ranks[!same]) - mean(ranks[same])) / (length(ranks) / 2)
}

# Between the groups, within them, and in all.
squares_by_definition <- function(d, groups) {
  within <- sum(d^2 * outer(groups, groups, "==") / tabulate(groups)[groups]) / 2
  total <- sum(d^2) / (2 * nrow(d))
  c(total - within, within, total)
}
