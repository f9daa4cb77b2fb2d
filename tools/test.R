# Runs the tests on the installed package: Rscript tools/test.R COUNTS [PATTERN]
# Writes to the file COUNTS how many test_that() blocks passed and failed.
#
# Most of the time goes to building kernels, on one core, so files run side by side. Each has a
# process of its own, forked before anything has opened a device.
arguments <- commandArgs(trailingOnly = TRUE)
files <- Sys.glob("tests/testthat/test-*.R")
topics <- gsub("^test-|[.]R$", "", basename(files[order(-file.size(files))]))
if (length(arguments) > 1L) topics <- grep(arguments[[2L]], topics, value = TRUE)

run_topic <- function(topic) {
  log <- tempfile()
  reporter <- testthat::SummaryReporter$new(show_praise = FALSE, max_reports = 50L, file = log)
  results <- suppressPackageStartupMessages(testthat::test_dir(
    "tests/testthat",
    filter = sprintf("^%s$", topic),
    reporter = reporter, package = "clstats", load_package = "installed", stop_on_failure = FALSE
  ))
  writeLines(grep("^$|DONE", readLines(log), value = TRUE, invert = TRUE))

  holds <- function(classes) {
    vapply(results, function(test) any(vapply(test$results, inherits, NA, classes)), NA)
  }
  failed <- holds(c("expectation_failure", "expectation_error"))
  # Only the reporter sees an expectation that fails outside any test_that().
  c(sum(!failed & !holds("expectation_skip")), max(sum(failed), reporter$failures$size() > 0L))
}

# A fork that has loaded PoCL misses the signal on which it should exit, and would keep its memory
# until the last file has run. So it is killed once it has answered.
run_apart <- function(topic) {
  job <- parallel::mcparallel(run_topic(topic))
  on.exit(tools::pskill(job$pid, tools::SIGKILL))
  parallel::mccollect(job)[[1L]]
}

cores <- min(4L, max(2L, length(parallel::mcaffinity())))
outcomes <- parallel::mclapply(topics, run_apart, mc.preschedule = FALSE, mc.cores = cores)
finished <- vapply(outcomes, is.numeric, NA)
for (k in which(!finished)) message(topics[[k]], ": the tests did not finish. ", outcomes[[k]])

counts <- Reduce(`+`, outcomes[finished], c(0L, sum(!finished)))
writeLines(sprintf("%d passed, %d failed", counts[[1L]], counts[[2L]]), arguments[[1L]])
quit(status = as.integer(counts[[2L]] > 0L || counts[[1L]] == 0L))
