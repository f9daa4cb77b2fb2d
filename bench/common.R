# What the benchmarks share. Each runs from the repository's root: Rscript bench/NAME.R [WORD ...]
# With words, only the jobs whose names contain one of them run.
suppressPackageStartupMessages(library(clstats))
options(cli.progress_show_after = Inf)

on_gpu <- deviceType() == "gpu"
cat("Device:", currentDevice()$device, "\n")

is_wanted <- function(name) {
  force(name) # Callers assign it in the call.
  words <- commandArgs(trailingOnly = TRUE)
  length(words) == 0L || any(vapply(words, grepl, NA, name, fixed = TRUE))
}

# The job's value, once the device has finished. Element-wise work waits until it is asked for.
# A job that gives numbers must have read them from the device last.
finished <- function(job) {
  value <- job()
  if (isS4(value)) synchronize(value) else if (!is.numeric(value)) synchronize()
  value
}

# The median of `reps` runs after one to warm up. The clock stops when the device has finished.
# Earlier results are released, outside the clock, before each run. That empties the processor's
# caches, which slows the next two calls of a `brief` job. The peers are timed in a loop, without
# such a pause, so a brief job runs twice before the clock starts.
seconds <- function(job, reps = 5L, brief = FALSE) {
  times <- vapply(seq_len(reps + 1L), function(run) {
    gc()
    gc()
    synchronize() # It may collect too.
    if (brief) for (warming in 1:2) finished(job)
    start <- Sys.time()
    finished(job)
    as.numeric(Sys.time() - start, units = "secs")
  }, 0)
  stats::median(times[-1L])
}

report <- function(name, seconds, remark = "") {
  cat(sprintf("%-52s %10.2f ms  %s\n", name, 1000 * seconds, remark))
}

with_options <- function(settings, code) {
  old <- options(settings)
  on.exit(options(old))
  code
}

# What a fresh R prints for `code`, a quoted expression, with every cache of kernels empty.
in_fresh_r <- function(code) {
  folder <- tempfile()
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  script <- file.path(folder, "script.R")
  writeLines(deparse(code), script)
  caches <- paste0(c("R_USER_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"), "=", shQuote(folder))
  rscript <- file.path(R.home("bin"), "Rscript")
  system2(rscript, shQuote(script), stdout = TRUE, stderr = FALSE, env = caches)
}

# Normal doubles, drawn on the device.
normals <- function(rows, cols) rnormGpu(c(rows, cols), type = "double")

# Integers from 0 to 2.
genotypes <- function(rows = 10000L, cols = 50000L) {
  z <- normals(rows, cols)
  (z > 0) + (z > 1)
}

has_form <- function(narrow) narrow %in% clstats:::offered_narrow_forms()

# What has run since the counters were reset.
path_taken <- function() {
  used <- clstats:::usage()
  if (isTRUE(used$narrow_cells > 0)) {
    moduli <- if (used$moduli > 0) sprintf(", %d moduli", used$moduli)
    return(paste0(used$narrow, " narrow form", moduli))
  }
  paste(used$form, "form")
}
