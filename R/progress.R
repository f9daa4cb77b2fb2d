# Native code reports a few times a second, and once more when the call ends, however it ends.

show_progress <- function(share, seconds) {
  if (is.null(state$bar)) {
    if (seconds < getOption("cli.progress_show_after", 2)) {
      return(invisible())
    }
    format <- "clstats {cli::pb_bar} {cli::pb_percent} | {cli::pb_status}"
    state$bar <- cli::cli_progress_bar(
      total = 1000, format = format, auto_terminate = FALSE, current = FALSE, .auto_close = FALSE,
      .envir = baseenv()
    )
    state$bar_shown <- -Inf
  }
  # A log file gets a line for every update, so it gets few of them.
  if (seconds - state$bar_shown >= if (cli::is_dynamic_tty()) 0 else 10) {
    state$bar_shown <- seconds
    cli::cli_progress_update(
      id = state$bar, set = floor(1000 * share), force = TRUE, .envir = baseenv(),
      status = sprintf("%.0f s left", seconds * (1 - share) / share)
    )
  }
}

end_progress <- function() {
  bar <- state$bar
  state$bar <- NULL
  if (!is.null(bar)) cli::cli_progress_done(id = bar)
}
