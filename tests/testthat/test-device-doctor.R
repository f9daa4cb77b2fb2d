consult <- function(...) {
  printed <- utils::capture.output(report <- clstats_doctor(...))
  c(report, list(printed = printed))
}

consult_afresh <- function(...) in_fresh_r(consult, env = c(...))

test_that("a working device is marked and passes, and nothing changes", {
  skip_on_cran()
  skip_without_device("float")
  withr::local_seed(1L)
  before <- list(.Random.seed, currentContext(), clstats:::current_creator())
  used <- usage_of(report <- consult())
  expect_identical(list(.Random.seed, currentContext(), clstats:::current_creator()), before)
  expect_gt(used$launches, 1)
  expect_true(report$ok)
  expect_identical(unname(report$tests), rep("passed", length(clstats:::self_tests)))
  expect_gt(used$uploaded, 3e7)
  expect_identical(
    grep("(in use)", report$printed, fixed = TRUE, value = TRUE),
    sprintf("  Context %d (in use): %s", currentContext(), currentDevice()$device)
  )
  expect_length(grep("^Platform", report$printed), detectPlatforms())
})

test_that("the test can be left out", {
  skip_without_device("float")
  expect_identical(usage_of(expect_length(consult(FALSE)$tests, 0L))$launches, 0)
  expect_error(clstats_doctor(NA), "self_test", class = "clstats_error_argument")
})

test_that("an error fails the test", {
  skip_without_device("float")
  withr::local_options(clstats.memory_limit = 100)
  report <- consult()
  expect_false(report$ok)
  expect_match(report$tests, "clstats.memory_limit")
  expect_match(report$remedies, "self-test failed", all = FALSE)
})

test_that("a cache that cannot be written is named, and one that can be made is not", {
  complaints <- function(folder) {
    withr::local_options(clstats.cache_dir = folder)
    grep("cache_dir", consult(FALSE)$remedies, value = TRUE)
  }
  expect_match(complaints(file.path(withr::local_tempfile(lines = ""), "cache")), "cannot be kept")
  expect_match(complaints(1), "must be a string")
  expect_length(c(complaints(file.path(tempfile(), "cache")), complaints("")), 0L)
})

test_that("a machine without drivers gets a remedy, not an error", {
  skip_if_not(Sys.info()[["sysname"]] == "Linux", "the loader may ignore OCL_ICD_VENDORS")
  report <- consult_afresh(OCL_ICD_VENDORS = withr::local_tempdir(), OCL_ICD_FILENAMES = "")
  expect_identical(report[c("context", "ok")], list(context = NA_integer_, ok = FALSE))
  expect_match(report$printed, "No OpenCL platform", all = FALSE)
  expect_match(report$remedies[[1L]], "OCL_ICD_VENDORS is set")
  expect_match(report$remedies, "pocl-opencl-icd", all = FALSE)
})

test_that("variables that hide a device or its precision are named", {
  skip_without_device("float")
  report <- consult_afresh(CLSTATS_DEVICE = "no such card")
  expect_false(report$ok)
  expect_match(report$remedies, "CLSTATS_DEVICE.*matches no context", all = FALSE)

  skip_on_cran()
  report <- consult_afresh(CLSTATS_HIDE_FP64 = "1")
  expect_true(report$ok)
  expect_match(report$printed, "single precision only", all = FALSE)
  expect_match(report$remedies, "CLSTATS_HIDE_FP64", all = FALSE)
})
