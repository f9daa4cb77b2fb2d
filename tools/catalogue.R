# Gives a script the package, and the catalogue of operations that the tests use.
suppressPackageStartupMessages(library(clstats))
for (helper in Sys.glob("tests/testthat/helper-*.R")) source(helper)
options(cli.progress_show_after = Inf)

finish_catalogue <- function(found) {
  if (length(found) > 0L) {
    writeLines(found, stderr())
    quit(status = 1L)
  }
  writeLines("Finished without a finding.")
}
