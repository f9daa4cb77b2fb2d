# Runs the tests on the installed package: Rscript tools/test.R COUNTS [PATTERN]
# Writes to the file COUNTS how many test_that() blocks passed and failed.
arguments <- commandArgs(trailingOnly = TRUE)
results <- testthat::test_dir(
  "tests/testthat",
  filter = if (length(arguments) > 1L) arguments[[2L]],
  reporter = testthat::SummaryReporter$new(show_praise = FALSE),
  package = "clstats", load_package = "installed", stop_on_failure = FALSE
)

holds <- function(classes) {
  vapply(results, function(test) any(vapply(test$results, inherits, NA, classes)), NA)
}
failed <- holds(c("expectation_failure", "expectation_error"))
passed <- !failed & !holds("expectation_skip")
writeLines(sprintf("%d passed, %d failed", sum(passed), sum(failed)), arguments[[1L]])
quit(status = as.integer(any(failed) || !any(passed)))
