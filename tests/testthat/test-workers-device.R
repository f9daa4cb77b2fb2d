test_that("turns pass over unlike devices, and wrap around", {
  skip_if_not(Sys.info()[["sysname"]] == "Linux", "turns go by process number")
  turns <- in_fresh_r(function() {
    device <- function(kind, platform = 1L, shared = FALSE) {
      list(
        name = paste(kind, Sys.getpid()), kind = kind, platform = platform, available = TRUE,
        shares_host_memory = shared, compute_units = 1, clock_mhz = 1
      )
    }
    state <- clstats:::state
    state$devices <- list(
      device("cpu", shared = TRUE), device("gpu"), device("gpu", shared = TRUE), device("gpu"),
      device("gpu"), device("gpu", platform = 2L)
    )
    replicate(4L, clstats:::context_in_turn(1:6))
  })
  expect_identical(turns, c(2L, 4L, 5L, 2L))
})
