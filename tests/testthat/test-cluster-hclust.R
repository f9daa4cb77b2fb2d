in_rounds <- setdiff(linkages, c("centroid", "median"))

expect_tree <- function(d, method, members = NULL, info = NULL) {
  got <- hclust(d, method, members)
  wanted <- stats::hclust(as.dist(d), method, members)
  parts <- c("merge", "order", "labels", "method", "dist.method")
  info <- paste(c(info, method, nrow(d)), collapse = " ")
  expect_same(got[parts], wanted[parts], info)
  expect_close(got$height, wanted$height, info = info)
}

# Runs `code` where the device has no room for a table.
on_host <- function(code) {
  local_memory_limit(1e4)
  expect_identical(usage_of(code)$launches, 0)
}

test_that("hclust() takes the result of dist(), directly or after as.dist()", {
  skip_without_device()
  for (make in matrix_families) {
    d <- dist(make(cbind(c(0, 1, 10))))
    expect_identical(hclust(d)$height, c(1, 10))
    expect_identical(hclust(as.dist(d))$height, c(1, 10))
  }
})

for (method in linkages) {
  test_that(paste(method, "linkage gives the tree of stats, on the device and on the host"), {
    skip_without_device()
    for (shape in list(c(2, 1), c(3, 2), c(65, 1), c(300, 50), c(1100, 3))) {
      x <- with_labels(random_matrix(shape[1], shape[2]))
      members <- 1 + seq_len(nrow(x)) %% 5 / 2
      for (make in matrix_families) expect_tree(dist(make(x)), method)
      d <- dist(gpuMatrix(x), "manhattan")
      expect_tree(d, method, members)
      on_host(expect_tree(d, method, members, "host"))
    }
  })

  test_that(paste(method, "linkage gives a valid and repeatable tree among ties"), {
    skip_without_device()
    for (x in list(random_matrix(90, 3, "integer") %/% 8, diag(33), matrix(1, 20, 2))) {
      d <- dist(gpuMatrix(x), "manhattan")
      tree <- hclust(d, method)
      expect_valid_tree(tree, d[])
      expect_identical(hclust(d, method), tree)
      on_host(expect_valid_tree(hclust(d, method), d[]))
    }
  })
}

test_that("float distances give the tree of their values", {
  for (method in if (every_variant()) linkages else c("complete", "average", "median")) {
    skip_without_device()
    for (make in matrix_families) {
      expect_tree(dist(make(random_matrix(80, 3), type = "float")), method)
    }
  }
})

test_that("work-groups of many items give the same tree", {
  skip_without_device()
  d <- dist(vclMatrix(random_matrix(1100, 3)))
  withr::local_options(clstats.form = "portable")
  expect_tree(d, "average")
})

test_that("a round makes many joins, also among ties", {
  skip_without_device()
  for (x in list(random_matrix(1000, 3), matrix(0, 1000, 1))) {
    d <- dist(vclMatrix(x))
    for (method in in_rounds) {
      launches <- usage_of(hclust(d, method))$launches
      expect_true(launches > 0 && launches < 300, info = method)
    }
  }
})

test_that("chains and hubs take a number of searches in proportion to the rows", {
  skip_without_device()
  n <- 600
  # Every row is nearest to the one cluster that grows, and so loses its neighbour in every round.
  hub <- diag(1.001^(1:n) * c(0, rep(1, n - 1)))
  for (x in list(cbind(1.5^(1:n)), hub)) {
    d <- dist(vclMatrix(x))
    used <- usage_of(tree <- hclust(d, "average"))
    expect_same(tree$merge, stats::hclust(as.dist(d), "average")$merge)
    expect_lt(used$launches, 9 * n)
    # A search returns 16 bytes. Searching all that are stale would take n / 2 for each row.
    expect_lt(used$downloaded / 16, 100 * n)
  }
})

test_that("any square matrix is clustered by its lower triangle", {
  skip_without_device()
  m <- with_labels(random_matrix(40, 40))
  m[upper.tri(m)] <- NA
  whole <- matrix(withr::with_seed(1, sample(900L)), 30)
  for (make in matrix_families) {
    expect_tree(make(m), "average")
    expect_tree(block(make(m), 6, 30, 2, 26), "complete")
    expect_tree(make(whole), "single")
    expect_tree(block(dist(make(random_matrix(40, 2))), 3, 20, 3, 20), "average")
  }
})

test_that("the tree is a standard one", {
  skip_without_device()
  tree <- hclust(dist(gpuMatrix(scale(USArrests))), "ave")
  wanted <- stats::hclust(stats::dist(scale(USArrests)), "ave")
  expect_identical(attributes(tree), attributes(wanted))
  expect_identical(stats::cutree(tree, 2:5), stats::cutree(wanted, 2:5))
  expect_equal(stats::as.dendrogram(tree), stats::as.dendrogram(wanted))
  withr::with_pdf(NULL, expect_silent(plot(tree)))
  expect_message(tree <- hclust(dist(gpuMatrix(1:3)), "ward"), "ward.D2")
  expect_identical(tree$method, "ward.D")
})

test_that("hclust() leaves the distances unchanged, and keeps the memory limit", {
  skip_without_device()
  for (make in matrix_families) {
    d <- dist(make(random_matrix(500, 2)))
    before <- d[]
    for (room in c(5e5, 2e6)) {
      local({
        limit <- local_memory_limit(room)
        for (method in c("single", "ward.D2", "centroid")) hclust(d, method)
        expect_lte(usage()$peak, limit)
      })
    }
    expect_same(d[], before)
  }
})

test_that("hclust() refuses what it cannot cluster", {
  skip_without_device()
  d <- dist(gpuMatrix(1:3))
  expect_error(hclust(gpuMatrix(USArrests)), class = "clstats_error_shape")
  expect_error(hclust(dist(gpuMatrix(1))), "n >= 2", class = "clstats_error_argument")
  for (method in list("nearest", "m", NA, 1)) {
    expect_error(hclust(d, method), "invalid clustering method", class = "clstats_error_argument")
  }
  for (members in list(1:2, c(1, NA, 1), c(1, 0, 1), letters[1:3])) {
    expect_error(hclust(d, members = members), "`members`", class = "clstats_error_argument")
  }
  for (method in c("single", "average", "median")) {
    for (bad in c(NA, Inf)) {
      d <- dist(gpuMatrix(c(1, bad, 3)))
      expect_error(hclust(d, method), "infinite", class = "clstats_error_argument")
      on_host(expect_error(hclust(d, method), "infinite", class = "clstats_error_argument"))
    }
  }
  d <- dist(gpuMatrix(c(1, 2, 4, 8) * 1e200), "manhattan")
  expect_error(hclust(d, "ward.D2"), "overflows", class = "clstats_error_argument")
  d <- gpuMatrix(1e308, 3, 3)
  expect_error(hclust(d, "ward.D", 2:4), "overflows", class = "clstats_error_argument")
})

test_that("a plain dist object goes to stats::hclust()", {
  d <- stats::dist(USArrests)
  expect_identical(hclust(d, "average")$merge, stats::hclust(d, "average")$merge)
})

test_that("more than 65,536 rows are clustered", {
  skip_unless_large()
  skip_without_device("float")
  skip_if(deviceType() != "gpu" || gpuInfo()$deviceMemory < 4e10, "the device is too small")
  x <- as.double(withr::with_seed(1, sample(1e7, 66000)))
  d <- dist(vclMatrix(x, 66000, 1, type = "float"), "manhattan")
  expect_same(hclust(d, "single")$height, sort(diff(sort(x))))
  tree <- hclust(d, "complete")
  expect_same(max(tree$height), diff(range(x)))
  # On a line, every cluster is an interval.
  expect_length(rle(stats::cutree(tree, 50)[order(x)])$lengths, 50)
})
