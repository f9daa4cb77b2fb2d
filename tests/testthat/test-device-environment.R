test_that("PoCL works with a home folder that cannot be written", {
  skip_on_os("windows")
  skip_without_pocl()
  # Permissions do not stop root, but nobody can make a folder inside a file.
  home <- file.path(withr::local_tempfile(lines = ""), "home")
  seen <- in_fresh_r(function(home) {
    Sys.unsetenv(c("POCL_CACHE_DIR", "XDG_CACHE_HOME"))
    Sys.setenv(HOME = home)
    setContext(grep("pocl", listContexts()$platform, ignore.case = TRUE)[[1L]])
    list(vclMatrix(7L, 1, 2)[], startsWith(Sys.getenv("POCL_CACHE_DIR"), tempdir()))
  }, list(home))
  expect_identical(seen, list(matrix(7L, 1, 2), TRUE))
})

test_that("PoCL's cache is moved only if it cannot be written", {
  skip_on_os("windows")
  cache_with <- function(...) {
    withr::local_envvar(
      POCL_CACHE_DIR = NA, XDG_CACHE_HOME = NA, `_R_CHECK_PACKAGE_NAME_` = NA
    )
    withr::with_envvar(c(...), clstats:::prepare_drivers(Inf))
    Sys.getenv("POCL_CACHE_DIR")
  }
  locked <- withr::local_tempfile(lines = "")
  expect_identical(cache_with(HOME = tempdir()), "")
  expect_identical(cache_with(HOME = locked, XDG_CACHE_HOME = tempdir()), "")
  expect_identical(cache_with(XDG_CACHE_HOME = locked), file.path(tempdir(), "pocl"))
})

test_that("PoCL starts no more threads than the address space holds", {
  withr::local_options(clstats.threads = 64)
  expect_identical(vapply(c(3e8, 2e9, 1e11, Inf), clstats:::pocl_threads, 0), c(1, 10, 64, 64))
})
