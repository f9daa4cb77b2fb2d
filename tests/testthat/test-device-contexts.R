test_that("listContexts() has gpuR's columns", {
  expect_identical(vapply(listContexts(), class, ""), c(
    context = "integer", platform = "character", platform_index = "integer", device = "character",
    device_index = "integer", device_type = "character"
  ))
})

test_that("the current device and platform are those of the current context", {
  skip_without_device("float")
  row <- listContexts()[currentContext(), ]
  expect_identical(
    currentDevice(), list(device = row$device, device_index = 1L, device_type = row$device_type)
  )
  expect_identical(
    currentPlatform(), list(platform = row$platform, platform_index = row$platform_index + 1L)
  )
})

test_that("setContext() takes a number, a kind or part of a name", {
  skip_without_device("float")
  first <- currentContext()
  device <- currentDevice()
  withr::defer(setContext(first))
  expect_null(expect_invisible(setContext(first)))
  setContext(device$device_type)
  expect_identical(deviceType(), device$device_type)
  setContext(toupper(substring(device$device, 2)))
  expect_identical(currentDevice()$device, device$device)
})

test_that("an unknown context is named, and changes nothing", {
  skip_without_device("float")
  first <- currentContext()
  expect_error(setContext(99L), "99", class = "clstats_error_context")
  for (id in list(0, 1.5, NA, "", "no such device", 1:2, NULL)) {
    expect_error(setContext(id), class = "clstats_error_context")
  }
  expect_identical(currentContext(), first)
})

test_that("the best device works, is a GPU, has double precision and is the largest", {
  device <- function(vendor, units, mhz, double = TRUE, kind = "gpu", available = TRUE) {
    list(
      vendor = vendor, compute_units = units, clock_mhz = mhz, has_double = double, kind = kind,
      available = available, shares_host_memory = kind == "cpu"
    )
  }
  best_first <- list(
    a100 = device("NVIDIA Corporation", 108, 1410),
    max_1100 = device("Intel(R) Corporation", 448, 1550),
    small_radeon = device("Advanced Micro Devices, Inc.", 8, 1100),
    arc_a380 = device("Intel(R) Corporation", 128, 2450, double = FALSE),
    pocl = device("GenuineIntel", 2, 2000, kind = "cpu"),
    llvmpipe = device("Mesa", 32, 300, double = FALSE, kind = "cpu"),
    clover = device("AMD", 120, 2000, available = FALSE)
  )
  state <- clstats:::state
  kept <- state$devices
  withr::defer(state$devices <- kept)
  state$devices <- unname(rev(best_first))
  expect_identical(clstats:::rank_contexts(1:7), 7:1)
})

test_that("synchronize() returns NULL invisibly", {
  expect_null(expect_invisible(synchronize()))
})

test_that("a bad CLSTATS_DEVICE is named", {
  skip_without_device("float")
  error <- in_fresh_r(
    function() tryCatch(vclMatrix(1L), error = identity),
    env = c(CLSTATS_DEVICE = "no such device")
  )
  expect_s3_class(error, "clstats_error_context")
  expect_match(conditionMessage(error), "CLSTATS_DEVICE")
})

test_that("objects keep their context, and two contexts do not mix", {
  skip_without_pocl()
  seen <- in_fresh_r(function() {
    contexts <- listContexts()
    ids <- contexts$context[grepl("pocl", contexts$platform, ignore.case = TRUE)]
    if (length(ids) < 2L) {
      return(NULL)
    }
    x <- vclMatrix(1:4, 2, ctx_id = ids[1])
    setContext(ids[2])
    y <- vclMatrix(1:4, 2)
    moved <- vclMatrix(x, ctx_id = ids[2])
    list(
      ids = ids, moved = moved[], error = tryCatch(distance(x, y), error = identity),
      contexts = c(deepcopy(x)@.context_index, y@.context_index, moved@.context_index)
    )
  }, env = c(POCL_DEVICES = "pthread basic"))
  skip_if(is.null(seen), "this PoCL does not offer two devices")
  expect_identical(seen$contexts, seen$ids[c(1, 2, 2)])
  expect_identical(seen$moved, matrix(1:4, 2))
  expect_s3_class(seen$error, "clstats_error_context")
  expect_match(conditionMessage(seen$error), paste("context", seen$ids[1:2], collapse = ".*"))
})

test_that("CLSTATS_DEVICE chooses the first context", {
  skip_without_pocl()
  for (id in 1:2) {
    env <- c(POCL_DEVICES = "pthread pthread", CLSTATS_DEVICE = id)
    expect_identical(in_fresh_r(function() currentContext(), env = env), id)
  }
})

test_that("without a platform the package loads, and its first use says what to install", {
  skip_if_not(Sys.info()[["sysname"]] == "Linux", "the loader may ignore OCL_ICD_VENDORS")
  skip_if(nzchar(Sys.getenv("OCL_ICD_FILENAMES")), "drivers are also named one by one")
  seen <- in_fresh_r(function() {
    list(
      counts = c(nrow(listContexts()), detectPlatforms(), detectCPUs(), detectGPUs()),
      errors = lapply(
        expression(vclMatrix(1), gpuVector(1), currentDevice(), setContext(1), platformInfo()),
        function(call) tryCatch(eval(call), error = identity)
      ),
      plain = c(dist(c(1, 4)))
    )
  }, env = c(OCL_ICD_VENDORS = withr::local_tempdir()))
  expect_identical(seen$counts, numeric(4))
  expect_identical(seen$plain, 3)
  for (error in seen$errors) {
    expect_s3_class(error, "clstats_error_device")
    expect_match(conditionMessage(error), "no OpenCL platform.*pocl-opencl-icd")
  }
})

test_that("operations across two contexts name both", {
  skip_without_pocl()
  errors <- in_fresh_r(function() {
    ids <- with(listContexts(), context[grepl("pocl", platform, ignore.case = TRUE)])
    a <- vclMatrix(1, 2, 2, ctx_id = ids[[1]])
    b <- vclMatrix(1, 2, 2, ctx_id = ids[[2]])
    calls <- expression(a + b, a %*% b, gemm(a, a, b), cbind(a, b), pmax(a, b), cov(a, b))
    list(ids, lapply(calls, function(call) tryCatch(eval(call), error = identity)))
  }, env = c(POCL_DEVICES = "pthread basic"))
  for (error in errors[[2]]) {
    expect_s3_class(error, "clstats_error_context")
    for (id in errors[[1]]) expect_match(conditionMessage(error), paste0("\\b", id, "\\b"))
  }
})
