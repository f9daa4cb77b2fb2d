# What `code` prints under `ulimit -v`, in an R with empty kernel caches.
# outcome() gives "done", or the class of an error.
under_ulimit <- function(kilobytes, code) {
  skip_without_pocl()
  testthat::skip_if_not(
    Sys.info()[["sysname"]] == "Linux" && nrow(listContexts()) == 1L, "needs Linux, and PoCL alone"
  )
  start <- quote({
    library(clstats, warn.conflicts = FALSE)
    outcome <- function(code) {
      writeLines(tryCatch(if (!is.null(code)) "done", error = function(error) class(error)[[1L]]))
    }
  })
  script <- withr::local_tempfile(lines = c(deparse(start), deparse(substitute(code))))
  withr::local_envvar(
    R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = "", OPENBLAS_NUM_THREADS = 1,
    POCL_CACHE_DIR = withr::local_tempdir()
  )
  command <- paste(shQuote(c(file.path(R.home("bin"), "Rscript"), script)), collapse = " ")
  system(sprintf("ulimit -v %d && exec %s", kilobytes, command), intern = TRUE, timeout = 200)
}

refused <- "clstats_error_memory"

test_that("under a limit on the address space, large requests and many small ones are refused", {
  printed <- under_ulimit(1300000, {
    for (make in c(vclMatrix, gpuMatrix)) outcome(make(0, 20000, 20000))
    for (rows in c(1000, 40)) {
      outcome(lapply(1:5000, function(k) vclMatrix(1, rows, 2500)))
      outcome(lapply(1:3, function(k) vclMatrix(1, 1001, 2500)))
    }
  })
  expect_identical(printed, c(refused, refused, refused, "done", refused, "done"))
})

test_that("a driver or a compiler that has too little address space is not started", {
  expect_identical(under_ulimit(300000, outcome(listContexts())), refused)
  for (kilobytes in c(600000, 900000)) {
    printed <- under_ulimit(kilobytes, outcome({
      x <- gpuMatrix(diag(3))
      dist(x)[]
    }))
    expect_true(printed %in% c(refused, "done"), info = kilobytes)
  }
  printed <- under_ulimit(1300000, {
    x <- vclMatrix(1:4, 2)
    status <- readLines("/proc/self/status")
    used <- as.numeric(gsub("\\D", "", grep("^VmSize", status, value = TRUE)))
    ballast <- raw(1024 * (1300000 - used - 60000))
    outcome(t(x))
    rm(ballast)
    gc()
    outcome(t(x))
  })
  expect_identical(printed, c(refused, "done"))
})

# Makes the package read these lines, named by their files, in place of /proc and /sys.
local_system <- function(files, envir = parent.frame()) {
  withr::local_options(clstats.system_root = mock_root(files, envir), .local_envir = envir)
}

test_that("a control group's shared memory counts as used", {
  skip_without_device("integer")
  plenty <- c("proc/meminfo" = "MemAvailable: 90000000 kB")
  local_system(c(
    plenty,
    "proc/self/cgroup" = "0::/job/step", "sys/fs/cgroup/job/step/memory.max" = "max",
    "sys/fs/cgroup/job/memory.max" = "900000000",
    "sys/fs/cgroup/job/memory.stat" = "anon 100000000\nfile 780000000\nshmem 750000000"
  ))
  expect_error(gpuMatrix(0L, 2e7, 1), "80 MB.* 50 MB is available", class = refused)
  local_system(c(
    plenty,
    "proc/self/cgroup" = "5:memory:/job",
    "sys/fs/cgroup/memory/job/memory.limit_in_bytes" = "900000000",
    "sys/fs/cgroup/memory/job/memory.stat" = "total_rss 100000000\ntotal_shmem 740000000"
  ))
  expect_error(gpuMatrix(0L, 2e7, 1), "80 MB.* 60 MB is available", class = refused)
})

test_that("small requests add up to a new measure", {
  skip_without_device("integer")
  expect_length(gpuMatrix(0L, 1e7, 1), 1e7)
  local_system(c("proc/meminfo" = "MemAvailable: 1000 kB"))
  expect_error(for (k in 1:5) gpuMatrix(0L, 2e6, 1), "1.02 MB is available", class = refused)
})

test_that("options(clstats.host_memory) overrules the measure, either way", {
  skip_without_device("integer")
  local_system(c("proc/meminfo" = "MemAvailable: 1000 kB"))
  expect_error(gpuMatrix(0L, 1e7, 1), "set options.clstats.host_memory", class = refused)
  for (bytes in c(5e7, Inf)) {
    withr::local_options(clstats.host_memory = bytes)
    expect_length(gpuMatrix(0L, 1e7, 1), 1e7)
  }
  withr::local_options(clstats.system_root = NULL, clstats.host_memory = 5e6)
  expect_error(gpuMatrix(0L, 2e6, 1), "5 MB is available by options", class = refused)
  for (bad in list(-1, NA, "much")) {
    withr::local_options(clstats.host_memory = bad)
    expect_error(gpuMatrix(0L, 2e6, 1), "host_memory", class = "clstats_error_option")
  }
})
