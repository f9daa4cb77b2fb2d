# A short run of differential/. tools/differential.R runs any range of cases.

suite <- new.env(parent = environment())
for (file in Sys.glob(test_path("differential", "*.R"))) sys.source(file, suite)

test_that("random expressions agree with base R", {
  skip_without_device()
  withr::local_preserve_seed()
  reports <- suite$run_cases(1:200)
  expect(length(reports) == 0L, paste(unlist(reports), collapse = "\n"))
})

test_that("a wrong last bit, type or name, or a changed operand, is reported with its script", {
  skip_without_device()
  withr::local_preserve_seed()
  wrong_sums <- list(
    "wrong value" = function(x, y) (x + y) * (1 + 2^-52),
    "wrong type" = function(x, y) x > y,
    "wrong shape or names" = function(x, y) unname(x + y),
    "operand has changed" = function(x, y) {
      out <- x + y
      x[] <- NA
      out
    }
  )
  for (problem in names(wrong_sums)) {
    scope <- list2env(list("+" = wrong_sums[[problem]]), parent = globalenv())
    reports <- vapply(suite$run_cases(1:100, scope), paste, "", collapse = "\n")
    expect_match(reports, paste0(problem, ".* <- v[0-9]+ [+] v[0-9]+$"), all = FALSE)
  }
})
