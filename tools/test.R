# Runs the tests on the installed package: Rscript tools/test.R COUNTS [PATTERN]
# Writes to the file COUNTS how many test_that() blocks passed and failed.
arguments <- commandArgs(trailingOnly = TRUE)
reporter <- testthat::SummaryReporter$new(show_praise = FALSE, max_reports = 200L)
results <- testthat::test_dir(
  "tests/testthat",
  filter = if (length(arguments) > 1L) arguments[[2L]],
  reporter = reporter, package = "clstats", load_package = "installed", stop_on_failure = FALSE
)

holds <- function(classes) {
  vapply(results, function(test) any(vapply(test$results, inherits, NA, classes)), NA)
}
failed <- holds(c("expectation_failure", "expectation_error"))
passed <- !failed & !holds("expectation_skip")
# Only the reporter sees an expectation that fails outside any test_that().
failures <- max(sum(failed), reporter$failures$size() > 0L)
writeLines(sprintf("%d passed, %d failed", sum(passed), failures), arguments[[1L]])
quit(status = as.integer(failures > 0L || !any(passed)))
