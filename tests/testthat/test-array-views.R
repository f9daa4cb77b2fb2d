for (family in names(matrix_families)) {
  make <- matrix_families[[family]]

  test_that(paste("a block shows its part of a", family), {
    skip_without_device()
    for (type in all_types) {
      x <- with_labels(random_matrix(6, 5, type))
      view <- block(make(x, type = type), 2, 5, 2, 4)
      expect_s4_class(view, paste0(substr(type, 1, 1), family, "Block"))
      expect_identical(view[], x[2:5, 2:4])
      expect_identical(view[c(12, 5)], x[2:5, 2:4][c(12, 5)])
      expect_identical(block(view, 2, 3, 2, 3)[], x[3:4, 3:4])
    }
  })

  test_that(paste("a block and its", family, "see each other's writes"), {
    skip_without_device()
    x <- random_matrix(6, 5)
    whole <- make(x)
    view <- block(whole, 2, 5, 2, 4)
    view[, 1] <- x[2:5, 2] <- 0
    view[6] <- x[3, 3] <- 1
    whole[5, ] <- x[5, ] <- 2
    expect_identical(whole[], x)
    expect_identical(view[], x[2:5, 2:4])
  })

  test_that(paste("a block follows its", family, "to a wider type"), {
    skip_without_device()
    whole <- make(1:4, 2, 2)
    view <- block(whole, 1, 2, 2, 2)
    view[1] <- 0.5
    expect_identical(whole[], matrix(c(1, 2, 0.5, 4), 2))
  })

  test_that(paste("a block outlives its", family), {
    skip_without_device("integer")
    view <- block(make(1:9, 3, 3), 2, 3, 3, 3)
    gc()
    make(0L, 3, 3)
    expect_identical(view[], cbind(8:9))
  })

  test_that(paste("deepcopy() separates a", family), {
    skip_without_device()
    x <- with_labels(random_matrix(4, 3))
    whole <- make(x)
    view <- block(whole, 2, 3, 1, 2)
    copies <- list(deepcopy(whole), deepcopy(view), deepcopy(view, source = TRUE))
    whole[] <- 0
    dimnames(whole) <- NULL
    expect_identical(copies[[1]][], x)
    expect_identical(copies[[2]][], x[2:3, 1:2])
    expect_identical(unname(copies[[3]][]), unname(x))
  })
}

for (family in names(vector_families)) {
  test_that(paste("a slice shares its part of a", family), {
    skip_without_device("integer")
    whole <- vector_families[[family]](c(a = 1L, b = 2L, c = 3L, d = 4L))
    view <- slice(whole, 2, 3)
    copy <- deepcopy(view)
    view[] <- 0L
    expect_s4_class(view, paste0("i", family, "Slice"))
    expect_identical(whole[], c(a = 1L, b = 0L, c = 0L, d = 4L))
    expect_identical(copy[], c(b = 2L, c = 3L))
  })
}

test_that("bounds outside the object are refused by name", {
  skip_without_device("integer")
  x <- vclMatrix(1:6, 2, 3)
  expect_error(block(x, 0, 1, 1, 1), "rowStart", class = "clstats_error_index")
  expect_error(block(x, 2, 1, 1, 1), "rowEnd", class = "clstats_error_index")
  expect_error(block(x, 1, 1, 1, 4), "colEnd", class = "clstats_error_index")
  expect_error(slice(vclVector(1:3), 1, NA), "end", class = "clstats_error_index")
})

test_that("objects of the wrong kind are refused", {
  skip_without_device("integer")
  expect_error(block(vclVector(1:3), 1, 1, 1, 1), class = "clstats_error_type")
  expect_error(slice(vclMatrix(1:3), 1, 1), class = "clstats_error_type")
  expect_error(deepcopy(diag(2)), class = "clstats_error_type")
})
