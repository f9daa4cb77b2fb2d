# Skips, device counters, memory limits and fresh R processes.

# For what a test needs and CI has. CLSTATS_REQUIRE_DEVICE turns the skip into a failure, so that CI
# cannot pass by skipping.
skip_or_fail_if <- function(lacking, reason, details = NULL) {
  if (lacking && nzchar(Sys.getenv("CLSTATS_REQUIRE_DEVICE"))) {
    problem <- paste("CLSTATS_REQUIRE_DEVICE is set, so this test may not skip:", reason)
    stop(paste(c(problem, details), collapse = "\n"), call. = FALSE)
  }
  testthat::skip_if(lacking, reason)
}

skip_without_device <- function(type = "double") {
  skip_or_fail_if(nrow(listContexts()) == 0L, "no OpenCL device")
  testthat::skip_if(type == "double" && !deviceHasDouble(), "no double precision")
}

skip_without_pocl <- function() {
  skip_without_device("float")
  testthat::skip_if_not(any(grepl("pocl", listContexts()$platform, ignore.case = TRUE)), "no PoCL")
}

skip_without_fork <- function() testthat::skip_on_os("windows")

# On Windows, pskill() ends a process whatever the signal.
skip_without_signals <- function() testthat::skip_on_os("windows")

skip_unless_large <- function() {
  testthat::skip_if_not(nzchar(Sys.getenv("CLSTATS_LARGE_TESTS")), "CLSTATS_LARGE_TESTS is not set")
}

# The forms of the tiled loop to test. Without a device there is one, so that its tests skip.
device_forms <- function() {
  if (nrow(listContexts()) == 0L) "portable" else clstats:::offered_forms()
}

# A CPU driver is slow to build kernels, so it runs fewer variants of some tests unless asked.
every_variant <- function() {
  (nrow(listContexts()) > 0L && deviceType() == "gpu") || nzchar(Sys.getenv("CLSTATS_LARGE_TESTS"))
}

# A test_that() for one type and one form, which `option` forces.
form_tester <- function(form, type, option = "clstats.form", envir = parent.frame()) {
  force(envir)
  function(description, code) {
    description <- sprintf("%s (%s form, %s)", description, form, type)
    eval(bquote(test_that(.(description), {
      skip_without_device(.(type))
      withr::local_options(.(stats::setNames(list(form), option)))
      .(substitute(code))
    })), envir)
  }
}

# What the current context did for `code` and its value. Plain synchronize() would add whatever
# deferred garbage R happens not to have collected.
usage_of <- function(code) {
  clstats:::usage(reset = TRUE)
  if (inherits(code, "clArray")) synchronize(code) else .Call(clstats:::cpp_synchronize, FALSE)
  clstats:::usage()
}

# Allows `bytes` beyond what live objects hold, and returns the limit.
local_memory_limit <- function(bytes, envir = parent.frame()) {
  gc()
  limit <- clstats:::usage(reset = TRUE)$in_use + bytes
  withr::local_options(list(clstats.memory_limit = limit), .local_envir = envir)
  limit
}

# Calls `f` in a new R process that has the package attached and the extra variables `env`.
# `f` sees only its `args`. The process shares this one's kernel cache.
in_fresh_r <- function(f, args = list(), env = character(), attach = TRUE) {
  testthat::skip_if_not_installed("callr")
  environment(f) <- globalenv()
  start <- function(f, args, attach, cache) {
    options(clstats.cache_dir = cache)
    if (attach) library(clstats)
    list(do.call(f, args))
  }
  result <- callr::r(
    start, list(f, args, attach, clstats:::setting("cache_dir")),
    env = c(callr::rcmd_safe_env(), env), user_profile = FALSE,
    timeout = if (nzchar(Sys.getenv("CLSTATS_LARGE_TESTS"))) 3600 else 300
  )
  # callr gives NULL for a process that overflows its stack.
  if (is.null(result)) stop("The new R process ended without a result.", call. = FALSE)
  result[[1L]]
}

# For a fresh R: builds kernels from a copy in `folder`, where `edit` has changed `files`.
local_kernels <- function(folder, files, edit) {
  file.copy(list.files(clstats:::kernel_dir(), full.names = TRUE), folder, recursive = TRUE)
  for (path in file.path(folder, paste0(files, ".cl"))) {
    lines <- readLines(path)
    edited <- edit(lines)
    stopifnot(!identical(edited, lines))
    writeLines(edited, path)
  }
  assign("kernel_dir", folder, clstats:::state)
}

# A folder that stands for /, with `files` in it: a line of text under each path.
mock_root <- function(files = character(), envir = parent.frame()) {
  testthat::skip_if_not(Sys.info()[["sysname"]] == "Linux", "drivers are registered otherwise")
  withr::local_envvar(
    c(OCL_ICD_VENDORS = NA, OCL_ICD_FILENAMES = NA, OPENCL_VENDOR_PATH = NA),
    .local_envir = envir
  )
  root <- withr::local_tempdir(.local_envir = envir)
  for (path in names(files)) {
    dir.create(dirname(file.path(root, path)), showWarnings = FALSE, recursive = TRUE)
    writeLines(files[[path]], file.path(root, path), useBytes = TRUE)
  }
  root
}
