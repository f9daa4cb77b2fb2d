# Makes the package see devices of these kinds, the first of which is current.
local_machine <- function(kinds, doubles = TRUE, version = "OpenCL 3.0", envir = parent.frame()) {
  state <- clstats:::state
  kept <- mget(c("devices", "platforms", "context"), state, ifnotfound = list(NULL))
  withr::defer(list2env(kept, state), envir)
  device <- function(kind, has_double) {
    list(
      platform = 1L, kind = kind, name = kind, has_double = has_double, available = TRUE,
      vendor = "", shares_host_memory = FALSE, compute_units = 1, clock_mhz = 1
    )
  }
  state$devices <- unname(Map(device, kinds, rep_len(doubles, length(kinds))))
  state$platforms <- rep(list(list(version = version, extensions = "")), min(1L, length(kinds)))
  state$context <- if (length(kinds) > 0L) 1L
}

skips <- function(code) inherits(tryCatch(code, skip = identity), "skip")

# Which of the helpers skip on such a machine.
skipping_on <- function(...) {
  local_machine(...)
  names(which(c(
    cpu = skips(has_cpu_skip()), gpu = skips(has_gpu_skip()), double = skips(has_double_skip()),
    gpus = skips(has_multiple_gpu_skip()), doubles = skips(has_multiple_double_skip()),
    pocl = skips(pocl_check())
  )))
}

test_that("each helper skips exactly where the machine lacks what it names", {
  expect_identical(skipping_on(character()), c("cpu", "gpu", "double", "gpus", "doubles"))
  expect_identical(skipping_on("cpu"), c("gpu", "gpus", "doubles"))
  expect_identical(skipping_on(c("gpu", "cpu")), c("gpus", "doubles"))
  expect_identical(skipping_on(c("gpu", "gpu", "cpu"), 1:3 > 1), c("double", "doubles"))
  expect_identical(skipping_on(c("gpu", "gpu")), "cpu")
})

test_that("pocl_check() skips up to PoCL 0.15", {
  old <- function(version) "pocl" %in% skipping_on("cpu", version = version)
  for (version in c("OpenCL 1.2 pocl 0.9", "OpenCL 2.0 pocl 0.15-pre, LLVM 4")) {
    expect_true(old(version), info = version)
  }
  for (version in c("OpenCL 1.2 pocl 0.16", "OpenCL 3.0 PoCL 10.1", "OpenCL 3.0 CUDA 0.1")) {
    expect_false(old(version), info = version)
  }
})

test_that("set_device_context() moves only if it must, and returns the previous context", {
  local_machine(c("cpu", "gpu", "gpu"))
  expect_identical(c(set_device_context("gpu"), currentContext()), 1:2)
  setContext(3L)
  expect_identical(c(set_device_context("gpu"), currentContext()), c(3L, 3L))
  expect_identical(c(set_device_context("cpu"), currentContext()), c(3L, 1L))
  expect_error(set_device_context("tpu"), class = "clstats_error_argument")
})

test_that("set_device_context() skips without such a device", {
  local_machine("cpu")
  expect_true(skips(set_device_context("gpu")))
  expect_identical(currentContext(), 1L)
})
