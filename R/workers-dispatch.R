# Hands the shares of a job to future's workers, and brings back their values or their failure.

worker_options <- function() {
  all <- options()
  all[grepl("^(clstats|gpuR|clrng)[.]", names(all))]
}

# Returns a function that puts the limit back. Since future 1.40, a plan has its own copy of it.
lift_size_limit <- function() {
  old <- options(future.globals.maxSize = Inf)
  backend <- if (utils::packageVersion("future") >= "1.40.0") future::plan("backend")
  limit <- if (is.environment(backend)) backend$maxSizeOfObjects
  if (!is.null(limit)) backend$maxSizeOfObjects <- Inf
  function() {
    options(old)
    if (!is.null(limit)) backend$maxSizeOfObjects <- limit
  }
}

# Cuts 1 to `units` into a range for each of `workers`, and returns the list of what
# `work(task_for(range))` gives on each. `work` is a function of this package. `noun` says what the
# units are, and `globals` is as from find_globals().
dispatch_shares <- function(units, noun, workers, work, task_for, globals = NULL) {
  restore_limit <- lift_size_limit()
  futures <- list()
  on.exit({
    restore_limit()
    cancel_futures(futures)
  })
  ends <- floor(units / workers * seq_len(workers))
  ends[[workers]] <- units
  shares <- Map(function(worker, first, last) {
    list(worker = worker, workers = workers, rows = c(first, last), noun = noun)
  }, seq_len(workers), c(1, ends[-workers] + 1), ends)
  common <- list(
    run = run_share, work = work, options = worker_options(), caller = this_process(),
    progressor = new_progressor(workers)
  )
  for (share in shares) {
    job <- c(common, list(task = task_for(share$rows)))
    futures[[share$worker]] <- withCallingHandlers(
      with_worker_errors(share, submit_future(job, share$worker, globals)),
      # Waiting for a free worker can bring an earlier share's failure to light.
      clstats_error_worker = function(error) Map(has_finished, futures, shares[seq_along(futures)])
    )
  }
  await(futures, shares)
  finished <- futures
  futures <- list()
  # Each worker gives the warning that a local call would give once.
  with_unique_warnings(lapply(finished, function(future) future::value(future)$value))
}

submit_future <- function(job, number, globals) {
  future::future(
    quote(.clstats_job$run(.clstats_job)),
    substitute = FALSE, envir = globalenv(), seed = NULL, label = sprintf("clstats-%d", number),
    globals = c(globals$variables, list(.clstats_job = job)),
    packages = unique(c(globals$packages, "clstats"))
  )
}

# Polls all workers, so that the progress or failure of any shows at once.
await <- function(futures, shares) {
  started <- Sys.time()
  repeat {
    shares <- Filter(function(share) !has_finished(futures[[share$worker]], share), shares)
    if (length(shares) == 0L) break
    Sys.sleep(min(2, seconds_since(started) / 100))
  }
}

has_finished <- function(future, share) {
  if (!with_worker_errors(share, future::resolved(future))) {
    return(FALSE)
  }
  # Only run_share() can have given a value. Without one, value() raises the cause.
  outcome <- with_worker_errors(share, future::result(future)$value %||% future::value(future))
  if (!is.null(outcome$error)) {
    future::value(future) # Shows what the worker printed before it failed.
    rethrow_worker_error(share, outcome$process, outcome$error)
  }
  TRUE
}

# A mistake usually stops all workers at about the same time, and a short wait then leaves them
# ready for the next call. Cancelling restarts a worker, which would undo the setting up of a
# cluster that the user has made.
cancel_futures <- function(futures) {
  futures <- running_after_wait(futures)
  users_own <- inherits(future::plan(), "cluster") && !inherits(future::plan(), "multisession")
  if (!users_own && "cancel" %in% getNamespaceExports("future")) {
    for (future in futures) try(getExportedValue("future", "cancel")(future), silent = TRUE)
    running_after_wait(futures) # Or the next call would warn of them.
  }
}

running_after_wait <- function(futures) {
  started <- Sys.time()
  is_running <- function(future) {
    isFALSE(try(suppressWarnings(future::resolved(future)), silent = TRUE))
  }
  repeat {
    futures <- Filter(is_running, futures)
    if (length(futures) == 0L || seconds_since(started) > 2) {
      return(futures)
    }
    Sys.sleep(0.01)
  }
}

describe_share <- function(share, process = NULL) {
  sprintf(
    "Worker %d of %d%s failed on %s %s to %s", share$worker, share$workers,
    if (is.null(process)) "" else sprintf(" (%s)", process), share$noun,
    show_count(share$rows[[1L]]), show_count(share$rows[[2L]])
  )
}

rethrow_worker_error <- function(share, process, error) {
  error$message[1L] <- paste0(describe_share(share, process), ": ", error$message[1L])
  for (field in setdiff(c("worker", "rows"), names(error))) error[[field]] <- share[[field]]
  if (inherits(error, "clstats_error")) error$call <- user_call()
  stop(error)
}

# For failures that the worker could not report itself.
with_worker_errors <- function(share, code) {
  outcome <- tryCatch(list(value = code), error = function(error) list(error = error))
  if (is.null(outcome$error)) {
    return(outcome$value)
  }
  # The rest of future's message guesses that our objects cannot travel.
  reason <- sub("[. ]*Post-mortem.*", "", conditionMessage(outcome$error))
  explanation <- if (startsWith(reason, "Detected a non-exportable reference")) {
    paste0(
      "the future package refused to send the data. ", reason, ".\nObjects of clstats hold such a ",
      "reference but can travel, so set options(future.globals.onReference = \"ignore\")."
    )
  } else {
    paste0(
      "it died, or could not start the job. The future package says: ", reason, "\nCheck that ",
      "the worker has clstats and enough memory. To replace dead workers, call plan(sequential) ",
      "and set your plan again."
    )
  }
  abort(
    "worker", paste0(describe_share(share), ": ", explanation),
    worker = share$worker, rows = share$rows, detail = conditionMessage(outcome$error)
  )
}

# Runs on a worker. An error comes back as a value, which tells it from the worker's own failure.
run_share <- function(job) {
  old <- options(job$options)
  was_worker <- state$is_worker
  state$is_worker <- TRUE
  on.exit({
    options(old)
    state$is_worker <- was_worker
    collect_garbage(TRUE) # An idle worker would hold on to device memory that others may need.
  })
  report <- progress_sender(job$progressor)
  tryCatch(
    {
      value <- with_conditions_as_errors(
        with_progress_listener(report, job$work(job$task)), job$caller
      )
      report(1)
      list(value = value)
    },
    error = function(error) list(error = error, process = this_process())
  )
}

this_process <- function() paste("process", Sys.getpid(), "on", Sys.info()[["nodename"]])

# Two things that are no errors would pass every handler. One is a condition given to stop(), such
# as a warning that was caught, which ends the worker. The other is an interrupt, which a terminal
# sends to workers too, and after which older versions of future wait for ever.
with_conditions_as_errors <- function(code, caller) {
  withCallingHandlers(code, condition = function(condition) {
    if (inherits(condition, "interrupt") && this_process() != caller) {
      abort("worker", "it was interrupted.")
    }
    if (!inherits(condition, "error") && identical(sys.function(-1L), stop)) {
      class(condition) <- c(setdiff(class(condition), "condition"), "error", "condition")
      stop(condition)
    }
  })
}
