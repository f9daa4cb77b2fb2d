from_rows <- c("single", "ward.D2")

is_stored <- function(d) !clstats:::describe(d@address)$lazy

expect_lazy_tree <- function(x, linkage, method = "euclidean", make = identity, info = NULL) {
  d <- distLazy(make(x), method = method)
  got <- hclust(d, linkage)
  wanted <- stats::hclust(stats::dist(x, method), linkage)
  parts <- c("merge", "order", "labels", "method", "dist.method")
  info <- paste(info, linkage, method, nrow(x), "x", ncol(x))
  expect_same(got[parts], wanted[parts], info)
  expect_close(got$height, wanted$height, info = info)
  expect_false(is_stored(d), info = info)
}

test_that("lazy distances give the tree of stats, and stay lazy", {
  skip_without_device("double")
  for (linkage in from_rows) {
    for (shape in list(c(2, 1), c(3, 2), c(129, 1), c(300, 8), c(700, 40))) {
      expect_lazy_tree(blobs(shape[[1L]], shape[[2L]], 3L), linkage)
    }
    expect_lazy_tree(as.matrix(USArrests), linkage, make = vclMatrix)
    single <- stored_as(blobs(100L, 3L, 3L), "float")
    expect_lazy_tree(single, linkage, make = function(x) gpuMatrix(x, type = "float"))
    expect_lazy_tree(cbind(1.2^(1:60)), linkage)
  }
})

test_that("single linkage is right with each filter", {
  skip_without_device("double")
  for (filter in c(search_filters(), "float")) {
    withr::local_options(clstats.narrow = filter)
    for (apart in c(4, 1e7)) expect_lazy_tree(blobs(900L, 8L, 3L, apart), "single", info = filter)
  }
})

test_that("Ward's tree is right for tight clusters far from the origin", {
  skip_without_device("double")
  x <- blobs(400L, 8L, 1L)
  cases <- list(
    apart = blobs(200L, 8L, 3L, apart = 1e9), farther = blobs(400L, 8L, 3L, apart = 1e14),
    shifted = x + 1e14, one_column = cbind(x, x[, 1L] + 1e15), tiny = (x + 1e14) * 2^-500
  )
  for (name in names(cases)) expect_lazy_tree(cases[[name]], "ward.D2", info = name)
  expect_lazy_tree(blobs(40L, 2100L, 2L, apart = 0.1) + 1e15, "ward.D2")
  skip_without_sparse()
  expect_lazy_tree(cbind(cases$shifted, 0), "ward.D2", make = as_dgc)
})

test_that("Ward's method joins smoothly spaced rows many at a time", {
  skip_without_device("double")
  steps <- seq_len(1500L)
  turns <- sqrt(rev(steps))
  line <- cbind(steps^1.5)
  spiral <- turns^3 * cbind(cos(turns), sin(turns))
  for (x in list(line, line[1:300, , drop = FALSE] + 1e12, spiral)) {
    expect_lazy_tree(x, "ward.D2")
  }
  expect_lt(usage_of(lazy_tree(line, "ward.D2"))$launches, 1500)
})

test_that("Ward's method keeps sparse rows sparse, and their distances lazy", {
  skip_without_sparse()
  x <- as.matrix(random_sparse(300L, 40L, 0.3))
  expect_lazy_tree(x, "ward.D2", make = as_dgc)
  counts <- as_dgc(abs(x))
  d <- distLazy(counts, method = "chisq")
  wanted <- stats::hclust(as.dist(dist(vclMatrix(abs(x)), "chisq")), "ward.D2")
  expect_equal(hclust(d, "ward.D2")[1:3], wanted[1:3])
  expect_false(is_stored(d))
  local_memory_limit(2e6)
  expect_lazy_tree(x, "ward.D2", make = as_dgc)
})

test_that("equal rows of a sparse matrix are one point", {
  skip_without_sparse()
  # Rows 1 and 2 are equal, and a stored zero leaves row 5 as empty as the rest.
  x <- Matrix::sparseMatrix(1:5, c(1, 1, 2, 1, 3), x = c(3, 3, 3, 4, 0), dims = c(2e5, 3))
  expect_equal(tail(lazy_tree(x, "single")$height, 4L), c(0, 1, 3, 3))
  heights <- lazy_tree(x, "ward.D2")$height
  expect_identical(sum(heights > 0), 3L)
  expect_equal(sum(heights^2), 2 * sum(scale(as.matrix(x), scale = FALSE)^2))
  expect_identical(dbscanGpu(x, 0.5, 2L)$cluster, c(1L, 1L, 0L, 0L, rep(2L, 2e5 - 4)))
  expect_identical(sum(lazy_tree(x * 0, "ward.D2")$height), 0)
})

test_that("ties and duplicates give a valid tree", {
  skip_without_device("double")
  for (linkage in from_rows) {
    for (x in list(lattice(150L, 2L, 6L), lattice(150L, 8L, 2L), diag(20), matrix(1, 9L, 2L))) {
      expect_valid_tree(lazy_tree(x, linkage), as.matrix(stats::dist(x)))
    }
    expect_identical(sum(lazy_tree(lattice(1e5, 2L, 3L), linkage)$height > 0), 8L)
  }
})

test_that("single linkage takes any distance, missing values and sparse rows", {
  skip_without_device("double")
  x <- blobs(150L, 8L, 3L)
  expect_lazy_tree(x, "single", "manhattan")
  expect_lazy_tree(sprinkle(x, NA, 0.02), "single")
  for (method in list("cosine", function(a, b) sum(abs(a - b)) - 3)) {
    wanted <- stats::hclust(as.dist(dist(vclMatrix(x), method)), "single")
    expect_equal(lazy_tree(x, "single", method = method)[1:3], wanted[1:3])
  }
  skip_without_sparse()
  expect_lazy_tree(as.matrix(random_sparse(150L, 8L, 0.5)), "single", make = as_dgc)
})

test_that("distances that are not finite are refused", {
  skip_without_device("double")
  x <- random_matrix(20L, 2L)
  for (linkage in from_rows) {
    for (row in list(c(NA, NA), c(Inf, 0), c(1e200, 0))) {
      expect_error(lazy_tree(rbind(x, row), linkage), "infinite", class = "clstats_error_argument")
    }
    expect_error(lazy_tree(x[, 0L], linkage), "NA", class = "clstats_error_argument")
  }
  expect_error(lazy_tree(rbind(x, 0), "single", method = "cosine"), "NA")
})

test_that("trees fit a memory limit far below their distances", {
  skip_without_device("double")
  x <- blobs(1100L, 40L, 4L)
  local_memory_limit(2e6)
  for (linkage in from_rows) expect_lazy_tree(x, linkage)
})

test_that("other linkages store the distances, or refuse with their size", {
  skip_without_device("double")
  x <- blobs(40L, 3L, 2L)
  expect_stored <- function(x, linkage, method = "euclidean", members = NULL) {
    d <- distLazy(x, method = method)
    wanted <- stats::hclust(stats::dist(x, method), linkage, members)
    expect_equal(hclust(d, linkage, members)[1:3], wanted[1:3])
    expect_true(is_stored(d))
  }
  expect_stored(x, "average")
  expect_stored(x, "ward.D2", "manhattan")
  expect_stored(x, "ward.D2", members = rep(1:2, 20L))
  expect_stored(replace(x, 1L, NA), "ward.D2")
  expect_error(lazy_tree(seq_len(3e6), "average"), "36 TB", class = "clstats_error_memory")
})
