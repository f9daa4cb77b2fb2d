for (family in names(matrix_families)) {
  make <- matrix_families[[family]]

  for (type in all_types) {
    test_that(paste("a", family, "gives back its", type, "values and dimnames"), {
      skip_without_device(type)
      x <- with_labels(sprinkle(random_matrix(130, 3, type), if (type == "float") NaN else NA))
      made <- make(x, type = type)
      expect_s4_class(made, paste0(substr(type, 1, 1), family))
      expect_s4_class(made, family)
      expect_identical(typeof(made), type)
      expect_same(made[], x)
    })
  }

  test_that(paste("data keep their type in a", family), {
    skip_without_device()
    for (x in list(matrix(c(TRUE, FALSE, NA, TRUE), 2), matrix(c(1L, NA)), matrix(16777217))) {
      expect_same(make(x)[], x)
    }
  })

  test_that(paste("NA, NaN and infinities survive in a", family), {
    skip_without_device()
    x <- matrix(c(NA, NaN, Inf, -Inf), 2)
    expect_same(make(x)[], x)
    expect_close(make(x, type = "float")[], x, "float")
  })

  test_that(paste("types convert as in base R for a", family), {
    skip_without_device()
    x <- matrix(c(-2.7, 0, 0.1, NA, 16777217, NaN), 2)
    expect_same(make(x, type = "integer")[], stored_as(x, "integer"))
    expect_same(make(x, type = "logical")[], stored_as(x, "logical"))
    expect_same(make(x[1, ], type = "float")[], cbind(stored_as(x[1, ], "float")))
    expect_same(make(c(1L, NA), type = "double")[], cbind(c(1, NA)))
    expect_warning(large <- make(3e9, type = "integer"), class = "clstats_warning")
    expect_same(large[], matrix(NA_integer_))
  })

  test_that(paste("a", family, "is filled as matrix() fills"), {
    skip_without_device()
    cases <- list(
      list(1:6 + 0, 2, 3), list(1:6 + 0, nrow = 3), list(1:6 + 0, ncol = 3), list(7, 2, 2),
      list(c(1, 2), 2, 3), list(1:6 + 0, 2, 3, byrow = TRUE), list(c(1, 2, 3), 2, 3, byrow = TRUE),
      list(1:4 + 0), list(matrix(1:6 + 0, 2), 3, 2), list(0, 0, 3), list(0, 2, 0),
      list(numeric(), 2, 2), list(0, 1, 2, dimnames = list(a = "x", b = c("y", "z")))
    )
    for (case in cases) {
      expect_same(do.call(make, case)[], do.call(matrix, case), info = deparse1(case))
    }
    expect_identical(make(nrow = 2, ncol = 3)[], matrix(0, 2, 3))
  })

  test_that(paste("uneven recycling warns for a", family), {
    skip_without_device()
    expect_warning(x <- make(1:6 + 0, nrow = 4, ncol = 4), class = "clstats_warning")
    expect_identical(x[], matrix(rep_len(1:6 + 0, 16), 4))
  })

  test_that(paste("bad arguments are named for a", family), {
    skip_without_device("float")
    for (bad in list(-1, 1.5, Inf, "2", c(1, 2), 2^31)) {
      expect_error(make(0L, nrow = bad, ncol = 2), "nrow", class = "clstats_error_argument")
      expect_error(make(0L, nrow = 2, ncol = bad), "ncol", class = "clstats_error_argument")
    }
    expect_error(make(1L, type = "half"), "type", class = "clstats_error_type")
    expect_error(make(1L, tpye = "float"), "tpye", class = "clstats_error_argument")
    expect_error(make(1L, ctx_id = 99), "ctx_id", class = "clstats_error_context")
    expect_error(make(1:4, 2, dimnames = list("a", NULL)), class = "clstats_error_shape")
    expect_error(make(array(1:8, c(2, 2, 2))), class = "clstats_error_shape")
  })

  test_that(paste("an impossible size is refused for a", family), {
    skip_without_device("float")
    most <- .Machine$integer.max
    expect_error(make(0L, 1e6, 1e6), "4 TB", class = "clstats_error_memory")
    expect_error(make(0L, most, most), class = "clstats_error_memory")
  })

  test_that(paste("a", family, "made from another object is a copy"), {
    skip_without_device()
    x <- with_labels(random_matrix(3, 2))
    for (other in matrix_families) {
      source <- other(x)
      copy <- make(source)
      source[1, 1] <- 0
      expect_s4_class(copy, family)
      expect_identical(copy[], x)
    }
  })
}

for (family in names(vector_families)) {
  make <- vector_families[[family]]

  test_that(paste("a", family, "gives back its values and names"), {
    skip_without_device()
    for (type in all_types) {
      x <- stats::setNames(c(random_matrix(5, 1, type)), letters[1:5])
      made <- make(x, type = type)
      expect_s4_class(made, paste0(substr(type, 1, 1), family))
      expect_same(made[], x)
    }
    expect_identical(make(numeric())[], numeric())
  })

  test_that(paste("a length fills a", family), {
    skip_without_device()
    expect_identical(make(length = 2L)[], c(0, 0))
    expect_identical(make(NULL, 2)[], c(0, 0))
    expect_identical(make(2L, 3L)[], c(2, 2, 2))
    expect_error(make(), class = "clstats_error_argument")
    expect_error(make(length = -1), "length", class = "clstats_error_argument")
  })

  test_that(paste("a row or column becomes a", family), {
    skip_without_device()
    x <- with_labels(random_matrix(3, 4))
    expect_identical(make(vclMatrix(x), row = 2)[], x[2, ])
    expect_identical(make(gpuMatrix(x), col = 4)[], x[, 4])
    expect_error(make(vclMatrix(x), col = 5), class = "clstats_error_index")
    expect_error(make(vclMatrix(x), row = 1, col = 1), class = "clstats_error_argument")
  })
}

test_that("the as. functions construct", {
  skip_without_device("float")
  expect_s4_class(as.gpuMatrix(matrix(1:4, 2), "float"), "fgpuMatrix")
  expect_s4_class(as.gpuVector(1:3), "igpuVector")
  expect_s4_class(as.vclVector(1:3), "ivclVector")
})

test_that("as.vclVector() reads a matrix by rows, and shares only on request", {
  skip_without_device()
  x <- vclMatrix(1:6 + 0, 2, 3)
  copy <- as.vclVector(x)
  shared <- as.vclVector(x, shared = TRUE)
  shared[2] <- 0
  expect_identical(copy[], c(1, 3, 5, 2, 4, 6))
  expect_identical(x[], matrix(c(1, 2, 0, 4, 5, 6), 2))
})

test_that("identity_matrix() is diag()", {
  skip_without_device()
  for (n in c(0, 1, 5)) expect_identical(identity_matrix(n)[], diag(n))
})

test_that("the slots say where an object was made", {
  skip_without_device("float")
  x <- vclMatrix(1L)
  expect_identical(x@.context_index, currentContext())
  expect_identical(x@.device, currentDevice()$device)
  expect_identical(x@.platform, platformInfo(x@.platform_index)$platformName)
})

test_that("a narrow matrix is not padded, and a gpuMatrix takes no device memory", {
  skip_without_device()
  x <- matrix(1, 500000, 2)
  gc()
  before <- usage()$in_use
  objects <- list(vclMatrix(x), gpuMatrix(x))
  expect_identical(usage()$in_use - before, 8e6)
})

test_that("data.table's changes in place do not reach an object made from a column", {
  skip_without_device()
  skip_if_not_installed("data.table")
  table <- data.table::data.table(a = c(3, 1, 2))
  made <- list(gpuVector(table$a), gpuMatrix(table$a))
  data.table::setorderv(table, "a")
  expect_identical(lapply(made, as.vector), list(c(3, 1, 2), c(3, 1, 2)))
})

test_that("large data are shared, not copied, and still never change", {
  skip_without_device()
  values <- numeric(2^22)
  cells <- function() gc()["Vcells", "used"]
  before <- cells()
  x <- gpuVector(values)
  expect_lt(cells() - before, length(values) / 2)
  x[1] <- 1
  expect_identical(c(x[1], values[[1L]]), c(1, 0))
})
