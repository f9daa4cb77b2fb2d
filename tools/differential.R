# Compares random expressions with base R, on the installed package and its default device:
#
#   Rscript tools/differential.R FROM TO
#
# Each case is also a random script that runs with fusion off and on, and every hundredth with it
# forced. A case depends only on its number. Each failure is printed as a script that shows it.
range <- suppressWarnings(as.integer(commandArgs(trailingOnly = TRUE)))
if (length(range) != 2L || anyNA(range) || range[[1L]] < 1L || range[[1L]] > range[[2L]]) {
  stop("Give the first and the last case: Rscript tools/differential.R 1 1000", call. = FALSE)
}
library(clstats, warn.conflicts = FALSE)
options(cli.progress_show_after = Inf)

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
tests <- file.path(dirname(script), "..", "tests", "testthat")
suite <- new.env()
files <- c("helper-data.R", "helper-expectations.R", "differential/*.R")
for (file in Sys.glob(file.path(tests, files))) sys.source(file, suite)

numbers <- seq(range[[1L]], range[[2L]])
failed <- 0L
for (batch in split(numbers, (numbers - 1L) %/% 1000L)) {
  reports <- c(
    suite$run_cases(batch), suite$run_fusion_cases(batch, "auto"),
    suite$run_fusion_cases(batch[batch %% 100L == 0L], "always")
  )
  writeLines(as.character(unlist(reports)))
  failed <- failed + length(reports)
  message(sprintf("Up to case %d: %d failed, %.0f s", max(batch), failed, proc.time()[["elapsed"]]))
}
cat(sprintf("%d cases on %s: %d failed\n", length(numbers), currentDevice()$device, failed))
quit(status = as.integer(failed > 0L))
