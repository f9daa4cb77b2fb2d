test_that("gpuR.default.type applies to doubles that are given no type", {
  skip_without_device()
  withr::local_options(gpuR.default.type = "float")
  expect_identical(typeof(vclMatrix(0.5)), "float")
  expect_identical(typeof(gpuVector(length = 2)), "float")
  expect_identical(typeof(vclMatrix(1L)), "integer")
  expect_identical(typeof(vclMatrix(0.5, type = "double")), "double")
})

test_that("a bad option is named", {
  skip_without_device()
  bad <- list(
    gpuR.default.type = "half", clstats.memory_limit = "3GB", clstats.memory_limit = -1,
    clstats.memory_limit = NA, clstats.form = "fastest", clstats.form = 1, clstats.tuning = NA
  )
  for (k in seq_along(bad)) {
    withr::with_options(bad[k], {
      expect_error(distance(vclMatrix(0.5), 1), names(bad)[k], class = "clstats_error_option")
    })
  }
})

test_that("a bad row of the tuning table is shown", {
  skip_without_device()
  row <- "any,light,portable,33,32,4,4,8,1,1"
  withr::local_options(clstats.tuning = withr::local_tempfile(lines = row))
  expect_error(dist(vclMatrix(0.5, 3, 2)), row, class = "clstats_error_option")
})

test_that("the memory limit caps objects on the device, and not those on the host", {
  skip_without_device()
  local_memory_limit(1e6)
  expect_error(vclMatrix(0, 1000, 1000), "8 MB.*memory_limit", class = "clstats_error_memory")
  expect_identical(dim(gpuMatrix(0, 1000, 1000)), c(1000L, 1000L))
})

test_that("results do not depend on the number of threads", {
  skip_without_device()
  x <- random_matrix(2500, 3)
  results <- lapply(1:2, function(threads) {
    withr::with_options(list(clstats.threads = threads), device_pairs(x, make = gpuMatrix))
  })
  expect_same(results[[1]], results[[2]])
})

# The default in a new R, outside R CMD check, that has the variables `...`.
threads_with <- function(...) {
  in_fresh_r(function() {
    tryCatch(clstats:::setting("threads"), error = identity)
  }, env = c("_R_CHECK_PACKAGE_NAME_" = "", ...))
}

test_that("the default threads keep to a scheduler's limit, and not to a count of processes", {
  skip_if(threads_with() < 2, "one core")
  expect_identical(threads_with(SLURM_CPUS_PER_TASK = "1"), 1)
  expect_identical(threads_with(SLURM_CPUS_PER_TASK = "2", MC_CORES = "1"), 2)
})

test_that("a limit on cores that makes no sense is named", {
  error <- threads_with(SLURM_CPUS_PER_TASK = "-1")
  expect_s3_class(error, "clstats_error_option")
  expect_match(conditionMessage(error), "clstats.threads.*Slurm")
})

test_that("under R CMD check a process takes one thread, and writes nothing in the user's home", {
  skip_without_pocl()
  home <- withr::local_tempdir()
  seen <- in_fresh_r(function() {
    options(clstats.cache_dir = NULL)
    setContext(grep("pocl", listContexts()$platform, ignore.case = TRUE)[[1L]])
    list(vclMatrix(1:9, 3)[c(3, 1), 2], cpuInfo()$numberOfCores, clstats:::setting("threads"))
  }, env = c(
    "_R_CHECK_PACKAGE_NAME_" = "clstats", XDG_CACHE_HOME = home, R_USER_CACHE_DIR = home,
    POCL_CACHE_DIR = "", POCL_MAX_PTHREAD_COUNT = "", POCL_CPU_MAX_CU_COUNT = ""
  ))
  expect_identical(seen, list(c(6L, 4L), 1, 1))
  expect_identical(list.files(home, all.files = TRUE, recursive = TRUE), character())
})
