test_that("the counts agree with listContexts()", {
  kinds <- listContexts()$device_type
  expect_identical(c(detectCPUs(), detectGPUs()), c(sum(kinds == "cpu"), sum(kinds == "gpu")) + 0)
  expect_identical(sum(vapply(seq_len(detectPlatforms()), detectCPUs, 0)), detectCPUs())
})

test_that("a bad platform index is named", {
  skip_without_device("float")
  expect_error(detectGPUs(9L), "platform_idx.*not 9", class = "clstats_error_device")
  for (index in list(0, -1, NA, 1:2, "a")) {
    expect_error(detectCPUs(index), class = "clstats_error_device")
    expect_error(platformInfo(index), class = "clstats_error_device")
  }
})

test_that("platformInfo() has gpuR's fields", {
  skip_without_device("float")
  expect_named(platformInfo(), paste0("platform", c("Name", "Vendor", "Version", "Extensions")))
})

test_that("a device is described by the function of its kind alone", {
  skip_without_device("float")
  describers <- list(cpu = cpuInfo, gpu = gpuInfo)
  skip_if_not(deviceType() %in% names(describers), "the device is neither CPU nor GPU")
  own <- names(describers) == deviceType()
  info <- describers[own][[1]]()
  expect_named(info, c(
    "deviceName", "deviceVendor", "numberOfCores", "maxWorkGroupSize", "maxWorkItemDim",
    "maxWorkItemSizes", "deviceMemory", "clockFreq", "localMem", "maxAllocatableMem", "available",
    "deviceExtensions", "double_support"
  ))
  expect_identical(info$deviceName, currentDevice()$device)
  expect_identical(info$double_support, deviceHasDouble())
  expect_gte(info$deviceMemory, info$maxAllocatableMem)
  expect_error(describers[!own][[1]](), class = "clstats_error_device")
  expect_error(describers[own][[1]](2), "device_idx", class = "clstats_error_device")
})

test_that("assert_has_double() passes on a device that has it", {
  skip_without_device()
  expect_null(assert_has_double())
})
