#' Several devices or machines
#'
#' [distApply()], [knnGpu()] and [fisher.sim()] spread over the workers of the current
#' [future::plan()]: `multisession`, `cluster`, or that of a batch scheduler. With no plan, or
#' without the future package, they run in your own R.
#'
#' Each worker gets one run of consecutive rows, tables or streams, and gets its data once. On one
#' kind of device, `knnGpu()` and `fisher.sim()` give identical results for any number of workers.
#' The calls attach clstats on the workers, and are not bound by `future.globals.maxSize`. Your
#' [options][clstats-options], and `gpuR.default.type`, hold on the workers during the call, so
#' `clstats.memory_limit` is a limit for each. If the data are ordinary R objects, your own R needs
#' no device.
#'
#' @section Which jobs are spread:
#' `distApply()` always uses the workers. The other two estimate how long your own device would
#' take. They use no more workers than repay the sending of the data and get
#' `getOption("clstats.share_seconds", 1)` of work each, and stay local if that is fewer than two.
#' Set the option to 0 to use every worker for any job, or higher where workers are slow to start.
#' A plan without a limit counts as 100 workers.
#'
#' @section Which device a worker uses:
#' A worker opens one context and keeps it. The workers on a machine take its GPUs in turn, or its
#' other devices if it has none. That includes workers that run your own futures, or
#' [parallel::parLapply()]. Turns are exact on Linux, and elsewhere go by process number. To assign
#' devices yourself, call [setContext()] on each worker, or start it with the environment variable
#' `CLSTATS_DEVICE`. If that matches several devices, workers take those in turn.
#'
#' @section Your own futures:
#' Objects of this package pass into and out of futures and `parLapply()` once the workers have
#' attached clstats. They travel as copies, and your options stay behind.
#'
#' Every R process starts with the same creator of [streams], so tasks that created their own would
#' draw the same numbers. Create a set for each task in your own R, and send it along. A task
#' advances its copy, and must return that if you want to carry on from there.
#'
#' @section Progress:
#' Workers report through the progressr package: wrap the call in [progressr::with_progress()], or
#' call `progressr::handlers(global = TRUE)` once.
#'
#' @section Errors:
#' An error on a worker arrives with its own class. Its message names the worker and its rows, and
#' so do its fields `worker` and `rows`. A worker that dies or cannot start the job gives a
#' `clstats_error_worker`. Your objects and streams stay as they were. The other workers are
#' stopped if your version of future has `cancel()`. Otherwise, and under the plan `cluster`, they
#' stay busy until they have finished their rows.
#'
#' The workers of `multicore` and [parallel::mclapply()] are forks, which get a `clstats_error_fork`
#' if your R has used OpenCL. Use `multisession`.
#'
#' @seealso `vignette("larger-than-one-device", package = "clstats")`.
#' @name clstats-workers
#' @examplesIf nrow(listContexts()) > 0 && requireNamespace("future", quietly = TRUE)
#' \donttest{
#' future::plan(future::multisession, workers = 2)
#' str(distApply(quakes, FUN = function(d, rows) c(worker = Sys.getpid(), rows = range(rows))))
#'
#' tasks <- lapply(1:2, function(task) {
#'   streams <- createStreamsGpu()
#'   future::future(runifGpu(3, streams), packages = "clstats")
#' })
#' future::value(tasks)
#' future::plan(future::sequential)
#' }
NULL

# 0 if the work is to stay in this process.
plan_workers <- function() {
  named <- !is.null(getOption("future.plan")) || nzchar(Sys.getenv("R_FUTURE_PLAN"))
  loaded <- isNamespaceLoaded("future") || (named && requireNamespace("future", quietly = TRUE))
  # A fork must not talk to its parent's workers.
  if (!loaded || .Call(cpp_is_fork) || inherits(future::plan(), "sequential")) {
    return(0)
  }
  workers <- as.double(future::nbrOfWorkers())
  if (is.finite(workers)) workers else 100
}

sent_per_second <- 5e8

# The kind of this process's device, or NULL. Asking the driver would spoil forks that could work.
own_device_kind <- function() {
  if (is.null(state$devices) && inherits(future::plan(), "multicore")) {
    return("cpu")
  }
  # CLSTATS_DEVICE may name a device that only the workers have.
  if (length(all_devices()) > 0L) tryCatch(deviceType(), clstats_error_context = function(e) NULL)
}

# How many workers a job of `units` repays, or 0. `seconds` is its rough time on a "gpu" and on a
# "cpu". Each worker needs all of `common_bytes`, and a part of `split_bytes`.
workers_repaid <- function(units, seconds, common_bytes, split_bytes) {
  workers <- min(plan_workers(), units)
  least <- if (workers > 0) option_number("clstats.share_seconds", 1, least = 0)
  if (workers == 0 || least == 0) {
    return(workers)
  }
  kind <- own_device_kind()
  saved <- max(0, seconds[[if (identical(kind, "cpu")) "cpu" else "gpu"]] -
    split_bytes / sent_per_second)
  # Workers are sent to one after another, so n of them take n * sending + saved / n.
  sending <- max(1, common_bytes) / sent_per_second
  repaid <- floor(min(saved / least, sqrt(saved / sending)))
  if (repaid >= 2) min(repaid, workers) else if (is.null(kind)) 1 else 0
}

# What the user's functions need on a worker: the globals and packages that future finds in them.
needs_of <- function(functions) {
  names(functions) <- sprintf(".clstats_function_%d", seq_along(functions))
  uses <- as.call(c(quote(list), lapply(names(functions), as.name)))
  found <- future::getGlobalsAndPackages(uses, list2env(functions, parent = baseenv()))
  found$globals <- found$globals[setdiff(names(found$globals), names(functions))]
  found
}

travelling_options <- function() {
  all <- options()
  all[startsWith(names(all), "clstats.") | names(all) == "gpuR.default.type"]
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
# units are, and `functions` are those of the user's that the tasks hold.
spread <- function(units, noun, workers, work, task_for, functions = list()) {
  restore_limit <- lift_size_limit()
  futures <- list()
  on.exit({
    restore_limit()
    abandon(futures)
  })
  ends <- floor(units / workers * seq_len(workers))
  ends[[workers]] <- units
  shares <- Map(function(worker, first, last) {
    list(worker = worker, workers = workers, rows = c(first, last), noun = noun)
  }, seq_len(workers), c(1, ends[-workers] + 1), ends)
  needs <- if (length(functions) > 0L) needs_of(functions)
  common <- list(
    run = run_share, work = work, options = travelling_options(),
    progressor = new_progressor(workers)
  )
  for (share in shares) {
    job <- c(common, list(task = task_for(share$rows)))
    futures[[share$worker]] <- withCallingHandlers(
      blaming(share, launch(job, share$worker, needs)),
      # Waiting for a free worker can bring an earlier share's failure to light.
      clstats_error_worker = function(error) Map(has_finished, futures, shares[seq_along(futures)])
    )
  }
  await(futures, shares)
  finished <- futures
  futures <- list()
  cautioning_once(lapply(finished, function(future) future::value(future)$value))
}

launch <- function(job, number, needs) {
  globals <- list(.clstats_job = job)
  future::future(
    quote(.clstats_job$run(.clstats_job)),
    substitute = FALSE, envir = globalenv(), seed = NULL, label = sprintf("clstats-%d", number),
    globals = if (length(needs$globals) > 0L) c(needs$globals, globals) else globals,
    packages = unique(c(needs$packages, "clstats"))
  )
}

# Asks all workers in turn, so that the progress or failure of any shows at once.
await <- function(futures, shares) {
  started <- Sys.time()
  repeat {
    shares <- Filter(function(share) !has_finished(futures[[share$worker]], share), shares)
    if (length(shares) == 0L) break
    Sys.sleep(min(2, seconds_since(started) / 100))
  }
}

has_finished <- function(future, share) {
  if (!blaming(share, future::resolved(future))) {
    return(FALSE)
  }
  # Only run_share() can have given a value. Without one, value() raises the cause.
  outcome <- blaming(share, future::result(future)$value %||% future::value(future))
  if (!is.null(outcome$error)) {
    future::value(future) # Shows what the worker printed before it failed.
    raise_from(share, outcome$process, outcome$error)
  }
  TRUE
}

# A mistake usually stops all workers at about the same time, and a short wait then leaves them
# ready for the next call. Cancelling restarts a worker, which would undo the setting up of a
# cluster that the user has made.
abandon <- function(futures) {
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

# Each worker gives the warning that a local call would give once.
cautioning_once <- function(code) {
  given <- character()
  withCallingHandlers(code, clstats_warning = function(warning) {
    if (conditionMessage(warning) %in% given) invokeRestart("muffleWarning")
    given <<- c(given, conditionMessage(warning))
  })
}

describe_share <- function(share, process = NULL) {
  sprintf(
    "Worker %d of %d%s failed on %s %s to %s", share$worker, share$workers,
    if (is.null(process)) "" else sprintf(" (%s)", process), share$noun,
    show_count(share$rows[[1L]]), show_count(share$rows[[2L]])
  )
}

raise_from <- function(share, process, error) {
  error$message <- paste0(describe_share(share, process), ": ", error$message)
  for (field in setdiff(c("worker", "rows"), names(error))) error[[field]] <- share[[field]]
  if (inherits(error, "clstats_error")) error$call <- user_call()
  stop(error)
}

# For failures that the worker could not report itself.
blaming <- function(share, code) {
  outcome <- tryCatch(list(value = code), error = function(error) list(error = error))
  if (is.null(outcome$error)) {
    return(outcome$value)
  }
  # The rest of future's message guesses that our objects cannot travel.
  reason <- sub("[. ]*Post-mortem.*", "", conditionMessage(outcome$error))
  abort("worker", paste0(
    describe_share(share), ": it died, or could not start the job. Check that it has clstats and ",
    "enough memory. To replace dead workers, call plan(sequential) and set your plan again.\n",
    "The future package says: ", reason
  ), worker = share$worker, rows = share$rows, detail = conditionMessage(outcome$error))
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
      value <- reporting_to(report, job$work(job$task))
      report(1)
      list(value = value)
    },
    error = function(error) {
      list(error = error, process = paste("process", Sys.getpid(), "on", Sys.info()[["nodename"]]))
    }
  )
}
