# How many of the workers of future's plan a job should use.

#' Several devices or machines
#'
#' [distApply()], [knnGpu()], [fisher.sim()], [permutation tests][clstats-permutations] and the sums
#' and products of [distLazy()] spread over the workers of the current
#' [future::plan()]: `multisession`, `cluster`, or that of a batch scheduler. With no plan, or
#' without the future package, they run in your own R.
#'
#' Each worker gets one run of consecutive rows, tables or streams, and gets its data once. On one
#' kind of device, all but `distApply()` give identical results for any number of workers.
#' The calls attach clstats on the workers, and are not bound by `future.globals.maxSize`. Your
#' [options][clstats-options] that start with `clstats.`, `gpuR.` or `clrng.` hold on the workers
#' during the call, so `clstats.memory_limit` is a limit for each. If the data are ordinary R
#' objects, your own R needs no device.
#'
#' @section Which jobs are spread:
#' `distApply()` always uses the workers. The others estimate how long your own device would
#' take. They use no more workers than repay the sending of the data and get
#' `getOption("clstats.share_seconds", 1)` of work each, and stay local if that is fewer than two.
#' Set the option to 0 to use every worker for any job, or higher where workers are slow to start.
#' A plan without a limit counts as 100 workers.
#'
#' @section Which device a worker uses:
#' A worker opens one context and keeps it. A machine's GPUs, or its other devices if it has none,
#' go to its workers round-robin. That includes workers that run your own futures, or
#' [parallel::parLapply()]. The rotation is exact on Linux and Windows, and elsewhere goes by
#' process number. To assign devices yourself, call [setContext()] on each worker, or start it with
#' the environment variable `CLSTATS_DEVICE`. If that matches several devices, those are assigned
#' round-robin.
#'
#' @section Your own futures:
#' Objects of this package pass into and out of futures and `parLapply()` once the workers have
#' attached clstats, as by `parallel::clusterEvalQ(cluster, library(clstats))`. They travel as
#' copies, and your options stay behind: set [`clstats.assign`][clstats-assignment] in each task.
#'
#' Every R process starts with the same creator of [streams], so tasks would draw the same numbers.
#' Call `setBaseCreator(seed = task_number)` in each, or send each its own [createStreamsCpu()]. A
#' task must return its streams if you want to carry on from where it stopped.
#'
#' @section Progress:
#' Workers report through the progressr package: wrap the call in [progressr::with_progress()], or
#' call `progressr::handlers(global = TRUE)` once. A call that stays in your own R draws its own
#' bar instead.
#'
#' @section Errors:
#' An error on a worker arrives with its own class. Its message names the worker and its rows, and
#' so do its fields `worker` and `rows`. Workers are numbered in the order of their rows. One that
#' dies or cannot start the job gives a `clstats_error_worker`. Your objects and streams stay as
#' they were. The other workers are stopped if your version of future has `cancel()`. Otherwise, and
#' under the plan `cluster`, they stay busy until they have finished their rows.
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
#'   streams <- createStreamsCpu()
#'   future::future(runifGpu(3, vclMatrix(streams)), packages = "clstats")
#' })
#' future::value(tasks)
#' future::plan(future::sequential)
#' }
NULL

# 0 if the work is to stay in this process.
available_workers <- function() {
  named <- !is.null(getOption("future.plan")) || nzchar(Sys.getenv("R_FUTURE_PLAN"))
  loaded <- isNamespaceLoaded("future") || (named && requireNamespace("future", quietly = TRUE))
  # A fork must not talk to its parent's workers.
  if (!loaded || .Call(cpp_is_fork) || inherits(future::plan(), "sequential")) {
    return(0)
  }
  workers <- as.double(future::nbrOfWorkers())
  if (is.finite(workers)) workers else 100
}

send_bandwidth <- 5e8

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
worthwhile_workers <- function(units, seconds, common_bytes, split_bytes) {
  workers <- min(available_workers(), units)
  least <- if (workers > 0) option_number("clstats.share_seconds", 1, least = 0)
  if (workers == 0 || least == 0) {
    return(workers)
  }
  kind <- own_device_kind()
  saved <- max(0, seconds[[if (identical(kind, "cpu")) "cpu" else "gpu"]] -
    split_bytes / send_bandwidth)
  # Workers are sent to one after another, so n of them take n * sending + saved / n.
  sending <- max(1, common_bytes) / send_bandwidth
  repaid <- floor(min(saved / least, sqrt(saved / sending)))
  if (repaid >= 2) min(repaid, workers) else if (is.null(kind)) 1 else 0
}
