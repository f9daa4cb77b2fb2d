# Inputs on which gpuR or clrng gives a wrong value, an unclear error or a crash, with the values
# that are right. Those about distances, memory, devices and streams are in the files of those
# topics.

V <- function(x) vclMatrix(x, type = "double")
floats <- function(x) vclMatrix(x, type = "float")
integers <- function(...) vclMatrix(matrix(as.integer(c(...))))
vec <- function(...) vclVector(c(...), type = "double")
m <- matrix(c(1, 2, 3, 4), 2)
M <- matrix(c(1, 2, 3, 4, 5, 6), 2)

expect_values <- function(object, ...) {
  expect_same(as.vector(object), c(...), deparse1(substitute(object)))
}

test_that("distances of real data have no NaN and no false zero", {
  skip_without_device()
  expect_dist(as.matrix(quakes[1:2]), type = "float")
  expect_identical(device_pairs(rbind(c(1e9, 0), c(1e9 + 3, 4))), 5)
  flowers <- as.matrix(iris[1:4])
  wanted <- base_distance(flowers, flowers)
  expect_close(distance(V(flowers), V(flowers))[], wanted)
  expect_close(distance(V(flowers), V(flowers), "sqEuclidean")[], wanted^2)
})

test_that("data with many equal rows are clustered", {
  skip_without_device()
  skip_if_not_installed("mlbench")
  utils::data("BreastCancer", package = "mlbench", envir = environment())
  x <- scale(data.matrix(stats::na.omit(BreastCancer)[2:10]))
  expect_dist(x)
  expect_close(hclust(dist(V(x)), "single")$height, stats::hclust(stats::dist(x), "single")$height)
})

test_that("missing and infinite values count", {
  skip_without_device()
  x <- V(matrix(c(1, NA, 2, 5), 2))
  expect_values(max(x), NA_real_)
  expect_values(sum(x, na.rm = TRUE), 8)
  expect_values(rowSums(x, na.rm = TRUE), 3, 5)
  expect_values(colSums(V(matrix(c(1, NA, 3, 4), 2)), na.rm = TRUE), 1, 7)
  expect_values(V(matrix(c(Inf, 1), 1)) %*% V(matrix(c(0, 1), 2)), NaN)
  expect_values(V(matrix(c(NA, 1, 2, 3), 2)) %*% V(diag(2)), NA, 1, NA, 3)
  expect_values(V(matrix(c(NA, NaN, Inf, -Inf), 2)), NA, NaN, Inf, -Inf)
})

test_that("types and families mix", {
  skip_without_device()
  expect_values(V(m) %*% floats(m), 7, 10, 15, 22)
  expect_values(V(m) %*% gpuMatrix(m, type = "double"), 7, 10, 15, 22)
  expect_values(floats(m) + V(m), 2, 4, 6, 8)
  expect_values(V(m) + vclMatrix(1:4, 2), 2, 4, 6, 8)
  expect_values(m * V(m), 1, 4, 9, 16)
  expect_values(vclMatrix(matrix(16777217))[1, 1], 16777217)
  expect_values(vclMatrix(matrix(c(TRUE, FALSE, NA, TRUE), 2)), TRUE, FALSE, NA, TRUE)
  expect_values(vclMatrix(data.frame(a = 1:2, b = c(0.5, 2))), 1, 2, 0.5, 2)
})

test_that("integers neither wrap nor truncate", {
  skip_without_device()
  expect_warning(expect_values(integers(.Machine$integer.max) + integers(2), NA_integer_), "overfl")
  expect_values(integers(NA) + integers(1), NA_integer_)
  expect_values(integers(50000) %*% integers(50000), 2.5e9)
  expect_values(t(integers(1:300)) %*% integers(300:1), 4545100)
  expect_values(integers(1, 7) / integers(2, 2), 0.5, 3.5)
  expect_values(integers(1, 7) / integers(0, 0), Inf, Inf)
  expect_values(vclMatrix(1:4, 2) * 0.5, 0.5, 1, 1.5, 2)
  expect_values(colMeans(vclMatrix(1:4, 2)), 1.5, 3.5)
})

test_that("empty, single and odd shapes work", {
  skip_without_device()
  expect_identical(dim(V(matrix(0, 0, 3))), c(0L, 3L))
  expect_same((V(matrix(0, 2, 0)) %*% V(matrix(0, 0, 3)))[], matrix(0, 2, 3))
  expect_values(V(matrix(3)) %*% V(matrix(4)), 12)
  for (n in c(127:129, 255:257)) {
    x <- whole_matrix(n, n)
    expect_same((V(x) %*% V(x))[], x %*% x, n)
    expect_dist(x[, 1:9])
  }
  a <- whole_matrix(130, 67)
  b <- whole_matrix(67, 259, seed = 2)
  expect_same((V(a) %*% V(b))[], a %*% b)
  expect_same(t(V(whole_matrix(3, 130)))[], t(whole_matrix(3, 130)))
  ones <- exp(V(matrix(0, 2, 2)))
  expect_values(sum(ones), 4)
  expect_values(ones %*% ones, 2, 2, 2, 2)
})

test_that("vectors are multiplied, recycled and joined", {
  skip_without_device()
  product <- V(matrix(1:8, 4)) %*% vec(1, 10)
  expect_s4_class(product, "vclVector")
  expect_values(product + vec(0, 0, 0, 0), 51, 62, 73, 84)
  expect_values(vec(1, 2) %*% V(M), 5, 11, 17)
  expect_values(gpuVector(c(1, 2)) %*% gpuMatrix(M), 5, 11, 17)
  expect_values(V(M) + c(10, 20), 11, 22, 13, 24, 15, 26)
  expect_values(vclMatrix(c(1, 2), 2, 3), 1, 2, 1, 2, 1, 2)
  expect_values(vec(1, 2, 3) + c(10, 20, 30), 11, 22, 33)
  s <- slice(vec(1:5), 2L, 4L)
  expect_values(s + s, 4, 6, 8)
  expect_values(cbind(vec(8, 9), V(M)), 8, 9, M)
  expect_values(sum(V(M), 100), 121)
})

test_that("shapes that do not fit are named", {
  skip_without_device()
  expect_error(V(M) + V(t(M)), "non-conformable", class = "clstats_error_shape")
  expect_warning(x <- vclMatrix(1:6 + 0, nrow = 4, ncol = 4), class = "clstats_warning")
  expect_values(x, rep_len(1:6 + 0, 16))
  expect_refusal(vclMatrix(0, nrow = -1, ncol = 2), "nrow")
})

test_that("every kind of subscript reads", {
  skip_without_device()
  for (make in matrix_families) {
    expect_values(make(m)[-1, ], 2, 4)
    expect_error(make(m)[3, 1], "subscript out of bounds", class = "clstats_error_index")
  }
  expect_values(vec(10, 20, 30, 40)[-c(1, 3)], 20, 40)
  expect_values(V(m)[0, 1], numeric())
  expect_values(V(m)[NA_integer_, 1], NA_real_)
  expect_values(V(m)[c(TRUE, FALSE), ], 1, 3)
  expect_values(vec(1, 2, 3)[5], NA_real_)
  expect_values(V(M)[c(4, 1)], 4, 1)
  expect_values(V(matrix(1:20, 4))[2:3, c(5, 1)], 18, 19, 2, 3)
  expect_values(which(V(matrix(c(1, 5, 2, 7), 2)) > 3), 2L, 4L)
  expect_same(V(with_labels(m))[], with_labels(m))
})

test_that("every kind of subscript writes, through any reference", {
  skip_without_device()
  zeroed <- function(x, i) {
    reference <- x
    reference[i] <- 0
    x
  }
  expect_values(zeroed(vec(1:4), c(TRUE, FALSE)), 0, 2, 0, 4)
  expect_values(zeroed(vec(1:5), 2:3), 1, 0, 0, 4, 5)
  expect_values(zeroed(vec(1:5), c(TRUE, FALSE, FALSE, FALSE, FALSE)), 0, 2, 3, 4, 5)
  expect_values(zeroed(V(M), 5), 1, 2, 3, 4, 0, 6)
  expect_values(permute(vec(10, 20, 30), order = c(3, 1, 2)), 30, 10, 20)
})

test_that("vectors are made from matrices, and in a named context", {
  skip_without_device()
  expect_values(as.vclVector(V(M), shared = TRUE), 1, 3, 5, 2, 4, 6)
  expect_values(vclVector(V(M), col = 2), 3, 4)
  expect_values(vclVector(1:3, ctx_id = 1), 1:3)
})

test_that("factorisations sort their values, and refuse what has none", {
  skip_without_device()
  expect_error(chol(V(matrix(c(1, 2, 2, 1), 2))), class = "clstats_error_indefinite")
  expect_close(svd(V(rbind(c(3, 0), c(0, 4), c(0, 0))))$d[], c(4, 3))
  expect_close(eigen(V(matrix(c(2, 1, 1, 2), 2)), symmetric = TRUE)$values[], c(3, 1))
  covariance <- cov(iris[1:4])
  expect_close(svd(V(covariance))$d[], svd(covariance)$d)
})

test_that("covariances are those of both arguments, at any offset", {
  skip_without_device()
  x <- cbind(c(1, 2, 3), c(1, 3, 2))
  expect_close(cor(V(x))[], matrix(c(1, 0.5, 0.5, 1), 2))
  expect_values(cov(V(1e8 + x)), 1, 0.5, 0.5, 1)
  expect_values(cov(gpuMatrix(x), gpuMatrix(-2 * x), method = "pearson"), -2, -1, -1, -2)
})

test_that("the default streams start with the published numbers, whatever set.seed() did", {
  skip_without_device()
  streams <- withr::with_seed(1, new_streams())
  expect_values(
    streams[2, 1:6], 336690377L, 597094797L, 1245771585L, 85196284L, 523477687L, 2094976052L
  )
  first <- runifGpu(3, streams, c(1, 2))[]
  expect_identical(round(first, 10), c(0.7353244531, 0.6142074401, 0.1100780610))
  expect_false(any(runifGpu(3, streams, c(1, 2))[] %in% first))
})

test_that("Nglobal decides where the numbers land", {
  skip_without_device()
  for (grid in list(c(2, 2), c(4, 4))) {
    wanted <- reference_draws(new_streams()[], c(5, 5), grid)$z / 2^31
    expect_same(runifGpu(c(5, 5), new_streams(), grid)[], wanted)
  }
  expect_true(all(is.finite(rnormGpu(c(301, 301), new_streams())[])))
})

test_that("a table of floats is tested like any other", {
  skip_without_device()
  test <- fisher.sim(floats(matrix(c(3, 1, 1, 3), 2)), 1e5, new_streams())
  # Four standard errors around the exact value.
  expect_lt(abs(test$p.value - 34 / 70), 4 * sqrt(0.25 / 1e5))
})
