products <- function(s, right, left) {
  list(s %*% right, left %*% s, crossprod(s, t(left)), crossprod(t(left), s),
       tcrossprod(s, t(right)), tcrossprod(t(right), s))
}

for (type in c("float", "double")) {
  test_that(paste("products with a sparse matrix are base R's in", type), {
    skip_without_sparse(type)
    for (shape in list(c(1, 1, 1), c(7, 5, 3), c(900, 3, 1), c(2, 1300, 33))) {
      s <- random_sparse(shape[[1L]], shape[[2L]], 0.6, type)
      right <- abs(random_matrix(ncol(s), shape[[3L]], type, 3L))
      left <- abs(random_matrix(shape[[3L]], nrow(s), type, 4L))
      wanted <- products(as.matrix(s), right, left)
      for (family in names(matrix_families)) {
        make <- function(x) matrix_families[[family]](x, type = type)
        got <- products(s, make(right), make(left))
        for (k in seq_along(got)) {
          expect_s4_class(got[[k]], paste0(substr(type, 1, 1), family))
          expect_close(got[[k]][], wanted[[k]], type, info = toString(c(shape, k)))
        }
      }
    }
  })
}

test_that("every sparse class is taken, with its names", {
  skip_without_sparse()
  s <- as_dgc(with_labels(as.matrix(random_sparse(6, 6, 0.4))))
  forms <- list(
    s, methods::as(s, "RsparseMatrix"), methods::as(s, "TsparseMatrix"), s > 0.5,
    methods::as(s, "nMatrix"), Matrix::forceSymmetric(s), Matrix::triu(s), Matrix::Diagonal(6),
    methods::as(c(2L, 1L, 6L, 3L, 5L, 4L), "pMatrix"), Matrix::drop0(0 * s)
  )
  y <- random_matrix(6, 2)
  for (form in forms) {
    dense <- 1 * as.matrix(form)
    expect_equal((form %*% vclMatrix(y))[], dense %*% y, info = class(form))
    expect_identical(knnGpu(form, k = 2), knnGpu(dense, k = 2), info = class(form))
  }
})

test_that("products take vectors, views, triangles, lazy matrices and empty shapes", {
  skip_without_sparse()
  s <- random_sparse(9, 5)
  dense <- as.matrix(s)
  y <- random_matrix(9, 9)
  expect_equal((s %*% vclVector(1:5))[], drop(dense %*% 1:5))
  expect_equal((gpuVector(1:9) %*% s)[], drop(1:9 %*% dense))
  view <- block(vclMatrix(y), 2, 6, 3, 7)
  expect_equal((s %*% view)[], dense %*% y[2:6, 3:7])
  expect_equal(tcrossprod(view, s)[], tcrossprod(y[2:6, 3:7], dense))
  for (d in list(dist(vclMatrix(y)), distLazy(y))) {
    expect_equal((d %*% s)[], d[] %*% dense)
    expect_equal(crossprod(s, d)[], crossprod(dense, d[]))
    expect_equal((d %*% s[, 2, drop = FALSE])[], d[] %*% dense[, 2])
  }
  expect_identical((s[, 0] %*% vclMatrix(0, 0, 2))[], matrix(0, 9, 2))
  expect_identical(dim(s[0, ] %*% vclMatrix(0, 5, 2)), c(0L, 2L))
  expect_error(s %*% vclMatrix(y), "9 x 5 and 9 x 9", class = "clstats_error_shape")
})

test_that("a sparseVector counts as an R vector", {
  skip_without_sparse()
  y <- random_matrix(5, 5)
  s <- Matrix::sparseVector(c(2, -3), c(1, 4), 5)
  for (v in list(s, s > 0, methods::as(s, "nsparseVector"))) {
    for (f in list(`%*%`, crossprod, `+`)) {
      expect_equal(f(vclMatrix(y), v)[], f(y, as.vector(v)), info = class(v))
      expect_equal(f(v, gpuMatrix(y))[], f(as.vector(v), y), info = class(v))
    }
  }
  expect_equal(tcrossprod(s, vclMatrix(y))[], tcrossprod(as.vector(s), y))
  expect_equal(vclVector(1:5) %*% s, matrix(-10))
  expect_error(vclVector(1) %*% Matrix::sparseVector(1, 1, 1e13), class = "clstats_error_memory")
})

test_that("only stored values meet NA and Inf", {
  skip_without_sparse()
  s <- Matrix::sparseMatrix(1:3, 1:3, x = c(2, NA, 3))
  expect_identical((s %*% vclVector(c(1, 1, Inf)))[], c(2, NA, Inf))
})

test_that("products stream within the memory limit, and keep their bits while a column fits", {
  skip_without_sparse()
  s <- random_sparse(3000, 400)
  right <- gpuMatrix(random_matrix(400, 40))
  left <- gpuMatrix(random_matrix(5, 3000))
  wanted <- list((s %*% right)[], (left %*% s)[])
  local_memory_limit(3e5)
  expect_identical(list((s %*% right)[], (left %*% s)[]), wanted)
  local_memory_limit(4e4)
  expect_equal((left %*% s)[], wanted[[2L]], tolerance = 1e-13)
})

test_that("a vast matrix is multiplied, but refused at once where it would be dense", {
  skip_without_sparse()
  s <- vast_sparse()
  expect_identical((s %*% vclVector(1, 1e6, "double"))[c(1, 2, 5, 1e6)], c(9, 0, 7, -7))
  for (make in list(gpuMatrix, vclMatrix, gpuVector, function(s) vclVector(1) + s)) {
    expect_error(make(s), "8 TB.*take a sparse matrix as it is", class = "clstats_error_memory")
  }
  local_memory_limit(2e6)
  expect_error(vclMatrix(s[1:1000, 1:1000]), "as it is", class = "clstats_error_memory")
})

test_that("slots that do not fit together are refused", {
  skip_without_sparse()
  s <- random_sparse(5, 4)
  changes <- list(
    list("i", replace(s@i, 5, 5L)), list("i", replace(s@i, 1, -1L)), list("i", rev(s@i)),
    list("x", s@x[-1]), list("p", rev(s@p)), list("p", integer()), list("Dim", c(5L, 9L))
  )
  for (change in changes) {
    broken <- s
    methods::slot(broken, change[[1L]], check = FALSE) <- change[[2L]]
    expect_error(knnGpu(broken, k = 1), "validObject", class = "clstats_error_type")
  }
})

test_that("neighbours and distances of sparse rows have the bits of dense ones", {
  skip_without_sparse()
  s <- random_sparse(300, 40)
  s[7, 3] <- NA
  dense <- as.matrix(s)
  few <- s[c(3, 9, 200), ]
  sums <- function(x, ...) unlist(distApply(x, ..., FUN = function(d, rows) d[, 5]))
  check <- function() {
    expect_identical(knnGpu(s, k = 4), knnGpu(dense, k = 4))
    expect_identical(knnGpu(vclMatrix(dense), few, k = 4), knnGpu(dense, as.matrix(few), k = 4))
    expect_identical(distLazy(s)[], distLazy(dense)[])
    expect_identical(distLazy(few, s)[c(3, NA, 1), 9:2], distLazy(few, dense)[c(3, NA, 1), 9:2])
    expect_identical(rowSums(distLazy(s) < 2)[], rowSums(distLazy(dense) < 2)[])
    expect_identical(sums(s), sums(dense))
  }
  check()
  # Forced residues have a workspace of their own.
  local_memory_limit(if (nzchar(getOption("clstats.narrow"))) 2.4e6 else 1.2e6)
  check()
})

test_that("methods that transform the rows leave them sparse", {
  skip_without_sparse()
  s <- random_sparse(40, 12, 0.5)
  by_shares <- function(a, b) sum(abs(a / sum(a) - b / sum(b)))
  for (method in list("bray", "hellinger", "chisq", "gower", by_shares)) {
    d <- distLazy(s, method = method)
    wanted <- distLazy(as.matrix(s), method = method)
    expect_true(clstats:::is_sparse(clstats:::prepare_metric(method, s)$x))
    expect_equal(d[], wanted[], tolerance = 1e-14)
    expect_identical(d[c(9, 2), c(30, 4)], d[][c(9, 2), c(30, 4)])
    expect_identical(unserialize(serialize(d, NULL))[], d[])
  }
  expect_identical(knnGpu(s, method = "spearman"), knnGpu(as.matrix(s), method = "spearman"))
})

test_that("named methods check and total a sparse matrix as they do a dense one", {
  skip_without_sparse()
  counts <- ceiling(3 * as.matrix(random_sparse(9, 6, 0.5)))
  tables <- list(
    counts, 1 * (counts > 0), counts / 7, rbind(cbind(counts, 0), 0), replace(counts, 2, -1),
    rbind(counts, NA)
  )
  for (method in c("bray", "hellinger", "chord", "chisq", "gower", "morisita")) {
    for (x in tables) {
      outcome <- function(x) evaluate_promise(distLazy(x, method = method)[])[c(1L, 3L)]
      expect_equal(outcome(as_dgc(x)), outcome(x), tolerance = 1e-14, info = method)
    }
  }
})

test_that("named methods read only the stored values of a vast matrix", {
  skip_without_sparse()
  s <- Matrix::sparseMatrix(1:2e5, 1:2e5, x = 2)
  for (method in c("bray", "hellinger", "chord", "chisq", "gower", "morisita", "jensen-shannon")) {
    expect_equal(dim(distLazy(s, method = method)), c(2e5, 2e5))
  }
  expect_error(distLazy(s, method = "aitchison"), "needs positive data")
})

test_that("lazy distances of a sparse matrix keep and save it compressed", {
  skip_without_sparse()
  d <- distLazy(vast_sparse(), method = "manhattan")
  saved <- serialize(d, NULL)
  expect_lt(length(saved), 5e6)
  expect_identical(unserialize(saved)[c(1, 2), c(5, 1e6)], rbind(c(16, 16), c(7, 7)))
})

test_that("workers take sparse rows, and give the same results", {
  skip_without_sparse()
  s <- random_sparse(300, 12)
  first <- detached(function(d, rows) d[, 1])
  jobs <- function() {
    list(
      knnGpu(s, k = 3), knnGpu(s, s[1:150, ], k = 3), knnGpu(s, k = 3, method = "hellinger"),
      rowSums(distLazy(s))[], unlist(distApply(s, FUN = first))
    )
  }
  wanted <- jobs()
  local_workers()
  expect_identical(jobs(), wanted)
})

test_that("saved lazy distances of sparse rows can be read", {
  skip_without_device()
  saved <- readRDS(test_path("fixtures", "format-2-sparse.rds"))
  expect_identical(saved$columns[], 7 * as.matrix(stats::dist(c(a = 0, b = 1, c = 2))))
  expect_identical(saved$rows[], cbind(c(a = 0, b = 10, c = 20)))
})
