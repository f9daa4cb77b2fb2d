# Progress: a cli bar in the user's process, and progressr on workers. Native code reports a few
# times a second, and once more when the call ends, however it ends.

show_progress <- function(fraction, seconds) {
  if (is.null(state$listener)) update_bar(fraction, seconds) else state$listener(fraction)
}

update_bar <- function(fraction, seconds) {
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
      id = state$bar, set = floor(1000 * fraction), force = TRUE, .envir = baseenv(),
      status = sprintf("%.0f s left", seconds * (1 - fraction) / fraction)
    )
  }
}

end_progress <- function() {
  if (!is.null(state$listener)) {
    return(invisible())
  }
  bar <- state$bar
  state$bar <- NULL
  if (!is.null(bar)) cli::cli_progress_done(id = bar)
}

# While `code` runs, the fractions done go to the function `listener` instead of a bar.
with_progress_listener <- function(listener, code) {
  old <- state$listener
  on.exit(state$listener <- old)
  state$listener <- listener
  code
}

# Says once why the user waits, when builds in close succession have taken as long as a bar would
# wait. It is no message, which a script could catch on its first run and not on its second.
explain_builds <- function(seconds) {
  recent <- !is.null(state$last_build) && seconds_since(state$last_build) < seconds + 10
  state$building <- seconds + if (recent) state$building else 0
  state$last_build <- Sys.time()
  if (is.null(state$told_builds) && state$building >= getOption("cli.progress_show_after", 2)) {
    state$told_builds <- TRUE
    cli::cat_line(
      cli::col_cyan(cli::symbol$info), " clstats is compiling kernels for this device. ",
      "They are kept, so later runs start sooner.",
      file = stderr()
    )
  }
}

seconds_since <- function(time) as.double(Sys.time() - time, units = "secs")

# A function with which R code reports the fraction done. It must call end_progress() too.
progress_reporter <- function() {
  started <- Sys.time()
  state$listener %||% function(fraction) update_bar(fraction, seconds_since(started))
}

steps_per_worker <- 100

# NULL unless progressr is in use. The progressor finishes when the caller returns.
new_progressor <- function(workers, envir = parent.frame()) {
  if (isNamespaceLoaded("progressr")) {
    progressr::progressor(steps_per_worker * workers, envir = envir)
  }
}

# The listener of a worker.
progress_sender <- function(progressor) {
  if (is.null(progressor) || !requireNamespace("progressr", quietly = TRUE)) {
    return(invisible)
  }
  sent <- 0
  function(fraction) {
    steps <- floor(steps_per_worker * fraction) - sent
    if (steps > 0) {
      sent <<- sent + steps
      progressor(amount = steps)
    }
  }
}
