# A short run of differential/. tools/differential.R runs any range of cases.

suite <- new.env(parent = environment())
for (file in Sys.glob(test_path("differential", "*.R"))) sys.source(file, suite)

test_that("random expressions agree with base R", {
  skip_without_device()
  withr::local_preserve_seed()
  reports <- suite$run_cases(if (every_variant()) 1:2000 else 1:140)
  expect(length(reports) == 0L, paste(unlist(reports), collapse = "\n"))
})

test_that("a wrong last bit, type or name, or a changed operand, is reported with its script", {
  skip_without_device()
  withr::local_preserve_seed()
  saboteurs <- list(
    "wrong value" = list(vclMatrix = function(x, ...) vclMatrix(x * (1 + 2^-52), ...)),
    "wrong type" = list(vclMatrix = function(x, ...) vclMatrix(x > 0)),
    "wrong shape or names" = list(vclMatrix = function(x, ...) unname(vclMatrix(x, ...))),
    "operand has changed" = list(vclVector = function(x, ...) {
      out <- vclVector(x, ...)
      assign(deparse(substitute(x)), NULL, parent.frame())
      out
    })
  )
  for (problem in names(saboteurs)) {
    reports <- suite$run_cases(1:40, list2env(saboteurs[[problem]], parent = globalenv()))
    texts <- vapply(reports, paste, "", collapse = "\n")
    expect_match(texts, paste0(problem, ".* <- vcl(Matrix|Vector)[(]v[0-9]+, [^\n]*$"), all = FALSE)
  }
})

test_that("random expressions agree with base R with fusion forced off and on", {
  skip_without_device()
  withr::local_preserve_seed()
  for (mode in c("never", "always")) {
    withr::local_options(clstats.fusion = mode)
    reports <- suite$run_cases(if (every_variant()) 1:100 else 1:15)
    expect(length(reports) == 0L, paste(unlist(reports), collapse = "\n"))
  }
})

test_that("random scripts give the same bits and warnings with fusion off, on and forced", {
  skip_without_device("float")
  withr::local_preserve_seed()
  reports <- c(
    suite$run_fusion_cases(1:300, "auto"),
    suite$run_fusion_cases(if (every_variant()) 1:30 else 1:6, "always")
  )
  expect(length(reports) == 0L, paste(unlist(reports), collapse = "\n"))

  off_by_a_bit <- list2env(list(exp = function(x) base::exp(x) * (1 + 2^-22)), parent = globalenv())
  expect_match(unlist(suite$run_fusion_cases(1:40, "auto", off_by_a_bit)), "differ", all = FALSE)
})
