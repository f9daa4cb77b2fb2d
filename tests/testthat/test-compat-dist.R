counts <- with_labels(withr::with_seed(1, matrix(stats::rpois(60L, 6), 12L)))
groups <- rep(1:2, 6L)
covariate <- counts[, 1L]
plain <- stats::dist(counts, "manhattan")

outcome <- function(call, d) withr::with_seed(1, eval(call, list(d = d), environment(outcome)))

right_for_squares <- list(
  vegan = expression(
    vegan::adonis2(d ~ covariate, permutations = 3)$F,
    vegan::adonis2(sqrt(d / 2) ~ covariate, permutations = 3)$F,
    vegan::anosim(d, groups, 3)$statistic, vegan::dbrda(d ~ covariate)$CCA$eig,
    vegan::capscale(d ~ covariate)$CCA$eig, vegan::metaMDS(d, trymax = 1, trace = 0)$stress,
    vegan::mrpp(d, groups, 3)$delta, vegan::mantel(d, log1p(d), permutations = 3)$statistic,
    vegan::spantree(d)$dist
  ),
  cluster = expression(cluster::pam(d, 2, TRUE)$objective, cluster::silhouette(groups, d)[, 3L]),
  ape = expression(ape::nj(d)$edge.length, ape::pcoa(d)$values, ape::Moran.I(covariate, d)),
  energy = expression(energy::dcor(d, d^2), energy::bcdcor(d, d^2)),
  stats = expression(stats::cmdscale(d), stats::kmeans(d, 2)$withinss)
)

right_only_for_dist <- list(
  cluster = expression(cluster::pam(d, 2), cluster::agnes(d * 2), cluster::diana(d)),
  dbscan = expression(dbscan::dbscan(d, 9, 3), dbscan::hdbscan(d, 3), dbscan::kNNdist(d, 2)),
  energy = expression(energy::edist(d, c(6, 6)), energy::dcovU(d, plain), energy::kgroups(d, 2))
)

for (family in c("gpuMatrix", "vclMatrix")) {
  ours <- function() dist(get(family)(counts + 0), "manhattan")

  for (package in names(right_for_squares)) {
    test_that(paste(package, "is right for the distances of a", family, "as for a square"), {
      skip_without_device()
      skip_if_not_installed(package)
      d <- ours()
      for (call in right_for_squares[[package]]) {
        warned <- capture_warnings(got <- outcome(call, d))
        expect_identical(grep("as.dist", warned, value = TRUE), character(), info = deparse1(call))
        wanted <- suppressWarnings(outcome(call, as.matrix(plain)))
        expect_equal(got, wanted, tolerance = 1e-10, info = deparse1(call))
      }
      expect_s4_class(d, family)
    })
  }

  for (package in names(right_only_for_dist)) {
    test_that(paste(package, "draws one warning if it takes a", family, "of distances for data"), {
      skip_without_device()
      skip_if_not_installed(package)
      for (call in right_only_for_dist[[package]]) {
        warned <- capture_warnings(outcome(call, ours()))
        expect_length(warned, 1L)
        expect_match(warned, paste0(package, " gets.*as[.]dist[(][)]"), info = deparse1(call))
        expect_silent(outcome(call, as.dist(ours())))
        expect_silent(outcome(call, as.matrix(ours())))
      }
    })
  }
}

test_that("cluster's daisy() takes the square, and its sizeDiss() counts the rows", {
  skip_without_device()
  skip_if_not_installed("cluster")
  d <- dist(gpuMatrix(counts + 0), "manhattan")
  expect_warning(got <- cluster::daisy(d), "as.dist()", fixed = TRUE, class = "clstats_warning")
  expect_identical(c(got), c(cluster::daisy(as.matrix(plain))))
  expect_identical(c(cluster::sizeDiss(d), length(d)), c(12, 144))
})

# `f` as a function of a package that does not name this one.
as_foreign <- function(f) `environment<-`(f, asNamespace("cli"))

test_that("ordinary uses draw no warning", {
  skip_without_device()
  d <- dist(gpuMatrix(counts + 0), "manhattan")
  uses <- expression(
    print(d), str(d), as.matrix(d), d[], d[1, ], d[2], d[[1, 2]], as.vector(d), c(d), head(d),
    summary(d), as.data.frame(d), hclust(d), as.dist(d), lapply(list(d), as.matrix), max(d)
  )
  suppressMessages(eval(quote(mean(d)), list(d = d), globalenv())) # Spends the one message.
  for (use in uses) expect_silent(utils::capture.output(eval(use, list(d = d), globalenv())))

  unaware <- as_foreign(function(x) list(as.matrix(x), x[1, 2], data.frame(x)))
  expect_identical(expect_silent(unaware(d)), unaware(as.matrix(plain)))
  shows <- as_foreign(function(x) if (!inherits(x, "dist")) utils::capture.output(x, print(x)))
  expect_silent(shows(d))
  calls_back <- as_foreign(function(x, f) if (!inherits(x, "dist")) f(x))
  expect_silent(calls_back(d, detached(function(x) as.vector(x))))
})

test_that("another package's reading draws a warning wherever a \"dist\" object would differ", {
  skip_without_device()
  d <- dist(gpuMatrix(counts + 0), "manhattan")
  readers <- list(
    function(x) mean(as.vector(x)), function(x) c(x), function(x) as.numeric(x),
    function(x) if (is.null(attr(x, "Size"))) for (i in 1:3) x[i, ],
    function(x, diss = inherits(x, "dist")) if (is.matrix(x)) nrow(x)
  )
  for (reader in lapply(readers, as_foreign)) {
    expect_length(capture_warnings(reader(d)), 1L)
    warning <- expect_warning(reader(d), "as.dist()", fixed = TRUE, class = "clstats_warning")
    expect_identical(conditionCall(warning), quote(reader(d)))
    expect_silent(reader(gpuMatrix(as.matrix(plain))))
    expect_silent(reader(d > 1))
  }
  restored <- unserialize(serialize(d, NULL))
  for (copy in list(restored, deepcopy(d), vclMatrix(d), unname(d), t(d), pmin(d, 9))) {
    expect_warning(as_foreign(readers[[1L]])(copy), class = "clstats_warning")
  }
})

test_that("another package that asks for a matrix gets R's, under the caller's expression", {
  skip_without_device()
  d <- dist(gpuMatrix(counts + 0), "manhattan")
  asks <- as_foreign(function(x) if (is.matrix(x)) list(x, substitute(x)))
  square <- as.matrix(plain)
  expect_identical(asks(d), list(square, quote(d)))
  expect_identical(asks(clstats::deepcopy(d)), list(square, quote(clstats::deepcopy(d))))
  expect_identical(do.call(asks, list(d))[[1L]], square)
  expect_null(asks(gpuMatrix(square)))
  encloses <- as_foreign(function(x) {
    (function() {
      is.matrix(x)
      x <<- x * 2
      x[2L]
    })()
  })
  expect_identical(encloses(d), encloses(square))
})

test_that("a test for a square of distances passes any square, and leaves the user's variable", {
  skip_without_device()
  x <- gpuMatrix(counts + 0)
  either <- function(x) if (is.matrix(x) && isSymmetric(x)) list(c(as.dist(x)), isS4(x))
  for (d in list(dist(x, "manhattan"), distance(x, x, "manhattan"))) {
    expect_identical(detached(either)(d), list(c(plain), TRUE))
    expect_identical(as_foreign(either)(d), list(c(plain), FALSE))
    expect_false(is.matrix(d))
    expect_false(detached(function(x) is.matrix(x))(d))
  }
  expect_null(as_foreign(either)(x))
  expect_false(as_foreign(function(x) is.matrix(x))(methods::new("dgpuMatrix")))
})
