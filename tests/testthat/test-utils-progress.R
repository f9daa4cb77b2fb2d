progress_messages <- function(code) {
  withr::local_options(cli.dynamic = FALSE, cli.progress_handlers_only = "cli")
  paste(testthat::capture_messages(code), collapse = "")
}

test_that("the bar shows the share done and the time left", {
  withr::local_options(cli.progress_show_after = 2)
  shown <- progress_messages({
    show_progress(0.25, 3)
    end_progress()
  })
  expect_match(shown, "25%.*9 s left")
  expect_null(state$bar)
})

test_that("a short call shows no bar", {
  withr::local_options(cli.progress_show_after = 2)
  expect_silent(show_progress(0.5, 1))
  expect_silent(end_progress())
})

test_that("a long call shows a bar, which an interrupt closes", {
  skip_without_device()
  skip_if(deviceType() != "cpu", "the job is too short to report")
  x <- gpuMatrix(1:7, 7000, 1000, type = "double")
  withr::local_options(cli.progress_show_after = 0, cli.dynamic = FALSE)
  bars <- cli::cli_progress_num()
  shown <- NULL
  stop_at_first <- function(message) {
    if (is.null(shown)) {
      shown <<- conditionMessage(message)
      stop(errorCondition("stopped", class = "stopped"))
    }
    invokeRestart("muffleMessage")
  }
  expect_error(withCallingHandlers(dist(x, "canberra"), message = stop_at_first), class = "stopped")
  expect_match(shown, "clstats.*%")
  expect_null(state$bar)
  expect_identical(cli::cli_progress_num(), bars)
})
