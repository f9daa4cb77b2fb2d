test_that("a function in the workspace hides ours, but other values and our own functions do not", {
  added <- list(slice = function() NULL, "diag<-" = function() NULL, dist = 1, hclust = hclust)
  list2env(added, globalenv())
  withr::defer(rm(list = names(added), envir = globalenv()))
  expect_identical(clstats:::mask_remedies(), paste0(
    "Your workspace masks `diag<-`(), slice() of clstats. ",
    "Write clstats::`diag<-`(), or remove yours:\nrm(`diag<-`, slice)"
  ))
})
