# Ordination, silhouettes and permutation tests. Each job checks its result. The peers run on
# samples that they can finish, beside clstats on the same samples.
source("bench/common.R")

n <- if (on_gpu) 20000L else 2000L
named <- function(what, rows = n) sprintf("%s, %s samples", what, format(rows, big.mark = ","))
agrees <- function(got, wanted) stopifnot(isTRUE(all.equal(got, wanted, check.attributes = FALSE)))

# Abundances of 50 species along five gradients.
abundances <- function(rows) exp(normals(rows, 5L) %*% normals(5L, 50L) / 3 + normals(rows, 50L))
bray <- function(rows = n) dist(abundances(rows), "bray")

# With 10 degrees of freedom.
variables <- function(rows = n) {
  data.frame(site = factor(sample(9L, rows, TRUE)), depth = rnorm(rows), ph = rnorm(rows))
}

# Reports the time of `job`, and returns its last value.
timed <- function(name, job, reps = 1L) {
  value <- NULL
  report(name, seconds(function() value <<- job(), reps))
  value
}

# Each of `ours` and `theirs` is a function of the permutations.
beside_peer <- function(name, peer, rows, ours, theirs, part, count = 999L) {
  orders <- t(replicate(count, sample.int(rows)))
  own <- seconds(function() ours(orders), 1L)
  other <- system.time(wanted <- theirs(orders))[["elapsed"]]
  agrees(part(ours(orders)), part(wanted))
  report(name, own, sprintf("%s %.1f s, %.0f times as long", peer, other, other / own))
}

# The largest residual of the axes as eigenvectors of Gower's matrix, relative to the first value.
check_axes <- function(d, points) {
  values <- colSums(points^2)
  axes <- sweep(points, 2L, sqrt(values), "/")
  misfit <- scale((d^2 %*% axes)[], scale = FALSE) / -2 - sweep(axes, 2L, values, "*")
  stopifnot(ncol(points) == 10L, sqrt(colSums(misfit^2)) < 2e-10 * values[[1L]])
}

set.seed(1)
if (is_wanted(name <- named("cmdscale, stored"))) {
  d <- bray()
  check_axes(d, timed(name, function() cmdscale(d, 10), 3L))
}

rows <- if (on_gpu) 200000L else 4000L
if (is_wanted(name <- named("cmdscale, lazy", rows))) {
  d <- distLazy(abundances(rows), method = "bray")
  check_axes(d, timed(name, function() cmdscale(d, 10)))
}

rows <- if (on_gpu) 1000000L else 20000L
if (is_wanted(name <- named("silhouette, lazy, 10 groups", rows))) {
  groups <- sample(10L, rows, TRUE)
  d <- distLazy(normals(rows, 50L) + groups / 4)
  widths <- timed(name, function() cluster::silhouette(groups, d))
  means <- tapply(d[rows, ][-rows], groups[-rows], mean)
  own <- means[[groups[[rows]]]]
  other <- min(means[-groups[[rows]]])
  agrees(widths[rows, 3L], (other - own) / max(own, other))
}

if (is_wanted(name <- named("PERMANOVA"))) {
  d <- bray()
  data <- variables()
  table <- timed(name, function() permanovaGpu(d ~ site + depth + ph, data))
  stopifnot(sum(table$Df[1:3]) == 10, abs(colMeans(attr(table, "F.perm")) - 1) < 0.1)
}

for (method in c("pearson", "spearman")) {
  if (is_wanted(name <- named(paste("Mantel,", method)))) {
    d <- bray()
    e <- d + bray()
    found <- timed(name, function() mantelGpu(d, e, method))
    stopifnot(found$signif == 0.001, abs(mean(found$perm)) < stats::sd(found$perm) / 4)
  }
}

if (is_wanted(name <- named("ANOSIM, 9 groups"))) {
  d <- bray()
  site <- variables()$site
  found <- timed(name, function() anosimGpu(d, site))
  within <- unclass(found$class.vec) > 1L
  gap <- mean(found$dis.rank[!within]) - mean(found$dis.rank[within])
  stopifnot(abs(found$statistic - gap / (length(within) / 2)) < 1e-10)
  rm(found, within)
}

if (is_wanted(name <- named("peer: cmdscale", 1000L))) {
  d <- bray(1000L)
  other <- system.time(wanted <- stats::cmdscale(as.dist(d), 10))[["elapsed"]]
  agrees(abs(cmdscale(d, 10)), abs(wanted))
  report(name, seconds(function() cmdscale(d, 10), 1L), sprintf("stats %.1f s", other))
}

if (is_wanted(name <- named("peer: adonis2, 99 permutations", 2000L))) {
  d <- as.dist(bray(2000L))
  data <- variables(2000L)
  beside_peer(
    name, "vegan", 2000L, function(p) permanovaGpu(d ~ site + depth + ph, data, p),
    function(p) vegan::adonis2(d ~ site + depth + ph, data, p, by = "terms"), as.matrix, 99L
  )
}

if (is_wanted(name <- named("peer: mantel", 500L))) {
  d <- as.dist(bray(500L))
  e <- as.dist(bray(500L))
  beside_peer(
    name, "vegan", 500L, function(p) mantelGpu(d, e, permutations = p),
    function(p) vegan::mantel(d, e, permutations = p), function(found) found$perm
  )
}

if (is_wanted(name <- named("peer: anosim", 500L))) {
  d <- as.dist(bray(500L))
  site <- variables(500L)$site
  beside_peer(
    name, "vegan", 500L, function(p) anosimGpu(d, site, p), function(p) vegan::anosim(d, site, p),
    function(found) found$perm
  )
}
