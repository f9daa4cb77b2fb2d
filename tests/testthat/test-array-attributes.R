test_that("sizes are those of base R", {
  skip_without_device("integer")
  sizes <- function(x) list(dim(x), nrow(x), ncol(x), length(x), NROW(x), NCOL(x))
  for (make in matrix_families) {
    for (x in list(matrix(1:6, 2), matrix(0L, 0, 3))) expect_identical(sizes(make(x)), sizes(x))
  }
  for (make in vector_families) expect_identical(sizes(make(1:3)), sizes(1:3))
})

test_that("dimnames are set as in base R", {
  skip_without_device("integer")
  x <- matrix(1:6, 2)
  made <- gpuMatrix(x)
  for (labels in list(list(1:2, NULL), list(a = NULL, b = factor(4:6)), list(c("a", NA)), NULL)) {
    dimnames(made) <- dimnames(x) <- labels
    expect_identical(made[], x)
  }
  colnames(made) <- colnames(x) <- letters[1:3]
  rownames(made) <- rownames(x) <- c("y", "z")
  expect_identical(dimnames(made), dimnames(x))
})

test_that("names are set as in base R", {
  skip_without_device("integer")
  x <- 1:3
  made <- vclVector(x)
  for (labels in list(letters[1:3], "a", 4:6, NULL)) {
    names(made) <- names(x) <- labels
    expect_identical(made[], x)
  }
})

test_that("names of the wrong length are refused", {
  skip_without_device("integer")
  x <- vclMatrix(1:6, 2)
  v <- vclVector(1:2)
  expect_error(colnames(x) <- "a", class = "clstats_error_shape")
  expect_error(dimnames(x) <- "a", class = "clstats_error_shape")
  expect_error(names(v) <- letters, class = "clstats_error_shape")
})

test_that("references share their names", {
  skip_without_device("integer")
  x <- y <- vclMatrix(1:2)
  colnames(y) <- "a"
  expect_identical(colnames(x), "a")
})

test_that("unname() and setNames() leave their argument alone", {
  skip_without_device("integer")
  x <- gpuVector(c(a = 1L))
  expect_null(names(unname(x)))
  expect_named(setNames(x, "b"), "b")
  expect_named(x, "a")
})

test_that("drop() follows base R", {
  skip_without_device()
  for (shape in list(c(1, 1), c(1, 3), c(3, 1), c(2, 3))) {
    x <- with_labels(random_matrix(shape[1], shape[2]))
    expect_like_base(expression(drop(x), drop(y)), list(x = x, y = `rownames<-`(x, NULL)))
  }
})
