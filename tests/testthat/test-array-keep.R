# A numeric or logical subscript as an object of the package.
wrapped_subscript <- function(i, make) if (is.character(i)) i else make(i)

expect_kept <- function(object, expected, x, info = NULL) {
  family <- if (inherits(x, c("vclMatrix", "vclVector"))) "vcl" else "gpu"
  expect_s4_class(object, paste0(family, if (is.matrix(expected)) "Matrix" else "Vector"))
  expect_identical(typeof(object), typeof(x))
  expect_same(object[], expected, info)
}

for (family in names(matrix_families)) {
  make <- matrix_families[[family]]

  for (type in all_types) {
    test_that(paste("random subscripts keep their result in a", type, family), {
      skip_without_device(type)
      withr::local_seed(1)
      plain <- random_matrix(7, 5, type)
      for (x in list(plain, with_labels(plain), `colnames<-`(plain, letters[1:5]))) {
        made <- make(x, type = type)
        for (wrapper in rep(list(identity, vclVector, vclVector, gpuVector), 3L)) {
          i <- random_subscript(7, rownames(x))
          j <- random_subscript(5, colnames(x))
          k <- random_subscript(35)
          info <- deparse1(list(i, j, k))
          own <- lapply(list(i = i, j = j, k = k), wrapped_subscript, wrapper)
          expect_kept(made[own$i, own$j, keep = TRUE], x[i, j], made, info)
          expect_kept(made[i, own$j, drop = FALSE, keep = TRUE], x[i, j, drop = FALSE], made, info)
          expect_kept(made[own$i, , keep = TRUE], x[i, ], made, info)
          expect_kept(made[, own$j, keep = TRUE], x[, j], made, info)
          expect_kept(made[own$k, keep = TRUE], x[k], made, info)
        }
      }
    })
  }

  test_that(paste("matrices on the device serve as subscripts of a", family), {
    skip_without_device()
    x <- random_matrix(4, 3)
    subscripts <- list(
      cbind(c(4, 1), c(2, 3)), cbind(c(1, NA, 0, 2, 2), c(1, 9, 9, 0, NA)), cbind(4:1, 2L),
      sprinkle(x > 0, NA), x[, 1:2] > 0, matrix(1:3, 1), matrix(0L, 0, 2)
    )
    made <- make(x)
    for (i in subscripts) expect_kept(made[vclMatrix(i), keep = TRUE], x[i], made, deparse1(i))
  })

  test_that(paste("bad subscripts on the device are errors for a", family), {
    skip_without_device()
    x <- make(1:4, 2, 2)
    for (i in list(3L, 2^40, -2^40, Inf, -Inf, c(-1L, 1L), c(-1, NA), rep(TRUE, 3))) {
      expect_error(x[vclVector(i), 1, keep = TRUE], class = "clstats_error_index")
      expect_error(x[, vclVector(i), keep = TRUE], class = "clstats_error_index")
    }
    for (i in list(cbind(3, 1), cbind(1, -1), cbind(3, NA), rbind(-1, 1))) {
      expect_error(x[vclMatrix(i), keep = TRUE], class = "clstats_error_index")
    }
    expect_error(x[1, 1, 1, keep = TRUE], class = "clstats_error_index")
    expect_error(x[1, keep = NA], class = "clstats_error_argument")
  })

  test_that(paste("a kept part of a", family, "is not a view"), {
    skip_without_device("integer")
    x <- make(1:6, 2, 3)
    parts <- list(x[keep = TRUE], x[, , keep = TRUE], x[, 1, keep = TRUE], x[1:2, keep = TRUE])
    x[] <- 0L
    expect_identical(in_r(parts), list(matrix(1:6, 2), matrix(1:6, 2), 1:2, 1:2))
    expect_identical(x[1, 1, keep = FALSE], 0L)
  })

  test_that(paste("views, distances and complex values of a", family, "can be kept"), {
    skip_without_device()
    x <- random_matrix(6, 4)
    rows <- slice(vclVector(c(9L, 3L, 1L, 3L)), 2, 4)
    i <- rows[]
    expect_same(block(make(x), 2, 5, 2, 4)[rows, rows, keep = TRUE][], x[2:5, 2:4][i, i])
    d <- dist(make(x))
    expect_same(d[rows, rows, keep = TRUE][], d[][i, i])
    z <- make(x + 1i)
    expect_same(z[rows, , keep = TRUE][], (x + 1i)[i, ])
    expect_error(z[1, , keep = TRUE], class = "clstats_error_type")
  })
}

test_that("a subscript on the device may reach past the end of a vector", {
  skip_without_device()
  subscripts <- list(5L, c(1, 2^70), rep(TRUE, 5), -9L, NA, c(Inf, -Inf, NaN, 2), -0.5, logical())
  for (x in list(c(1, 2, 3), c(a = 1, b = 2, c = 3), numeric())) {
    made <- vclVector(x)
    for (i in subscripts) expect_kept(made[vclVector(i), keep = TRUE], x[i], made, deparse1(i))
  }
})

test_that("long subscripts are used on the device without a transfer", {
  skip_without_device("integer")
  withr::local_seed(1)
  for (n in c(2047L, 2049L, 50000L)) {
    x <- random_matrix(n, 2, "integer")
    made <- vclMatrix(x)
    some <- sample.int(n, replace = TRUE)
    for (i in list(some, -some, some %% 3L, sprinkle(some > n / 3, NA))) {
      own <- vclVector(i)
      used <- usage_of(kept <- made[own, , keep = TRUE])
      expect_lt(used$downloaded + used$uploaded, n)
      expect_same(kept[], x[i, ])
    }
  }
})
