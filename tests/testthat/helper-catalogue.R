# The catalogue: an operation of every sort, with base R's answer. The tests of kernels, faults and
# leaks run it, as do tools/oclgrind, tools/sanitize and tools/gctorture.

# Functions that make the values. `n` counts rows, `p` columns, and `order` a square's side.
catalogue_data <- function(n = 21L, p = 9L, order = 10L) {
  list(
    x = function() random_matrix(n, p),
    y = function() random_matrix(n + 2L, p, seed = 2L),
    target = function() random_matrix(n, p, seed = 3L), # A failed call may leave it partly changed.
    with_na = function() sprinkle(random_matrix(n, p), NA, 0.02),
    flags = function() sprinkle(1 * random_matrix(n, p, "logical"), Inf, 0.02),
    signs = function() random_matrix(n, p, "logical"),
    whole = function() random_matrix(n, p, "integer"),
    ties = function() random_matrix(n, p)[rep_len(1:3, n), ],
    positive = function() abs(random_matrix(n, p)),
    remote = function() random_matrix(n, p) + 1e5,
    broad = function() random_matrix(n, 33L),
    broad_with_na = function() sprinkle(random_matrix(n, 33L), NA, 0.01),
    crowded = function() random_matrix(2L, p)[rep_len(1:2, 1100L), ],
    wide = function() random_matrix(4L, 513L),
    tall = function() random_matrix(515L, 3L),
    long = function() random_matrix(8200L, 1L),
    distances = function() as.matrix(stats::dist(random_matrix(n, 2L))),
    spd = function() with_spectrum(seq(2, 1, length.out = order), symmetric = TRUE),
    square = function() with_spectrum(seq(1.1, 0.9, length.out = order)),
    past_panel = function() with_spectrum(seq(3, 2, length.out = 34L)),
    three_blocks = function() stats::toeplitz(1 / 1:129),
    slim = function() with_spectrum(seq(2, 1, length.out = order), rows = order + 3L, cols = order),
    mirrored = function() stats::toeplitz(c(2, 1, numeric(70L))), # Its halves have the same values.
    streams = function() {
      setBaseCreator()
      unname(createStreamsCpu(8L))
    },
    big = function() random_matrix(600L, 500L),
    bulk = function() random_matrix(2048L, 1025L), # A CPU device takes 16 MiB without threads.
    many = function() random_matrix(300L, 3L),
    spaced = function() cbind(seq_len(300L)^1.5),
    past_block = function() random_matrix(257L, 260L) + diag(99, 257L, 260L),
    big_spd = function() 0.5^abs(outer(1:1030, 1:1030, "-"))
  )
}

# R drops the class of an error in an argument of an S4 generic, so no call here nests inside one.
# Nor does anything follow a draw, whose streams must be intact if the call fails.
#
# `call` runs on objects of the package and `base` on R's values. `comparable` is applied to both
# results. `memory` limits the device's bytes, so that host matrices go through in blocks.
new_operation <- function(call, base, comparable = identity, memory = NULL, needs_double = FALSE) {
  call <- substitute(call)
  base <- if (missing(base)) call else substitute(base)
  list(
    call = call, base = base, comparable = comparable, memory = memory, needs_double = needs_double
  )
}

# A forced form of the tiled loop would rule out the narrow one.
narrowly <- function(code) {
  withr::with_options(list(clstats.narrow = "portable", clstats.form = NULL), code)
}

looking_ahead <- function(code) withr::with_options(list(clstats.look_ahead = 7), in_blocks(code))

fused <- function(code) {
  withr::local_options(clstats.fusion = "always")
  if (inherits(code, "clArray")) code[] else code
}

row_sums <- function(x) {
  force(x)
  rowSums(x)
}

pair_distances <- function(a, b, ...) {
  as.matrix(stats::dist(rbind(a, b), ...))[seq_len(nrow(a)), -seq_len(nrow(a))]
}

from_eigenpairs <- function(e) e$vectors %*% (e$values * t(e$vectors))

three_smallest <- function(d) t(apply(d, 1L, function(row) sort(row)[1:3]))

others_distances <- function(a) as.matrix(stats::dist(a)) + diag(Inf, nrow(a))

uniforms <- function(streams, shape) reference_draws(streams, shape, c(4, 2))$z / 2^31

normals <- function(streams, shape) {
  u <- uniforms(streams, shape)
  odd <- seq(1L, ncol(u), 2L)
  radius <- sqrt(-2 * log(u[, odd]))
  angle <- 2 * pi * u[, odd + 1L]
  u[, c(odd, odd + 1L)] <- cbind(radius * cos(angle), radius * sin(angle))
  u
}

above <- function(threshold) function(draws) draws > threshold

table_statistics <- function(totals) {
  tables <- withr::with_seed(1L, stats::r2dtable(500L, totals, totals))
  list(sim = vapply(tables, function(table) -sum(lfactorial(table)), 0))
}

sample_product <- function(a) {
  family <- if (inherits(a, "vclMatrix")) "vclMatrix" else "gpuMatrix"
  objects <- c(A = family, B = family, C = family)
  roles <- setup_opencl(objects, c("IN", "IN", "OUT"), rep(list("iMatMult"), 3L))
  file <- system.file("CL", "basic_gemm.cl", package = "clstats")
  out <- get(family)(0L, ncol(a), ncol(a))
  custom_opencl(file, roles, "integer", envir = new.env())(t(a), a, out)
  out
}

complex_like <- function(x, values) {
  make <- if (inherits(x, "vclMatrix")) vclMatrix else gpuMatrix
  make(values, type = if (typeof(x) == "float") "fcomplex" else "dcomplex")
}

scores_of <- function(x) {
  withr::local_pdf(NULL)
  qqnormGpu(x)$x
}

tree_heights <- function(tree) {
  list(tree$height, stats::cophenetic(structure(tree, class = "hclust")))
}

lazy_tree <- function(a, linkage, ...) {
  d <- distLazy(a, ...)
  hclust(d, linkage)
}

# The clusters of core points are their connected components, numbered by their first rows.
dbscan_by_definition <- function(d, eps, least, borders = TRUE) {
  d <- unname(as.matrix(d))
  within <- !is.na(d) & d <= eps
  diag(within) <- TRUE
  core <- rowSums(within) >= least
  cluster <- integer(nrow(d))
  for (first in which(core)) {
    reached <- if (cluster[[first]] == 0L) first
    number <- max(cluster) + 1L
    while (length(reached) > 0L) {
      cluster[reached] <- number
      reached <- which(colSums(within[reached, , drop = FALSE]) > 0 & core & cluster == 0L)
    }
  }
  for (row in which(!core & borders)) {
    cores <- which(within[row, ] & core)
    if (length(cores) > 0L) cluster[[row]] <- cluster[[cores[[which.min(d[row, cores])]]]]
  }
  cluster
}

lloyd <- function(a, centres) stats::kmeans(a, centres, 100, algorithm = "Lloyd")

catalogue <- list(
  construct = new_operation(vclMatrix(1:3, 30, 7) + vclMatrix(2L, 30, 7), matrix(1:3, 30, 7) + 2L),
  read = new_operation(x[]),
  copy = new_operation(deepcopy(x), x),
  save = new_operation(unserialize(serialize(x, NULL))[]),
  save_version_2 = new_operation(unserialize(serialize(x, NULL, version = 2))[]),
  extract = new_operation(x[c(3, 1, NA), -2]),
  extract_kept = new_operation(x[signs[, 1, keep = TRUE], -2, keep = TRUE], x[signs[, 1], -2]),
  extract_others = new_operation(x[-abs(whole), keep = TRUE], x[-abs(whole)]),
  extract_pairs = new_operation(
    x[signs[, 1:2, keep = TRUE] + 1L, keep = TRUE], x[signs[, 1:2] + 1L]
  ),
  view = new_operation(block(x, 2, 5, 2, 3)[], x[2:5, 2:3]),
  assign = new_operation(`[<-`(x, c(3, 1), 2:3, value = 1:4)),
  widen = new_operation(`[<-`(whole, 2, value = 0.5)),
  mask = new_operation(`[<-`(whole, signs, value = 0.5)),
  bind = new_operation(rbind(x, y)),
  permute = new_operation(permute(x, 2, c(2:ncol(x), 1)), x[, c(2:ncol(x), 1)]),
  transpose = new_operation(t(x)),
  arithmetic = new_operation(exp(x) * with_na),
  integers = new_operation(whole + 1L),
  fused = new_operation(fused(exp(-x^2) + (whole > 0))),
  fused_sum = new_operation(fused(sum((x - seq_len(nrow(x)))^2))),
  distributions = new_operation(pt(x, 3) + dpois(2, exp(x))),
  tails = new_operation(list(qnorm(pnorm(x / 2)), pgamma(abs(x), 2, lower.tail = FALSE))),
  special = new_operation(list(lbeta(abs(x), 2), besselK(abs(x) + 1, 0.3))),
  matern = new_operation(maternGpu(abs(x), 1, 1), abs(x) * besselK(abs(x), 1)),
  ifelse = new_operation(ifelse(x > 0, x, 0)),
  sweep = new_operation(sweep(x, 2, seq_len(ncol(x)))),
  in_place = new_operation(inplace(`*`, target, x), target * x),
  complex = new_operation(complex_like(x, matrix(1:6 + 1i, 2)) / 2i, matrix(1:6 + 1i, 2) / 2i),
  summaries = new_operation(
    list(sum(with_na, na.rm = TRUE), prod(x / 99 + 1), max(x), which.min(x))
  ),
  margins = new_operation(list(rowSums(x), colMeans(x))),
  scan = new_operation(cumsum(whole)),
  scan_lines = new_operation(apply(tall, 2, cumsum)),
  scan_tiles = new_operation(cumsum(long)),
  sort = new_operation(list(sort(with_na), order(ties, x))),
  rank = new_operation(rank(ties)),
  median = new_operation(list(median(x), apply(x, 1, median))),
  spread = new_operation(list(quantile(x), mad(x))),
  kendall = new_operation(cor(x, rev(seq_len(nrow(x))), method = "kendall")),
  rowsum = new_operation(rowsum(x, seq_len(nrow(x)) %% 3)),
  kronecker = new_operation(kronecker(x, diag(2))),
  which = new_operation(which(signs)),
  product = new_operation(x %*% t(y)),
  symmetric_product = new_operation(tcrossprod(x)),
  split_k_product = new_operation(crossprod(tall)),
  vector_product = new_operation(x %*% seq_len(ncol(x))),
  gemm = new_operation(gemm(x, diag(ncol(x)), target, 2, 1), 2 * x + target),
  residue_product = new_operation(
    narrowly(broad %*% t(broad)), tcrossprod(broad), needs_double = TRUE
  ),
  covariance = new_operation(cov(x)),
  weighted = new_operation(list(weighted.mean(x, abs(x)), cov.wt(x, seq_len(nrow(x)))$cov)),
  euclidean = new_operation(as.dist(dist(x)), dist(x)),
  euclidean_broad = new_operation(dist(broad), as.matrix(dist(broad))),
  residue_distances = new_operation(
    narrowly(as.dist(dist(broad_with_na))), dist(broad_with_na), needs_double = TRUE
  ),
  euclidean_wide = new_operation(dist(wide), as.matrix(dist(wide))),
  triangle = new_operation(exp(-dist(x)), exp(-as.matrix(dist(x)))),
  triangle_sums = new_operation(
    list(dist(x) %*% seq_len(nrow(x)), suppressMessages(max(dist(x)))),
    list(as.matrix(dist(x)) %*% seq_len(nrow(x)), max(dist(x)))
  ),
  triangle_from_r = new_operation(gpuMatrix(eurodist, type = typeof(x)), as.matrix(eurodist)),
  lazy_elements = new_operation(
    (1 + distLazy(x))[c(2, 1, 30)], (1 + as.matrix(dist(x)))[c(2, 1, 30)]
  ),
  lazy_product = new_operation(distLazy(x, y) %*% abs(y), pair_distances(x, y) %*% abs(y)),
  lazy_sums = new_operation(
    fused(row_sums(exp(-distLazy(broad)))), rowSums(exp(-as.matrix(dist(broad))))
  ),
  lazy_saved = new_operation(
    unserialize(serialize(distLazy(x) * 2, NULL))[], as.matrix(dist(x)) * 2
  ),
  maximum = new_operation(distance(x, y, "maximum"), pair_distances(x, y, "maximum")),
  canberra = new_operation(as.dist(dist(with_na, "canberra")), dist(with_na, "canberra")),
  binary = new_operation(suppressWarnings(as.dist(dist(flags, "binary")))),
  minkowski_sliced = new_operation(as.dist(dist(wide, "minkowski", p = 2.5))),
  bray = new_operation(
    dist(positive, "bray"),
    as.matrix(dist(positive, "manhattan")) / outer(rowSums(positive), rowSums(positive), "+")
  ),
  distance_function = new_operation(
    distance(x, y, function(a, b) sqrt(sum(rep(4, length(a)) * (a - b)^2)) + max(abs(a - b))),
    2 * pair_distances(x, y) + pair_distances(x, y, "maximum")
  ),
  canberra_finite = new_operation(as.dist(dist(x, "canberra")), dist(x, "canberra")),
  leading_column = new_operation(
    dist(x, function(a, b) sum(abs(a - mean(a) - (b - mean(b))))),
    as.matrix(dist(x - rowMeans(x), "manhattan"))
  ),
  correlation = new_operation(dist(x, "correlation"), 1 - cor(t(x))),
  neighbours = new_operation(knnGpu(x, y, 3)$nn.dist, three_smallest(pair_distances(y, x))),
  tied_neighbours = new_operation(
    knnGpu(ties, k = 3)$nn.dist, three_smallest(others_distances(ties))
  ),
  far_neighbours = new_operation(
    knnGpu(x * 1e30, k = 3)$nn.dist, three_smallest(others_distances(x * 1e30))
  ),
  prefiltered_neighbours = new_operation(
    narrowly(knnGpu(crowded, y, 3)$nn.dist), three_smallest(pair_distances(y, crowded)),
    needs_double = TRUE
  ),
  principal_coordinates = new_operation(cmdscale(distances), comparable = abs),
  silhouette = new_operation(
    lazy_silhouette(x), widths_by_definition(as.matrix(dist(x)), halves(x))
  ),
  mantel = new_operation(
    mantelGpu(dist(x), dist(whole), permutations = shuffles(nrow(x), 2L))$perm,
    permuted_correlations(dist(x), dist(whole), shuffles(nrow(x), 2L))
  ),
  anosim = new_operation(
    anosimGpu(distances, halves(distances), 0)$statistic,
    anosim_by_definition(distances, halves(distances))
  ),
  permanova = new_operation(
    permanovaGpu(distances ~ halves(distances), permutations = 2)$SumOfSqs,
    squares_by_definition(distances, halves(distances))
  ),
  complete = new_operation(hclust(distances), hclust(as.dist(distances)), tree_heights),
  single = new_operation(
    hclust(distances, "single"), hclust(as.dist(distances), "single"), tree_heights
  ),
  ward = new_operation(
    hclust(distances, "ward.D2"), hclust(as.dist(distances), "ward.D2"), tree_heights
  ),
  tree_of_triangle = new_operation(
    do.call(hclust, list(dist(x), "average")), comparable = tree_heights
  ),
  centroid = new_operation(
    hclust(distances, "centroid"), hclust(as.dist(distances), "centroid"), tree_heights
  ),
  lazy_single = new_operation(lazy_tree(x, "single"), hclust(dist(x), "single"), tree_heights),
  lazy_ward = new_operation(lazy_tree(x, "ward.D2"), hclust(dist(x), "ward.D2"), tree_heights),
  remote_ward = new_operation(
    lazy_tree(remote, "ward.D2"), hclust(dist(remote), "ward.D2"), tree_heights
  ),
  dbscan = new_operation(dbscanGpu(x, 3, 3)$cluster, dbscan_by_definition(dist(x), 3, 3)),
  filtered_dbscan = new_operation(
    narrowly(dbscanGpu(x, 3, 3)$cluster), dbscan_by_definition(dist(x), 3, 3), needs_double = TRUE
  ),
  kmeans = new_operation(kmeansGpu(x, x[1:3, ])$centers, lloyd(x, x[1:3, ])$centers),
  filtered_kmeans = new_operation(
    narrowly(kmeansGpu(x, x[1:3, ])$centers), lloyd(x, x[1:3, ])$centers, needs_double = TRUE
  ),
  seeded_kmeans = new_operation(sort(kmeansGpu(ties, 3)$centers), sort(ties[1:3, ])),
  cholesky = new_operation(in_blocks(chol(spd))),
  cholesky_by_panels = new_operation(
    withr::with_options(list(clstats.form = "portable"), in_blocks(chol(spd)))
  ),
  look_ahead = new_operation(looking_ahead(chol(three_blocks))),
  solve = new_operation(in_blocks(solve(square))),
  two_panels = new_operation(in_blocks(determinant(past_panel))$modulus),
  determinant = new_operation(in_blocks(det(square))),
  least_squares = new_operation(qr.solve(slim, seq_len(nrow(slim)))),
  eigen = new_operation(eigen(spd), comparable = from_eigenpairs),
  secular = new_operation(
    withr::with_options(list(clstats.form = "portable"), eigen(mirrored, TRUE)),
    comparable = from_eigenpairs
  ),
  bisection = new_operation(
    withr::with_options(list(clstats.form = "portable"), svd(tall, 0L, 0L)$d)
  ),
  principal_components = new_operation(prcomp(tall)$sdev),
  svd = new_operation(svd(slim), comparable = function(s) list(s$d, s$u %*% (s$d * t(s$v)))),
  streams = new_operation(dim(createStreamsGpu(70)), c(70, 12)),
  uniform = new_operation(runifGpu(67:66, streams, c(4, 2), max = 2), 2 * uniforms(streams, 67:66)),
  normal = new_operation(rnormGpu(c(67, 6), streams, c(4, 2)), normals(streams, c(67, 6))),
  exponential = new_operation(rexpGpu(67, 1, streams, c(4, 2)), -log(uniforms(streams, c(67, 1)))),
  varying = new_operation(
    rnormGpu(c(67, 6), streams, c(4, 2), mean = x), normals(streams, c(67, 6)) + rep_len(x, 402)
  ),
  gamma = new_operation(rgammaGpu(dim(x), 1e30, scale = abs(x) / 1e30, streams = streams), abs(x)),
  poisson = new_operation(rpoisGpu(300, c(0, 99), streams), rep(0:1, 150), above(0)),
  binomial = new_operation(rbinomGpu(300, 900, c(0.01, 0.5), streams), rep(99:100, 150), above(99)),
  beta = new_operation(rbetaGpu(300, c(1, 999), 99, streams = streams), rep(0:1, 150), above(0.5)),
  noncentral = new_operation(rtGpu(300, 99, c(-20, 20), streams), rep(0:1, 150), above(0)),
  permutation = new_operation(sampleGpu(x, streams = streams), x, function(values) sort(c(values))),
  small_sample = new_operation(sampleGpu(400, 99, streams = streams), 1:99, duplicated),
  weighted_sample = new_operation(sampleGpu(3, 9, TRUE, c(0, 2, 0), streams), rep(2, 9)),
  weighted_order = new_operation(sampleGpu(3, 2, FALSE, c(0, 1e-15, 1), streams), 3:2),
  quantiles = new_operation(scores_of(x), stats::qqnorm(x, plot.it = FALSE)$x),
  fisher = new_operation(
    fisher.sim(diag(2, 3), 200, streams, c(4, 2), returnStatistics = TRUE),
    table_statistics(c(2, 2, 2)), function(test) sort(unique(round(test$sim, 4L))),
    needs_double = TRUE
  ),
  custom = new_operation(sample_product(whole), crossprod(whole))
)

# Work that is large enough for threads and for several blocks.
large_operations <- list(
  large_transfer = new_operation(vclMatrix(bulk)[], bulk),
  large_extract = new_operation(big[600:1, ]),
  blocked_arithmetic = new_operation(big * big, memory = 4e6),
  blocked_margins = new_operation(list(rowSums(big), max(big), cumsum(big)), memory = 4e6),
  blocked_transpose = new_operation(t(big), memory = 4e6),
  blocked_product = new_operation(tcrossprod(many), memory = 8e5),
  blocked_distances = new_operation(as.dist(dist(many)), memory = 8e5),
  blocked_neighbours = new_operation(
    knnGpu(many, k = 3)$nn.dist, three_smallest(others_distances(many)),
    memory = 1.5e6
  ),
  tree_on_host = new_operation(
    hclust(distances), hclust(as.dist(distances)), tree_heights, memory = 1e4
  ),
  unseeded_fisher = new_operation(fisher.sim(diag(2, 3), 200)$simNum, 200, needs_double = TRUE)
)

# Work that is too slow to repeat for every fault, but has points where it can be interrupted.
slow_operations <- list(
  long_cholesky = new_operation(chol(big_spd)),
  long_determinant = new_operation(determinant(big_spd)$modulus),
  look_ahead_lu = new_operation(looking_ahead(determinant(big_spd))$modulus),
  look_ahead_qr = new_operation(
    looking_ahead(qr(past_block))$qr, comparable = function(qr) abs(qr[upper.tri(qr, TRUE)])
  ),
  lanczos = new_operation(eigsGpu(tcrossprod(many), 2)$values, svd(many)$d[1:2]^2),
  filtered_lanczos = new_operation(svdsGpu(big, 2)$d, svd(big, 0L, 0L)$d[1:2]),
  long_chain = new_operation(
    lazy_tree(spaced, "ward.D2"), hclust(dist(spaced), "ward.D2"), tree_heights
  ),
  long_fill = new_operation(length(vclMatrix(1L, 2^13 + 1, 2^13)), 2^26 + 2^13),
  many_streams = new_operation(nrow(createStreamsCpu(2^20)), 2^20)
)

in_r <- function(x) {
  if (is.list(x)) lapply(x, in_r) else if (isS4(x)) x[] else x
}

# Deferred work is part of its operation. synchronize() also waits, which could fail after a draw.
settled <- function(x) {
  if (is.list(x)) {
    lapply(unclass(x), settled)
  } else if (inherits(x, "clComplex")) {
    settled(clstats:::parts_of(x))
  } else if (inherits(x, "clArray")) {
    .Call(clstats:::cpp_settle, x@address)
  }
  x
}

# Whether each part of `got` is that of `wanted`, to within rounding of its largest value.
is_near <- function(got, wanted, type) {
  if (is.list(wanted)) {
    return(length(got) == length(wanted) && all(mapply(is_near, got, wanted, type)))
  }
  length(got) == length(wanted) && all(is.na(got) == is.na(wanted)) &&
    max(abs(c(got) - c(wanted)), na.rm = TRUE) <=
      tolerance_for(type) * max(abs(wanted), na.rm = TRUE)
}

# One operation in one family and type, as functions: to make new inputs, to run on them, and to say
# whether they are intact and whether a result is right.
prepare_operation <- function(operation, family, type, data = catalogue_data()) {
  home <- environment(prepare_operation)
  values <- lapply(data[intersect(names(data), all.vars(operation$call))], function(make) {
    x <- make()
    if (is.double(x)) stored_as(x, type) else x
  })
  wanted <- operation$comparable(eval(operation$base, values, home))
  kept <- setdiff(names(values), "target")
  list(
    inputs = function() {
      lapply(values, function(x) matrix_families[[family]](x, type = if (is.double(x)) type))
    },
    run = function(inputs) {
      limited <- !is.null(operation$memory) && family == "gpuMatrix"
      limit <- if (limited) clstats:::usage()$in_use + operation$memory
      old <- options(gpuR.default.type = type, clrng.type = type, clstats.memory_limit = limit)
      on.exit(options(old))
      settled(eval(operation$call, inputs, home))
    },
    is_intact = function(inputs) identical(in_r(inputs[kept]), values[kept]),
    is_right = function(result) is_near(operation$comparable(in_r(result)), wanted, type)
  )
}

supported_operations <- function(operations) {
  Filter(function(operation) !operation$needs_double || deviceHasDouble(), operations)
}

# Returns what went wrong, as text.
run_catalogue <- function(families, types, operations = catalogue, data = catalogue_data()) {
  operations <- supported_operations(operations)
  plan <- expand.grid(names(operations), families, types, stringsAsFactors = FALSE)
  as.character(unlist(.mapply(dots = unname(plan), MoreArgs = NULL, function(name, family, type) {
    job <- prepare_operation(operations[[name]], family, type, data)
    verdict <- tryCatch(
      if (!job$is_right(job$run(job$inputs()))) "the result is wrong",
      error = conditionMessage
    )
    sprintf("%s (%s, %s): %s", name, family, type, verdict)
  })))
}

# As in_fresh_r(), but `f` also sees the tests' helpers, and the functions of these `libraries`.
in_r_with_helpers <- function(f, args = list(), env = character(), libraries = character()) {
  environment(f) <- globalenv()
  start <- function(f, args, helpers, libraries) {
    options(clstats.threads = 2, cli.progress_show_after = Inf)
    for (library in libraries) dyn.load(library)
    for (helper in helpers) source(helper)
    do.call(f, args)
  }
  helpers <- normalizePath(Sys.glob(testthat::test_path("helper-*.R")))
  in_fresh_r(start, list(f, args, helpers, libraries), env)
}
