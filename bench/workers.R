# Work over future's workers, each with one PoCL thread. The jobs are "speed-up", "memory" and
# "sending". CLSTATS_BENCH_SECONDS is how long one worker should take for the first: 60 by default.
Sys.setenv(POCL_MAX_PTHREAD_COUNT = 1, POCL_CPU_MAX_CU_COUNT = 1)
source("bench/common.R")
set.seed(1)
target <- as.double(Sys.getenv("CLSTATS_BENCH_SECONDS", "60"))
normals <- function(rows, cols) matrix(rnorm(rows * cols), rows)

# A cluster, because multisession would run the job of one worker in this process.
with_workers <- function(count, code) {
  cluster <- parallel::makeCluster(count, useXDR = FALSE)
  on.exit({
    future::plan(future::sequential)
    parallel::stopCluster(cluster)
  })
  future::plan(future::cluster, workers = cluster)
  with_options(list(clstats.share_seconds = 0), code)
}

# Unlike the clock, this hardly depends on what else the machine is doing.
processor_seconds <- function(count) {
  times <- lapply(seq_len(count), function(worker) future::future(sum(proc.time()[1:2])))
  sum(unlist(future::value(times)))
}

if (is_wanted("speed-up")) {
  # The time grows with the square of the rows, once a trial is long enough to show it.
  rows <- 2000
  repeat {
    trial <- normals(rows, 100)
    time <- seconds(function() knnGpu(trial), 1L)
    if (time > target / 20) break
    rows <- 2 * rows
  }
  x <- normals(round(rows * sqrt(target / time)), 100)
  runs <- lapply(1:2, function(count) {
    with_workers(count, {
      knnGpu(x[1:2000, ]) # Opens the devices and builds the kernels.
      before <- processor_seconds(count)
      time <- system.time(found <- knnGpu(x))[["elapsed"]]
      list(time = time, found = found, used = processor_seconds(count) - before)
    })
  })
  some <- c(1L, sample(nrow(x), 4L), nrow(x))
  nearest <- function(row) order(colSums((t(x) - x[row, ])^2))[2:11]
  stopifnot(
    identical(runs[[1L]]$found, runs[[2L]]$found),
    runs[[2L]]$found$nn.index[some, ] == t(vapply(some, nearest, integer(10L)))
  )
  name <- sprintf("speed-up: 10 neighbours, %d x 100, %s", nrow(x), c("1 worker", "2 workers"))
  for (count in 1:2) {
    report(name[[count]], runs[[count]]$time, sprintf(
      "%.2f times as fast; workers' processor time %.1f s",
      runs[[1L]]$time / runs[[count]]$time, runs[[count]]$used
    ))
  }
}

if (is_wanted("memory")) {
  limit <- if (on_gpu) 3e9 else 100e6
  least <- round((if (on_gpu) 50000 else 5000) * sqrt(min(1, target / 60)))
  visit <- function(d, rows) {
    status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status")
    resident <- 1024 * as.double(gsub("[^0-9]", "", grep("^VmRSS", status, value = TRUE)))
    list(means = rowMeans(d)[], peak = clstats:::usage()$peak, resident = c(resident, NA)[[1L]])
  }
  with_workers(2L, with_options(list(clstats.memory_limit = limit), {
    distApply(normals(least, 20), FUN = visit)
    for (rows in c(1, 10) * least) {
      x <- normals(rows, 20)
      time <- system.time(blocks <- distApply(x, FUN = visit))[["elapsed"]]
      field <- function(name) unlist(lapply(blocks, `[[`, name))
      wanted <- mean(sqrt(colSums((t(x) - x[rows, ])^2)))
      stopifnot(max(field("peak")) <= limit, abs(field("means")[[rows]] / wanted - 1) < 1e-5)
      report(sprintf("memory: distApply of %d x 20, 2 workers", rows), time, sprintf(
        "%.0f MB of distances in %d blocks; a worker's device peak %.0f MB of %.0f; resident %.0f",
        8 * rows^2 / 1e6, length(blocks), max(field("peak")) / 1e6, limit / 1e6,
        max(field("resident")) / 1e6
      ))
    }
  }))
}

if (is_wanted("sending")) {
  data <- normals(round(1e6 * min(1, target / 60)), 100)
  ignore <- function(d, rows, data) NULL
  time <- with_workers(1L, seconds(function() distApply(1, FUN = ignore, data = data), 3L))
  rate <- sprintf("%.2f GB/s", 8 * length(data) / time / 1e9)
  report(sprintf("sending: %d x 100 to 1 worker", nrow(data)), time, rate)
}
