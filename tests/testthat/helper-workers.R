# Plans of real worker processes, which end with the test.

# Sets a plan of two real workers, over which every job is spread, until `envir` ends. They start
# with the variables `env`, and share this process's kernel cache. Returns the cluster, if any.
local_workers <- function(how = c("multisession", "cluster"), env = character(),
                          envir = parent.frame()) {
  testthat::skip_if_not_installed("future")
  how <- match.arg(how)
  withr::local_options(
    list(clstats.share_seconds = 0, clstats.cache_dir = clstats:::setting("cache_dir")),
    .local_envir = envir
  )
  # A worker that is killed leaves its temporary folder.
  folder <- withr::local_tempdir(.local_envir = envir)
  libraries <- paste(.libPaths(), collapse = .Platform$path.sep)
  cluster <- NULL
  withr::with_envvar(c(env, TMPDIR = folder, R_LIBS = libraries, R_TESTS = ""), {
    if (how == "cluster") {
      cluster <- parallel::makeCluster(2L)
      # Older versions of future would take it for an earlier cluster, and ask after its futures.
      cluster[[1L]]$folder <- folder
      future::plan(future::cluster, workers = cluster)
    } else {
      future::plan(future::multisession, workers = 2L)
    }
    processes <- unlist(on_each_worker(Sys.getpid()))
  })
  withr::defer(envir = envir, {
    suppressWarnings(future::plan(future::sequential))
    for (node in cluster) try(close(node$con), silent = TRUE)
    await_end(processes)
  })
  invisible(cluster)
}

on_each_worker <- function(code) {
  code <- substitute(code)
  future::value(lapply(1:2, function(worker) {
    future::future(code, substitute = FALSE, globals = FALSE, seed = NULL)
  }))
}

# Idle workers end when their connection closes. Those that are still busy are killed.
await_end <- function(processes) {
  is_running <- function(process) {
    # ps hangs if it inherits the library that tools/sanitize preloads.
    status <- suppressWarnings(
      system2("ps", c("-o", "stat=", "-p", process), stdout = TRUE, env = "LD_PRELOAD=")
    )
    any(!startsWith(trimws(status), "Z"))
  }
  on_unix <- .Platform$OS.type == "unix"
  for (attempt in seq_len(if (on_unix && nzchar(Sys.which("ps"))) 40L else 0L)) {
    processes <- Filter(is_running, processes)
    if (length(processes) > 0L) Sys.sleep(0.05)
  }
  tools::pskill(processes, if (on_unix) tools::SIGKILL else tools::SIGTERM)
}

# The value of `code` in this process, whatever the plan.
without_workers <- function(code) withr::with_options(list(clstats.share_seconds = Inf), code)

# A function that does not take the test's variables along to the workers.
detached <- function(f) `environment<-`(utils::removeSource(f), globalenv())

# Puts these variables in the global environment until `envir` ends.
local_workspace <- function(..., envir = parent.frame()) {
  variables <- list(...)
  list2env(variables, globalenv())
  withr::defer(rm(list = names(variables), envir = globalenv()), envir)
}
