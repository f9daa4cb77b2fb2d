test_that("a string argument may have a name", {
  skip_without_device()
  x <- vclMatrix(cbind(c(4, 1, 2), c(1, 3, 1), c(2, 1, 5)))
  v <- vclVector(c(a = 1, b = 2))
  # Each call has its string in s().
  calls <- expression(
    gpuMatrix(1:4, type = s("float")), vclVector(1:2, type = s("double")),
    gpuMatrix(1i, type = s("complex")), gpuMatrix(1i, type = s("fcomplex")),
    as.vclVector(x, s("double"), shared = TRUE), identity_matrix(2, s("double")),
    gpuMatrix(1, ctx_id = s(as.character(currentContext()))), v[s("b")], v[[s("b")]],
    as.dist(dist(x, s("man"))), distance(x, x, s("manhattan")),
    knnGpu(x, k = 1, method = s("euclidean")), hclust(dist(x), s("ward")),
    hclust(dist(x), s("single")), cor(x, use = s("pair"), method = s("pearson")),
    distApply(x, FUN = s("rbind"), method = s("manhattan")), norm(x, s("F")), rcond(x, s("I")),
    outer(v, v, s("*")), outer(1:2, gpuVector(1:2), s("*")), sweep(x, 1, 1:3, s("+")),
    apply(x, 1, s("sum")), inplace(s("+"), x + 0, 1),
    withr::with_seed(1, runifGpu(2, type = s("double"), Nglobal = c(2, 2))),
    withr::with_seed(1, rnormGpu(2, type = s("double"), Nglobal = c(2, 2))),
    withr::with_options(list(gpuR.default.type = s("float")), gpuMatrix(1)),
    setup_opencl(s("scalar"), s("IN"), s("k"), s("a"))
  )
  outcome <- function(call, s) {
    value <- suppressWarnings(suppressMessages(eval(call, list(s = s))))
    rapply(list(class(value), value), as_host, how = "replace")
  }
  for (call in calls) {
    expect_same(outcome(call, function(text) c(m = text)), outcome(call, identity), deparse1(call))
  }
})
