# Times the tiled loop's candidate sizes on the current device, and prints the best as rows for the
# top of inst/kernels/tuning.csv, or of a copy that options(clstats.tuning) names.
#
#   Rscript tools/tune.R [WORK ...]     product, small, light or heavy; by default all four
suppressPackageStartupMessages(library(clstats))
options(cli.progress_show_after = Inf)
on_gpu <- deviceType() == "gpu"
type <- if (deviceHasDouble()) "double" else "float"

# tile_rows, tile_cols, micro_rows, micro_cols, step, stages, width
candidates <- list(
  mma = c(
    "128,128,64,32,16,3,1", "128,128,64,32,16,4,1", "128,128,32,64,16,3,1", "128,128,64,32,16,3,2",
    "128,128,64,32,32,2,1", "128,64,64,32,16,3,1", "128,64,32,32,16,3,1", "64,64,32,32,16,3,1",
    "64,64,32,32,16,2,1", "64,64,32,32,16,3,2"
  ),
  portable = c(
    "128,128,8,8,8,4,2", "128,128,8,8,16,16,2", "128,64,8,8,8,2,2", "128,64,8,4,16,4,2",
    "64,64,8,4,16,4,2", "64,64,4,4,16,4,2", "64,32,4,2,16,1,1", "32,32,4,4,8,1,1"
  ),
  vector = c(
    "128,128,16,8,128,1,8", "128,128,32,4,128,1,8", "128,128,16,4,128,1,8", "64,64,8,2,128,1,8",
    "128,128,8,4,128,1,4", "128,128,8,2,128,1,4", "64,64,4,2,128,1,4"
  )
)

set.seed(1)
random <- function(rows, cols) vclMatrix(rnorm(1e5 + 3), rows, cols, type = type)
square <- suppressWarnings(random(if (on_gpu) 8192L else 1024L, if (on_gpu) 8192L else 1024L))
tall <- suppressWarnings(random(if (on_gpu) 16000L else 1500L, 300L))
jobs <- list(
  product = function() square %*% square,
  small = function() dist(tall),
  light = function() dist(tall, "manhattan"),
  heavy = function() dist(tall, "canberra")
)

# Inf if the device cannot run the row, or gets another result than with the installed table.
time_row <- function(row, job, expected) {
  table <- tempfile(fileext = ".csv")
  # Without other rows for this work, one that does not build cannot be replaced unnoticed.
  installed <- readLines(system.file("kernels", "tuning.csv", package = "clstats"))
  work <- strsplit(row, ",")[[1L]][[2L]]
  writeLines(c(row, grep(sprintf(",%s,", work), installed, value = TRUE, invert = TRUE)), table)
  old <- options(clstats.tuning = table)
  on.exit(options(old))
  corner <- tryCatch(utils::tail(job(), c(200L, 200L)), clstats_error = function(error) NULL)
  if (!isTRUE(all.equal(corner, expected, tolerance = 1e-5))) {
    return(Inf)
  }
  min(replicate(3L, {
    gc(full = FALSE)
    start <- Sys.time()
    job()
    synchronize()
    as.numeric(Sys.time() - start, units = "secs")
  }))
}

works <- commandArgs(trailingOnly = TRUE)
works <- match.arg(if (length(works) > 0L) works else names(jobs), names(jobs), several.ok = TRUE)
for (work in works) {
  forms <- setdiff(clstats:::offered_forms(), if (work %in% c("light", "heavy")) "mma")
  expected <- utils::tail(jobs[[work]](), c(200L, 200L))
  rows <- unlist(lapply(forms, function(form) paste(work, form, candidates[[form]], sep = ",")))
  times <- vapply(rows, function(row) {
    time <- time_row(paste0("any,", row), jobs[[work]], expected)
    message(sprintf("%-44s %9.2f ms", row, 1000 * time))
    time
  }, 0)
  device <- currentDevice()$device
  if (grepl(",", device)) device <- deviceType()
  cat(device, ",", rows[[which.min(times)]], "\n", sep = "")
}
