# The messages of `code` as a user's own, with `x` a device matrix of 1.6 MB.
reports_of <- function(code, option = TRUE) {
  workspace <- list2env(list(x = vclMatrix(as.double(1:2e5), 1e5, 2)), parent = globalenv())
  withr::local_options(clstats.report_transfers = option)
  trimws(testthat::capture_messages(eval(substitute(code), workspace)))
}

test_that("a large copy to the host is reported with its size and the user's call", {
  skip_without_device()
  expect_identical(reports_of(x[]), "`x[]` copied 1.6 MB from the device to the host.")
  expect_match(reports_of(length(as.matrix(x))), "`as.matrix(x)` copied 1.6 MB", fixed = TRUE)
  expect_match(reports_of(rev(x)), "`rev(x)` copied", fixed = TRUE)
  expect_match(reports_of((function(y) y[, 2:1])(x)), "`y[, 2:1]` copied", fixed = TRUE)
  expect_match(reports_of(rnormGpu(2e5)), "`rnormGpu(2e+05)` copied", fixed = TRUE)
  expect_match(reports_of(do.call(rev, list(x))), "<dvclMatrix>", fixed = TRUE)
})

test_that("another package's call is named, with the call that it made", {
  skip_without_device()
  expect_match(
    reports_of(stats::kmeans(x, 1)), "^`stats::kmeans\\(x, 1\\)` copied .*, in `as.matrix\\(x\\)`.$"
  )
})

test_that("small copies and work on the device are not reported", {
  skip_without_device()
  expect_length(reports_of(list(x[1:10, ], x[, 2:1, keep = TRUE], vclVector(numeric(2e5)))), 0L)
  expect_length(reports_of(gpuVector(numeric(2e5))[]), 0L)
})

test_that("the option is off by default, and may give the size", {
  skip_without_device()
  for (option in list(NULL, FALSE, 2e6)) expect_length(reports_of(x[], option), 0L)
  expect_match(reports_of(x[1:10, ], 100), "160 B")
  for (option in list("yes", NA, -1, c(TRUE, TRUE))) {
    expect_error(reports_of(x[], option), "report_transfers", class = "clstats_error_option")
  }
})
