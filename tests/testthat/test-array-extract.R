for (family in names(matrix_families)) {
  make <- matrix_families[[family]]

  for (type in all_types) {
    test_that(paste("random subscripts read a", type, family, "as they read a matrix"), {
      skip_without_device(type)
      withr::local_seed(1)
      for (x in list(random_matrix(7, 5, type), with_labels(random_matrix(7, 5, type)))) {
        made <- make(x, type = type)
        # A float may turn NA into NaN.
        na <- type != "float"
        for (trial in 1:12) {
          i <- random_subscript(7, rownames(x), na)
          j <- random_subscript(5, colnames(x), na)
          k <- random_subscript(35, na = na)
          read <- function(x) list(x[i, j], x[i, j, drop = FALSE], x[i, ], x[, j], x[k])
          expect_same(read(made), read(x), info = deparse1(list(i, j, k)))
        }
      }
    })
  }

  test_that(paste("matrices serve as subscripts of a", family), {
    skip_without_device()
    x <- with_labels(random_matrix(4, 3))
    subscripts <- list(
      cbind(c(4, 1), c(2, 3)), cbind(c(1, NA, 0), c(1, 2, 3)), cbind("r2", "c3"), x > 0,
      matrix(1:3, 1)
    )
    for (i in subscripts) expect_same(make(x)[i], x[i], info = deparse1(i))
    expect_identical(make(x)[make(x > 0)], x[x > 0])
  })

  test_that(paste("bad subscripts of a", family, "are errors"), {
    skip_without_device("integer")
    x <- make(1:4, 2, 2)
    for (i in list(3, 2^40, -2^40, Inf, "a", c(-1, 1), c(-1, NA), rep(TRUE, 3), list(1), 1i)) {
      expect_error(x[i, 1], class = "clstats_error_index")
      expect_error(x[1, i], class = "clstats_error_index")
    }
    expect_error(x[1, 1, 1], class = "clstats_error_index")
    expect_error(x[cbind(3, 1)], class = "clstats_error_index")
  })

  test_that(paste("[[ reads one element of a", family), {
    skip_without_device("integer")
    x <- make(with_labels(matrix(1:4, 2)))
    expect_identical(c(x[[3]], x[[2, 1]], x[["r2", "c2"]]), c(3L, 2L, 4L))
    expect_error(x[[5]], class = "clstats_error_index")
    expect_error(x[[1:2]], class = "clstats_error_index")
  })

  test_that(paste("a", family, "converts as a matrix does"), {
    skip_without_device()
    x <- with_labels(random_matrix(9, 2))
    conversions <- list(
      as.matrix, as.vector, as.numeric, as.integer, as.logical, as.character, as.list, as.array,
      as.data.frame, utils::head, utils::tail, function(x) x[, ]
    )
    for (convert in conversions) expect_identical(convert(make(x)), convert(x))
  })
}

for (family in names(vector_families)) {
  make <- vector_families[[family]]

  test_that(paste("random subscripts read a", family, "as they read a vector"), {
    skip_without_device()
    withr::local_seed(1)
    for (x in list(1:8 + 0.5, stats::setNames(1:8, letters[1:8]))) {
      made <- make(x)
      for (trial in 1:25) {
        i <- random_subscript(8, names(x))
        expect_same(made[i], x[i], info = deparse1(i))
      }
    }
  })

  test_that(paste("reading past the end of a", family, "gives NA"), {
    skip_without_device()
    x <- c(a = 1, b = 2, c = 3)
    for (i in list(5, c(1, 2^40), "z", rep(TRUE, 5), -9, NULL, NA)) {
      expect_same(make(x)[i], x[i], info = deparse1(i))
    }
  })
}

test_that("reading moves only the elements asked for", {
  skip_without_device()
  x <- vclMatrix(0, 500, 400)
  expect_lte(usage_of(x[c(1, 500), 2:4])$downloaded, 6 * 8)
})

test_that("values that were read do not follow a later write", {
  skip_without_device()
  for (make in matrix_families) {
    x <- make(0, 2, 2)
    values <- x[]
    x[1, 1] <- 9
    values[2, 2] <- 5
    expect_identical(values, diag(c(0, 5)))
    expect_identical(x[], diag(c(9, 0)))
  }
})
