test_that("a wrong answer fails, however near it is to a whole one", {
  skip_without_device("float")
  wrong <- list(
    function(x) if (is.matrix(x)) x else x[] * (1 + 1e-12),
    function(x) if (is.matrix(x)) x / 3 else x[] / 3.01,
    function(x) if (is.matrix(x)) x else x[][-1L],
    function(x) if (is.matrix(x)) x else replace(x[], 1L, NaN)
  )
  expect_match(clstats:::run_self_test(currentContext(), wrong), "not base R's")
})

test_that("the self-test runs kernels of every folder", {
  skip_without_device("float")
  seen <- in_fresh_r(function() {
    list(outcomes = clstats:::run_self_test(currentContext()), ids = clstats:::built_programs())
  })
  expect_match(seen$outcomes, "^passed$")
  used <- unlist(lapply(seen$ids, function(id) dirname(read_program(id)$files)))
  folders <- list.dirs(clstats:::kernel_dir(), full.names = FALSE, recursive = FALSE)
  expect_identical(
    setdiff(folders, used), character(),
    info = "Add a test of each of these folders to `self_tests` in R/device-self-test.R."
  )
})
