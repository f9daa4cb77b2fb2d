test_that("the format of dbscan is that of its kNN(), which sNN() takes", {
  skip_without_device()
  skip_if_not_installed("dbscan")
  x <- with_labels(random_matrix(60, 3))
  parts <- function(near) unclass(near)[c("dist", "id", "k", "sort")]
  near <- knnGpu(x, k = 5, format = "dbscan")
  expect_s3_class(near, class(dbscan::kNN(x, 5)), exact = TRUE)
  expect_equal(parts(near), parts(dbscan::kNN(x, 5)))
  expect_equal(
    parts(knnGpu(x, x[1:4, ], k = 2, format = "dbscan")), parts(dbscan::kNN(x, 2, x[1:4, ]))
  )
  expect_identical(dbscan::sNN(near, 5)$shared, dbscan::sNN(x, 5)$shared)
  expect_identical(dbscan::jpclust(near, 5, 2)$cluster, dbscan::jpclust(x, 5, 2)$cluster)
})

test_that("the format of uwot puts each row first, even before a copy of it", {
  skip_without_device()
  x <- cbind(c(0, 0, 3, 7))
  expect_identical(
    knnGpu(x, k = 1, format = "uwot"),
    list(idx = cbind(1:4, c(2L, 1L, 1L, 3L)), dist = cbind(0, c(0, 0, 3, 4)))
  )
  expect_identical(
    knnGpu(x, rbind(new = 6), k = 2, format = "uwot"),
    list(idx = rbind(new = 4:3), dist = rbind(new = c(1, 3)))
  )
  expect_error(knnGpu(x, k = 1, format = "RANN"), class = "clstats_error_argument")
})

test_that("uwot takes its format, and finds the same neighbours itself", {
  skip_without_device("double")
  skip_if_not_installed("uwot")
  x <- random_matrix(60, 3)
  embed <- function(...) withr::with_seed(1, uwot::umap(x, n_epochs = 5, init = "pca", ...))
  near <- knnGpu(x, k = 5, format = "uwot")
  theirs <- embed(n_neighbors = 6, nn_method = "fnn", ret_nn = TRUE)
  expect_equal(near, theirs$nn$euclidean[c("idx", "dist")])
  expect_equal(embed(nn_method = near), theirs$embedding)
})
