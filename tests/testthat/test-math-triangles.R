# Results of dist() keep their packed triangle through element-wise work, reductions and products.

is_triangle <- function(x) clstats:::describe(x@address)$triangle

triangle_calls <- alist(
  d / 2, exp(-d), d * e + 1, d < 1, ifelse(d > 1, e, NA), pmin(d, 1), (d < 1) + 1L, t(1 - d)
)

for (family in names(matrix_families)) {
  make <- matrix_families[[family]]

  test_that(paste("element-wise functions keep a triangle, in a", family), {
    skip_without_device()
    for (n in c(1L, 2L, 37L)) {
      x <- random_matrix(n, 3L)
      objects <- list(d = dist(make(x)), e = dist(make(x), "manhattan"))
      squares <- lapply(objects, as.matrix)
      for (call in triangle_calls) {
        got <- eval(call, objects)
        wanted <- eval(call, squares)
        expect_true(is_triangle(got), info = deparse1(call))
        expect_close(got[], wanted, info = deparse1(call))
        expect_close(diag(got)[], diag(wanted), info = deparse1(call))
        expect_same(unserialize(serialize(got, NULL))[], got[])
        expect_same(gpuMatrix(vclMatrix(got))[], got[])
        expect_close(c(as.dist(got)), c(as.dist(wanted)), info = deparse1(call))
      }
      with_vector <- objects$d * seq_len(n)
      expect_identical(is_triangle(with_vector), n == 1L)
      expect_close(with_vector[], squares$d * seq_len(n))
    }
  })

  test_that(paste("a triangle is reduced and multiplied where it lies, in a", family), {
    skip_without_device()
    for (n in c(1L, 2L, 65L, 700L)) {
      x <- random_matrix(n, 2L)
      w <- abs(random_matrix(n, 6L, seed = 2L))
      k <- exp(-dist(make(x)))
      square <- k[]
      # The square would not fit.
      local_memory_limit(max(3e5, 2 * n^2))
      calls <- alist(
        sum(k), mean(k), range(k), which.max(k), which.min(k), rowSums(k), colMeans(k),
        k %*% w[, 1L], crossprod(w[, 1:3, drop = FALSE], k), k %*% w, apply(k, 1L, min)
      )
      for (call in calls) {
        got <- suppressMessages(as_host(eval(call)))
        expect_close(got, eval(call, list(k = square)), info = paste(deparse1(call), n))
      }
      options(clstats.memory_limit = NULL)
    }
  })

  test_that(paste("fused reductions of a triangle treat NA and the diagonal, in a", family), {
    skip_without_device()
    withr::local_options(clstats.fusion = "always")
    x <- random_matrix(130L, 2L)
    x[7L, ] <- NA
    d <- dist(make(x))
    calls <- alist(rowSums(d / d, na.rm = TRUE), sum(d < 1), sum(d < 1, na.rm = TRUE))
    for (call in calls) {
      expect_close(suppressMessages(as_host(eval(call))), eval(call, list(d = d[])))
    }
  })

  test_that(paste("a", family, "of a \"dist\" object keeps its triangle"), {
    skip_without_device()
    given <- list(stats::dist(USArrests, "manhattan"), stats::dist(1:4), stats::dist(1), eurodist)
    for (d in given) {
      x <- make(d)
      expect_true(is_triangle(x))
      expect_same(x[], as.matrix(d))
      expect_same(c(as.dist(x)), c(d))
      expect_identical(attr(as.dist(x), "method"), attr(d, "method"))
    }
    expect_same(make(eurodist, type = "float")[], as.matrix(eurodist))
    expect_identical(hclust(make(eurodist))$merge, stats::hclust(eurodist)$merge)
    far <- as.dist(1 * (as.matrix(eurodist) > 600))
    expect_same(hclust(make(eurodist) > 600, "single")$height, stats::hclust(far, "single")$height)
  })
}

test_that("a function that is invalid only on the diagonal warns", {
  skip_without_device()
  d <- dist(vclVector(c(1, 5, 9)))
  expect_warning(got <- log(d - 1), "NaNs produced")
  expect_close(got[], suppressWarnings(log(d[] - 1)))
})

test_that("assignment to a triangle keeps its diagonal", {
  skip_without_device()
  withr::local_options(clstats.assign = "reference")
  k <- 1 + dist(vclVector(c(1, 5, 9)))
  k[1, 2] <- 0
  expect_same(k[], matrix(c(1, 5, 9, 0, 1, 5, 9, 5, 1), 3L))
})
