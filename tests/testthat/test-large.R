# These need up to 9 GB each, on the host or the device, and run if CLSTATS_LARGE_TESTS is set.

# Skips where the object does not fit, once the refusal is seen to give the size and the limit.
if_it_fits <- function(code) {
  gc()
  tryCatch(code, clstats_error_memory = function(error) {
    testthat::expect_match(conditionMessage(error), "[0-9] GB.*[0-9] [MG]B")
    testthat::skip(conditionMessage(error))
  })
}

for (family in names(matrix_families)) {
  make <- matrix_families[[family]]

  for (cols in c(16384, 16512)) {
    test_that(paste("a", family, "of 32768 x", cols, "doubles reaches 4 GiB"), {
      skip_unless_large()
      skip_without_device()
      x <- if_it_fits(make(1, 32768, cols))
      x[32768, cols] <- 5
      expect_identical(x[c(1, 32768), c(1, cols)], matrix(c(1, 1, 1, 5), 2))
    })
  }

  test_that(paste("a", family, "may have more than 2^31 elements"), {
    skip_unless_large()
    skip_without_device("integer")
    x <- if_it_fits(make(1L, 65536, 32769))
    x[2^31 + 2] <- 7L
    expect_identical(length(x), 65536 * 32769)
    expect_identical(x[1:3, 32769], c(1L, 7L, 1L))
    expect_identical(block(x, 2, 2, 32768, 32769)[], cbind(1L, 7L))
    expect_identical(sum(x), length(x) + 6)
    expect_identical(which.max(x), 2^31 + 2)
    expect_identical(inplace(`+`, x, 1L)[1:3, 32769], c(2L, 8L, 2L))
  })

  test_that(paste("dist() of a", family, "may have more than 2^31 cells"), {
    skip_unless_large()
    skip_without_device("float")
    d <- if_it_fits(dist(make(1:46342, type = "float")))
    expect_identical(d[46342, 1], 46341)
    expect_identical(d[, 46341], abs(1:46342 - 46341))
    expect_identical(d[46342^2 - 1], 1)
    expect_identical(if_it_fits(deepcopy(d))[46342, 46340:46342], c(2, 1, 0))
  })
}
