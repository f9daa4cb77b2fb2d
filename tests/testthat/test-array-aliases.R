# The messages of a script that source() runs in the workspace, with the option unset.
messages_of_script <- function(...) {
  withr::local_options(list(clstats.assign = NULL))
  before <- names(globalenv())
  withr::defer(rm(list = setdiff(names(globalenv()), before), envir = globalenv()))
  messages_of(source(exprs = c(quote(a <- vclMatrix(1, 2, 2)), ...), echo = FALSE))
}

test_that("a script's object with one name gives no message", {
  skip_without_device()
  said <- messages_of_script(expression(
    a[1] <- 0, total <- sum(a), for (i in 1:4) a[i] <- total, colnames(a) <- 1:2,
    others <- list(deepcopy(a), iris, sum, stats::sd, function() a, formals(sd)), a[2] <- 0,
    others[[1]][1] <- 0
  ))
  expect_identical(said, character())
})

test_that("a script's object with a second name, or perhaps one, gives the message", {
  skip_without_device()
  ways <- expression(
    b <- a, b <- list(1, list(a)), b <- block(a, 1, 1, 1, 1), b <- list2env(list(a = a)),
    b <- (function(kept) function() force(kept))(a), b <- inplace(`+`, a, 0),
    delayedAssign("b", stop("forced")), makeActiveBinding("b", function() stop("run"), globalenv())
  )
  for (way in ways) expect_length(messages_of_script(quote(a[1] <- 0), way, quote(a[1] <- 0)), 1L)
})

test_that("the search gives up on a large workspace", {
  skip_without_device()
  expect_length(messages_of_script(quote(b <- as.list(1:1e5)), quote(a[1] <- 0)), 1L)
})
