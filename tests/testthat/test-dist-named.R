vegan_methods <- c(
  "bray", "jaccard", "kulczynski", "gower", "hellinger", "chord", "chisq", "horn", "morisita",
  "clark", "aitchison", "mahalanobis"
)

random_counts <- function(rows, cols, seed = 1L) {
  withr::with_seed(seed, matrix(rpois(rows * cols, 8 * runif(rows * cols)^2), rows))
}

vegan_pairs <- function(x, method) {
  found <- as.vector(suppressWarnings(vegan::vegdist(x, method, na.rm = TRUE)))
  replace(found, is.nan(found), NA)
}

quiet_pairs <- function(...) suppressWarnings(device_pairs(...), classes = "clstats_warning")

for (method in vegan_methods) {
  test_that(sprintf("\"%s\" has vegan's values", method), {
    skip_without_device()
    skip_if_not_installed("vegan")
    x <- random_counts(140L, 9L) + (method == "aitchison")
    expect_equal(device_pairs(x, method), vegan_pairs(x, method), tolerance = 1e-12)
    expect_equal(
      device_pairs(x[1:9, ], method, type = "integer", make = gpuMatrix),
      vegan_pairs(x[1:9, ], method),
      tolerance = 1e-9
    )
    expect_identical(device_pairs(x[c(1:20, 1L), ], method)[[20L]], 0)
    if (method == "aitchison") {
      return()
    }
    x[3:4, ] <- 0
    x[, 2L] <- 0
    if (!method %in% c("chisq", "mahalanobis")) {
      x <- sprinkle(x, NA, 0.05)
      # With a negative value, vegan departs from the definitions of these two.
      if (!method %in% c("gower", "clark")) x[5L, 1L] <- -0.5
      x[6L, ] <- NA
    }
    expect_equal(quiet_pairs(x, method), vegan_pairs(x, method), tolerance = 1e-9)
  })
}

variants <- loop_variants()
for (name in names(variants)) {
  test_that(sprintf("Bray-Curtis is right across cells and slices (%s)", name), {
    type <- local_variant(variants[[name]])
    skip_if_not_installed("vegan")
    for (shape in list(c(2, 1), c(129, 33), c(20, 4100))) {
      x <- stored_as(abs(random_matrix(shape[1], shape[2])), type)
      x[-(1:2), ] <- sprinkle(x[-(1:2), , drop = FALSE], NA, 0.3 / shape[2])
      expect_close(device_pairs(x, "bray", type = type), vegan_pairs(x, "bray"), type)
    }
  })
}

test_that("a pair's Bray-Curtis bits depend neither on other rows nor on the memory limit", {
  skip_without_device()
  x <- abs(random_matrix(400L, 12L))
  whole <- dist(gpuMatrix(x), "bray")[]
  x[7L, 3L] <- NA
  withr::local_options(clstats.memory_limit = 1e6)
  expect_identical(dist(gpuMatrix(x), "bray")[-7L, -7L], whole[-7L, -7L])
})

test_that("the other names follow their definitions", {
  skip_without_device()
  x <- random_counts(30L, 7L)
  lower <- function(square) square[lower.tri(square)]
  expect_identical(device_pairs(x, "hamming"), lower(by_function(x, x, function(a, b) sum(a != b))))
  expect_identical(device_pairs(rbind(c(1, NA), c(2, 5), c(NA, 5)), "hamming"), c(1, NA, 0))
  entropy <- function(p) -sum(p[p > 0] * log(p[p > 0]))
  shannon <- function(p, q) sqrt(entropy((p + q) / 2) - (entropy(p) + entropy(q)) / 2)
  p <- x / rowSums(x)
  expect_equal(device_pairs(x, "jensen-shannon"), lower(by_function(p, p, shannon)))
  expect_equal(device_pairs(x, "spearman"), lower(1 - cor(t(x), method = "spearman")))

  places <- rbind(c(0, 0), c(90, 0), c(180, 0), c(12, 90), c(1e-6, 0), c(NA, 3))
  degrees <- distance(places[1L, , drop = FALSE], places, "haversine")[] / 6371.0088 * 180 / pi
  expect_close(c(degrees), c(0, 90, 180, 90, 1e-6, NA))
  expect_error(distance(x, x, "haversine"), "two columns", class = "clstats_error_argument")
  expect_error(dist(gpuMatrix(places[, 2:1]), "haversine"), "latitude")
})

test_that("\"aitchison\" drops a missing column before it centres", {
  skip_without_device()
  x <- random_counts(2L, 6L) + 1
  expect_equal(device_pairs(replace(x, 1L, NA), "aitchison"), device_pairs(x[, -1L], "aitchison"))
})

test_that("doubtful data warn, and impossible data are errors", {
  skip_without_device()
  x <- random_counts(6L, 4L) + 1
  expect_no_warning(dist(gpuMatrix(x), "bray"))
  expect_warning(dist(gpuMatrix(x - 2), "bray"), "negative entries", class = "clstats_warning")
  expect_warning(knnGpu(rbind(x, 0), k = 1, method = "bray"), "empty rows")
  expect_warning(dist(gpuMatrix(cbind(x, 0)), "chisq"), "empty species")
  expect_warning(dist(gpuMatrix(x / 7), "morisita"), "non-integer")
  expect_error(dist(gpuMatrix(x - 1), "aitchison"), "pseudocount", class = "clstats_error_argument")
  expect_error(dist(gpuMatrix(rbind(x, NA)), "mahalanobis"), class = "clstats_error_argument")
  for (method in c("bray", "gower", "mahalanobis")) {
    expect_identical(dim(distance(x[0L, ], x, method)), c(0L, 6L))
    expect_identical(device_pairs(x[1:2, 0L], method), NA_real_)
  }
  expect_equal(as.dist(dist(vclVector(c(1, 2, 5)), "gower"))[1:3], c(1, 4, 3) / 4)
})

test_that("every entry gives the same distances, with their labels", {
  skip_without_device()
  x <- random_counts(140L, 9L) + abs(random_matrix(140L, 9L))
  rownames(x) <- paste0("site", seq_len(nrow(x)))
  for (method in c("bray", "gower", "chisq", "mahalanobis")) {
    d <- dist(gpuMatrix(x), method)
    expect_identical(attr(as.dist(d), "method"), method)
    expect_equal(distance(x[1:3, ], x, method)[], d[1:3, ])
    lazy <- unserialize(serialize(distLazy(x, method = method), NULL))
    expect_equal(rowSums(lazy)[], rowSums(d[]))
    expect_equal(distApply(x, FUN = function(d, rows) d[], method = method)[[1L]], d[])
    second <- unname(apply(d[1:3, ], 1L, sort)[2L, ])
    expect_equal(knnGpu(x, x[1:3, ], 2, method)$nn.dist[, 2L], second)
  }
})

test_that("the new names take no abbreviation from the others", {
  short <- c(b = "binary", ch = NA, br = "bray", mah = "mahalanobis", sp = "spearman")
  found <- lapply(names(short), function(x) tryCatch(check_method(x), error = function(e) NA))
  expect_identical(unlist(found), unname(short))
})

test_that("rows with nothing in common tie exactly, in shares as in counts", {
  skip_without_device()
  withr::local_seed(1L)
  counts <- matrix(stats::rpois(1200L, 3) * stats::rbinom(1200L, 1L, 0.1), 40L)
  counts[cbind(1:40, rep_len(1:30, 40L))] <- 2
  apart <- tcrossprod(counts) == 0
  limits <- c(bray = 1, jaccard = 1, hellinger = sqrt(2), chord = sqrt(2))
  for (method in names(limits)) {
    for (x in list(counts, counts / rowSums(counts))) {
      expect_identical(unique(dist(vclMatrix(x), method)[][apart]), limits[[method]], info = method)
    }
  }
})

test_that("presences tie wherever their counts of species do", {
  skip_without_device()
  present <- withr::with_seed(1L, cbind(1, matrix(stats::rbinom(1200L, 1L, 0.4), 40L)))
  richness <- rowSums(present)
  counts <- paste(tcrossprod(present), outer(richness, richness))
  for (method in c("hellinger", "chord")) {
    values <- tapply(dist(vclMatrix(present), method)[], counts, function(d) length(unique(d)))
    expect_identical(max(values), 1L, info = method)
  }
})

test_that("mahalanobis refuses at once a covariance that cannot fit", {
  skip_without_sparse()
  expect_error(
    distLazy(vast_sparse(), method = "mahalanobis"), "covariance", class = "clstats_error_memory"
  )
})
