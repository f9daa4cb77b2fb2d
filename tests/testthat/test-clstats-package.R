test_that("loading is silent, and changes neither options nor the workspace", {
  seen <- in_fresh_r(function() {
    options(gpuR.default.type = "float")
    ours <- function() options()[grep("^(gpuR|clrng|clstats)", names(options()))]
    before <- list(ours(), ls(globalenv(), all.names = TRUE))
    said <- utils::capture.output(type = "message", {
      printed <- utils::capture.output(library(clstats))
    })
    after <- list(ours(), ls(globalenv(), all.names = TRUE))
    maps <- if (file.exists("/proc/self/maps")) readLines("/proc/self/maps")
    drivers <- grep("libpocl|libnvidia-opencl", maps, value = TRUE)
    list(output = c(said, printed), before = before, after = after, drivers = drivers)
  }, attach = FALSE)
  expect_identical(seen$output, character())
  expect_identical(seen$after, seen$before)
  expect_identical(seen$drivers, character())
})

test_that("plain R objects behave as before", {
  seen <- in_fresh_r(function() {
    calls <- expression(
      dist(USArrests), dist(1:3, "man", TRUE), hclust(dist(USArrests), "single"), typeof(1L),
      as.dist(diag(3)), unname(c(a = 1)), setNames(1:2, c("a", "b")), setNames(nm = "a"),
      tail(diag(8), 2), tryCatch(dist(1:3, "m"), error = conditionMessage)
    )
    before <- lapply(calls, eval, globalenv())
    library(clstats)
    list(before = before, after = lapply(calls, eval, globalenv()))
  }, attach = FALSE)
  expect_identical(seen$after, seen$before)
})
