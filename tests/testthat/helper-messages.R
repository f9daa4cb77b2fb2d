# The messages of `code`, in a process that has given none yet.
messages_of <- function(code) {
  state <- clstats:::state
  state$told_reference <- state$values_searched <- NULL
  testthat::capture_messages(code)
}
