for (family in names(matrix_families)) {
  make <- matrix_families[[family]]

  for (type in all_types) {
    test_that(paste("random subscripts write a", type, family, "as they write a matrix"), {
      skip_without_device(type)
      withr::local_seed(1)
      x <- with_labels(random_matrix(7, 5, type))
      made <- make(x, type = type)
      for (trial in 1:15) {
        i <- random_subscript(7, rownames(x), na = FALSE)
        j <- random_subscript(5, colnames(x), na = FALSE)
        k <- random_subscript(35, na = FALSE)
        values <- c(random_matrix(35, 1, type, seed = trial))
        made[k] <- x[k] <- values[seq_along(x[k])]
        made[i, ] <- x[i, ] <- values[1]
        made[, j] <- x[, j] <- values[1:7]
        made[i, j] <- x[i, j] <- values[seq_along(x[i, j])]
        expect_same(made[], x, info = deparse1(list(i, j, k)))
      }
    })
  }

  test_that(paste("a", family, "is a reference"), {
    skip_without_device()
    x <- make(0, 2, 2)
    y <- x
    y[1, 1] <- 9
    expect_identical(x[1, 1], 9)
  })

  test_that(paste("a", family, "and the R object it came from never change each other"), {
    skip_without_device()
    source <- random_matrix(3, 3)
    first <- make(source)
    second <- make(source)
    first[2, 2] <- 0
    rownames(first) <- 1:3
    expect_identical(source, random_matrix(3, 3))
    source[1, 1] <- 0
    expect_identical(second[], random_matrix(3, 3))
  })

  test_that(paste("a wider value widens a", family, "for all its references"), {
    skip_without_device()
    x <- matrix(c(TRUE, NA, FALSE, TRUE), 2)
    made <- alias <- make(x)
    for (value in list(5L, 0.5, TRUE)) {
      made[1, 2] <- x[1, 2] <- value
      expect_same(alias[], x)
    }
    expect_s4_class(made, paste0("d", family))
  })

  test_that(paste("doubles do not widen a float", family), {
    skip_without_device("float")
    x <- make(0, 1, 1, type = "float")
    x[1, 1] <- 0.1
    expect_identical(x[1, 1], stored_as(0.1, "float"))
  })

  test_that(paste("NA and matrices serve as subscripts in writing a", family), {
    skip_without_device()
    x <- random_matrix(3, 3)
    made <- make(x)
    made[c(1, NA), 2] <- x[c(1, NA), 2] <- 7
    made[cbind(1:2, 3:2)] <- x[cbind(1:2, 3:2)] <- c(8, 9)
    negative <- x < 0
    made[negative] <- x[negative] <- NA
    made[[3, 3]] <- x[[3, 3]] <- 1
    expect_same(made[], x)
  })

  test_that(paste("a", family, "takes values from any object, even from itself"), {
    skip_without_device()
    x <- random_matrix(4, 4)
    made <- make(x)
    made[, 1] <- vclVector(x[, 4])
    made[1:2, 2:3] <- gpuMatrix(x[3:4, 1:2])
    made[2:4, ] <- block(made, 1, 3, 1, 4)
    made[4:1, ] <- made
    x[1:2, 2:3] <- x[3:4, 1:2]
    x[, 1] <- x[, 4]
    expect_identical(made[], x[c(3, 2, 1, 1), ])
  })

  test_that(paste("[[<- writes exactly one element of a", family), {
    skip_without_device("integer")
    x <- make(0L, 2, 2)
    x[[TRUE]] <- 1L
    x[[2, TRUE]] <- 2L
    for (i in list(0, -1, -9, NA, Inf, 1:2, NULL)) {
      expect_error(x[[i]] <- 9L, class = "clstats_error_index")
      expect_error(x[[1, i]] <- 9L, class = "clstats_error_index")
    }
    expect_error(x[[1, ]] <- 9L, class = "clstats_error_index")
    expect_error(x[[1]] <- 8:9, class = "clstats_error_shape")
    expect_identical(x[], matrix(c(1L, 2L, 0L, 0L), 2))
  })

  test_that(paste("a refused write leaves a", family, "as it was"), {
    skip_without_device()
    x <- make(1:6, 2, 3)
    expect_error(x[3, 1] <- 0.5, class = "clstats_error_index")
    expect_error(x[c(1, NA), 1] <- c(0.5, 1), class = "clstats_error_index")
    expect_error(x[1, ] <- c(0.5, 1), class = "clstats_error_shape")
    expect_error(x[1, 1] <- NULL, class = "clstats_error_shape")
    expect_error(x[1, 1] <- "a", class = "clstats_error_type")
    expect_identical(x[], matrix(1:6, 2))
  })
}

for (family in names(vector_families)) {
  make <- vector_families[[family]]

  test_that(paste("subscripts write a", family, "as they write a vector"), {
    skip_without_device()
    subscripts <- list(c(TRUE, FALSE), 2:3, -1, "b", 0, NA, 7, c("z", "a", "z"), rep(TRUE, 6))
    for (i in subscripts) {
      x <- c(a = 1, b = 2, c = 3, d = 4)
      made <- make(x)
      made[i] <- x[i] <- 0
      expect_same(made[], x, info = deparse1(i))
    }
  })

  test_that(paste("an empty", family, "grows"), {
    skip_without_device()
    x <- make(numeric())
    x[2] <- 5
    expect_same(x[], c(NA, 5))
  })

  test_that(paste("uneven recycling into a", family, "warns"), {
    skip_without_device("integer")
    x <- make(1:3)
    expect_warning(x[] <- 8:9, class = "clstats_warning")
    expect_identical(x[], c(8L, 9L, 8L))
  })
}

test_that("a mask selects what is assigned", {
  skip_without_device()
  values <- list(x = with_labels(sprinkle(random_matrix(5, 4), NA)), k = matrix(1:20, 5))
  expect_like_base(views = TRUE, values = values, expression(
    `[<-`(x, is.na(x), 0), `[<-`(x, x > 0, 0), `[<-`(k, x > 0, 0.5), `[<-`(x, k > 16L, 1:4),
    `[<-`(x, x > 0, 1:2), x[x > 0], x[rowSums(k) > 40, ]
  ))
  x <- vclMatrix(c(NA, 1, NA, NA), 2, 2)
  column <- block(x, 1, 2, 2, 2)
  column[is.na(column)] <- 0
  expect_same(x[], matrix(c(NA, 1, 0, 0), 2))
})

test_that("functions of base R that assign to their argument get a copy", {
  skip_without_device()
  values <- list(x = with_labels(random_matrix(4, 3)), v = c(2, 0.5, 1, 4))
  expect_like_base(values = values, expression(
    base::pmax(v, 1), base::pmin(x, 0), replace(v, 1, 0), ave(v, c(1, 1, 2, 2)), base::unname(x),
    stats::setNames(v, 1:4), `[<-`(x, 2, TRUE, 0), `[<-`(v, 0), lapply(list(v), "[<-", 1, 0)[[1]]
  ))
})

test_that("replacement functions of base R change the reference", {
  skip_without_device()
  x <- y <- vclMatrix(1:4, 2, 2)
  colnames(y) <- c("a", "b")
  is.na(y) <- 2
  expect_same(x[], cbind(a = c(1L, NA), b = 3:4))
})

test_that("NA among the subscripts needs a single value, even if nothing is chosen", {
  skip_without_device("integer")
  x <- vclMatrix(1:4, 2)
  expect_error(x[0, c(1, NA)] <- 1:2, "NAs are not allowed", class = "clstats_error_index")
})
