# The run of tools/released: Rscript tools/released.R FOLDER PATTERN
# FOLDER holds a commit's man/ and vignettes/. Each file runs in an R and a folder of its own.
arguments <- commandArgs(trailingOnly = TRUE)
files <- Sys.glob(file.path(normalizePath(arguments[[1L]]), c("vignettes/*.Rmd", "man/*.Rd")))
files <- files[grepl(arguments[[2L]], basename(files))]
has_code <- function(file) endsWith(file, ".Rmd") || any(startsWith(readLines(file), "\\examples"))
files <- Filter(has_code, files)
if (length(files) == 0L) stop("No example or vignette matches the pattern.", call. = FALSE)

# Without such a device they would leave their code out, and pass.
if (!callr::r(function() nrow(clstats::listContexts()) > 0L && clstats::deviceHasDouble())) {
  stop("There is no device with double precision.", call. = FALSE)
}

run_file <- function(file) {
  if (endsWith(file, ".Rmd")) {
    knitr::opts_chunk$set(error = FALSE)
    knitr::knit(file, quiet = TRUE, envir = globalenv())
  } else {
    tools::Rd2ex(file, "example.R", commentDonttest = FALSE)
    library(clstats)
    source("example.R", echo = TRUE)
  }
  TRUE
}

passes <- function(file) {
  folder <- tempfile()
  dir.create(folder)
  log <- file.path(folder, "log")
  outcome <- tryCatch(
    callr::r(run_file, list(file), wd = folder, stdout = log, stderr = "2>&1", timeout = 1200),
    error = conditionMessage
  )
  passed <- isTRUE(outcome)
  details <- if (!passed) c(utils::tail(readLines(log), 20L), outcome)
  writeLines(c(paste(if (passed) "ok    " else "FAILED", basename(file)), details))
  passed
}

passed <- vapply(files, passes, NA)
cat(sprintf("%d passed, %d failed\n", sum(passed), sum(!passed)))
quit(status = as.integer(!all(passed)))
