# All distances between thousands of rows of 300 columns, on the best device and in base R.
library(clstats, warn.conflicts = FALSE)
options(cli.progress_show_after = Inf)

columns <- 300L
compared_rows <- 4000L # stats::dist() takes seconds for these, and minutes for the next.
gpu_rows <- 20000L

timed <- function(job, x) {
  invisible(gc())
  start <- Sys.time()
  value <- job(x)
  list(value = value, seconds = as.numeric(Sys.time() - start, units = "secs"))
}
on_device <- function(x) as.dist(dist(gpuMatrix(x)))
random_rows <- function(rows) matrix(stats::rnorm(rows * columns), rows)

count <- function(n) format(n, big.mark = ",", scientific = FALSE)
report <- function(label, ...) writeLines(sprintf("%-13s%s", paste0(label, ":"), sprintf(...)))
report_data <- function(x) {
  cat("\n")
  report("Data", "%s random rows of %d columns, %s distances",
    count(nrow(x)), ncol(x), count(choose(nrow(x), 2))
  )
}

report("Device", "%s (%s)", currentDevice()$device, deviceType())
set.seed(1)
x <- random_rows(compared_rows)
report_data(x)
first <- timed(on_device, x)$seconds
ours <- timed(on_device, x)
report("clstats", "%.3g s, from R to R (first call, with start-up: %.3g s)", ours$seconds, first)
base <- timed(stats::dist, x)
report("stats::dist", "%.3g s", base$seconds)
report("Ratio", "%.1f times as fast; largest difference %.2g, in distances of about %.0f",
  base$seconds / ours$seconds, max(abs(ours$value - base$value)), mean(base$value)
)

if (deviceType() == "gpu") {
  x <- random_rows(gpu_rows)
  report_data(x)
  report("clstats", "%.3g s, from R to R", timed(on_device, x)$seconds)
  scaled <- base$seconds * choose(gpu_rows, 2) / choose(compared_rows, 2)
  report("stats::dist", "not run; at its pace above, an estimated %.0f s", scaled)
}
