test_that("device slots pass over unlike devices, and wrap around", {
  skip_if_not(Sys.info()[["sysname"]] %in% c("Linux", "Windows"), "slots go by process number")
  claimed <- in_fresh_r(function() {
    device <- function(kind, platform = 1L, shared = FALSE) {
      list(
        name = paste(kind, Sys.getpid()), kind = kind, platform = platform, available = TRUE,
        vendor = "", has_double = TRUE, shares_host_memory = shared,
        compute_units = 1, clock_mhz = 1
      )
    }
    state <- clstats:::state
    state$devices <- list(
      device("cpu", shared = TRUE), device("gpu"), device("gpu", shared = TRUE), device("gpu"),
      device("gpu"), device("gpu", platform = 2L)
    )
    replicate(4L, clstats:::claim_context(1:6))
  })
  expect_identical(claimed, c(2L, 4L, 5L, 2L))
})
