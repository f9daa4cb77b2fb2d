test_that("loading prints nothing, and changes no option or variable", {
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
      tail(diag(8), 2), tryCatch(dist(1:3, "m"), error = conditionMessage),
      pmax(c(1, NA), 0, na.rm = TRUE), pmin(c(a = 1, b = 3), 2), ifelse(TRUE, 1, stop("lazy")),
      ifelse(c(a = NA, b = 1), "y", "n"), diag(3), diag(nrow = 2), diag(2, 3), diag(volcano),
      `diag<-`(diag(2), 5), drop(diag(1)), crossprod(1:3), tcrossprod(1:2, 3:4), 1:2 %o% 1:3,
      outer(1:2, 1:3, paste), rowSums(Titanic, dims = 2), colMeans(airquality, TRUE), sd(precip),
      apply(Titanic, 1:2, sum), sweep(diag(2), 2, 1:2, "/"), var(1:5), cov2cor(cov(trees)),
      cor(trees, method = "kendall"), which(diag(2) > 0, TRUE), which.max(precip),
      rcond(volcano), rcond(cor(trees), "I", TRUE), norm(volcano), qr.X(qr(trees), ncol = 2),
      qr.fitted(qr(trees), 1:31, 2),
      local({
        twice <- function(a, b = a) a + b
        list(apply(diag(2), 1, "twice"), outer(1:2, 1:2, "twice"), sweep(diag(2), 1, 1:2, "twice"))
      })
    )
    before <- lapply(calls, eval, globalenv())
    library(clstats)
    list(before = before, after = lapply(calls, eval, globalenv()))
  }, attach = FALSE)
  expect_identical(seen$after, seen$before)
})

for (packages in list(c("Matrix", "clstats"), c("clstats", "Matrix"))) {
  test_that(paste("methods of both packages work after attaching", toString(packages)), {
    skip_without_device()
    skip_if_not_installed("Matrix")
    seen <- in_fresh_r(function(packages) {
      for (package in packages) library(package, character.only = TRUE)
      calls <- expression(
        x %*% x, crossprod(x), tcrossprod(x, x), t(x), x + x, exp(x), sum(x), mean(x), rowSums(x),
        colMeans(x), diag(x), `diag<-`(x + 0, 1), which(x > 1), cbind(x, x), drop(x), unname(x),
        cov2cor(x), rcond(x + 1)
      )
      values <- function(x) lapply(calls, function(call) as.vector(eval(call, list(x = x))))
      m <- matrix(c(4, 1, 1, 4), 2)
      lapply(list(m, vclMatrix(m), Matrix::Matrix(m), Matrix::Matrix(m, sparse = TRUE)), values)
    }, list(packages), attach = FALSE)
    for (other in seen[-1]) expect_close(unlist(other), unlist(seen[[1]]))
  })
}

test_that("every name that scripts for gpuR and clrng use is there", {
  functions <- c(
    "as.gpuMatrix", "as.gpuVector", "as.vclVector", "assert_has_double", "block", "cpuInfo",
    "currentContext", "currentDevice", "currentPlatform", "custom_opencl", "deepcopy", "detectCPUs",
    "detectGPUs", "detectPlatforms", "deviceHasDouble", "deviceType", "distance", "gpuInfo",
    "gpuMatrix", "gpuVector", "has_cpu_skip", "has_double_skip", "has_gpu_skip",
    "has_multiple_double_skip", "has_multiple_gpu_skip", "identity_matrix", "inplace",
    "listContexts", "permute", "platformInfo", "pmax", "pmin", "pocl_check", "setContext",
    "set_device_context", "setup_opencl", "slice", "synchronize", "vclMatrix", "vclVector",
    "cov", "crossprod", "colMeans", "colSums", "diag", "diag<-", "dist", "eigen", "norm", "qr.Q",
    "qr.R", "rowMeans", "rowSums", "solve", "svd", "tcrossprod", "typeof", "%o%",
    "createStreamsCpu", "createStreamsGpu", "fisher.sim", "get_system_info", "logfactSum",
    "qqnormGpu", "rexpGpu", "rnormGpu", "runifGpu", "setBaseCreator"
  )
  classes <- c(
    outer(c("", "i", "f", "d", "c", "z"), c("gpuMatrix", "vclMatrix"), paste0),
    outer(c("", "i", "f", "d"), c("gpuVector", "vclVector"), paste0)
  )
  # Later versions of R make some of them primitive, and then only methods are exported.
  functions <- Filter(function(name) !is.primitive(get0(name, baseenv())), functions)
  wanted <- c(functions, vapply(classes, methods::classMetaName, ""))
  expect_identical(setdiff(wanted, getNamespaceExports("clstats")), character())
})
