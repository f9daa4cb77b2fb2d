# All distances between the 1,000 earthquakes of `quakes`, on the best device and in base R.
library(clstats, warn.conflicts = FALSE)

timed <- function(job) {
  start <- Sys.time()
  value <- job()
  list(value = value, ms = 1000 * as.numeric(Sys.time() - start, units = "secs"))
}

x <- scale(quakes)
on_device <- function() as.dist(dist(gpuMatrix(x)))
first <- timed(on_device)
ours <- timed(on_device)
base <- timed(function() stats::dist(x))

writeLines(c(
  sprintf("Data:               quakes, %d rows of %d columns", nrow(x), ncol(x)),
  sprintf("Device:             %s (%s)", currentDevice()$device, deviceType()),
  sprintf("Time:               %.1f ms (first call, with start-up: %.0f ms)", ours$ms, first$ms),
  sprintf("stats::dist:        %.1f ms", base$ms),
  sprintf("Largest difference: %.3g", max(abs(ours$value - base$value)))
))
