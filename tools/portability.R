# The quick check of a driver: the catalogue of operations in each real type that the device has,
# the doctor's self-test and the checks of helper-drivers.R. The last line is "N passed, N failed".
#
#   tools/test-driver DRIVER -- Rscript tools/portability.R
source("tools/catalogue.R")

# A driver may crash or hang, so only forks of this process open it. NULL if the fork gives nothing.
# It is taken to hang once `progress()` has stayed the same for `seconds`.
in_fork <- function(code, progress = function() 0L, seconds = 150) {
  job <- parallel::mcparallel(code)
  repeat {
    before <- progress()
    result <- suppressWarnings(parallel::mccollect(job, wait = FALSE, timeout = seconds))
    if (!is.null(result) || identical(progress(), before)) break
  }
  if (is.null(result)) {
    tools::pskill(job$pid, tools::SIGKILL)
    suppressWarnings(parallel::mccollect(job))
  }
  result[[1L]]
}

# Each check is a function that returns what went wrong. The order is above a block's and a panel's.
operation_checks <- function(operations, family, type) {
  data <- catalogue_data(order = 70L)
  checks <- lapply(names(operations), function(name) {
    function() run_catalogue(family, type, operations[name], data)
  })
  stats::setNames(checks, sprintf("%s (%s, %s)", names(operations), family, type))
}

# The names of the checks that fail. After a crash, a new fork goes on with the next check.
failing_checks <- function(checks) {
  progress <- tempfile()
  file.create(progress)
  verdicts <- function() as.logical(readLines(progress))
  record <- function(passed) cat(passed, "\n", sep = "", file = progress, append = TRUE)
  while (length(verdicts()) < length(checks)) {
    finished <- in_fork(progress = verdicts, {
      for (k in seq(length(verdicts()) + 1L, length(checks))) {
        found <- tryCatch(checks[[k]](), error = conditionMessage)
        if (length(found) > 0L) message(paste(found, collapse = "\n"))
        record(length(found) == 0L)
      }
      TRUE
    })
    if (!isTRUE(finished) && length(verdicts()) < length(checks)) record(FALSE)
  }
  names(checks)[!verdicts()]
}

options(clstats.cache_dir = "", clstats.threads = 2, clstats.assign = "reference")
device <- in_fork(list(
  name = currentDevice()$device,
  types = if (deviceHasDouble()) real_types else "float",
  small = supported_operations(catalogue), large = supported_operations(large_operations)
))
if (!is.list(device)) stop("No device can be opened. ", device)
writeLines(paste("Checking", device$name))

checks <- c(
  unlist(lapply(device$types, operation_checks, operations = device$small, family = "vclMatrix")),
  operation_checks(device$large, "gpuMatrix", utils::tail(device$types, 1L)),
  "exact division" = inexact_results,
  "long loops" = long_loop_faults,
  "the self-test" = function() {
    outcomes <- clstats:::run_self_test(currentContext())
    paste0(names(outcomes), ": ", outcomes)[outcomes != "passed"]
  }
)
failed <- failing_checks(checks)
writeLines(sprintf("Failed: %s", failed))
writeLines(sprintf("%d passed, %d failed", length(checks) - length(failed), length(failed)))
quit(status = as.integer(length(failed) > 0L))
