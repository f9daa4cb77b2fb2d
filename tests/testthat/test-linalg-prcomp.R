unsigned <- function(found) {
  for (name in intersect(c("rotation", "x"), names(found))) found[[name]] <- abs(found[[name]])
  found
}

test_that("prcomp() agrees with stats, up to signs", {
  skip_without_device()
  arguments <- list(
    list(), list(scale. = TRUE), list(center = FALSE, retx = FALSE),
    list(rank. = 2), list(tol = 0.1)
  )
  for (given in arguments) {
    found <- do.call(prcomp, c(list(vclMatrix(USArrests)), given))
    wanted <- do.call(prcomp, c(list(USArrests), given))
    expect_alike(unsigned(found), unsigned(wanted))
  }
})

test_that("prcomp() refuses constant and missing data", {
  skip_without_device()
  expect_error(prcomp(vclMatrix(cbind(1, 1:3)), scale. = TRUE), class = "clstats_error_argument")
  expect_error(prcomp(vclMatrix(airquality)), class = "clstats_error_nonfinite")
})
