remedies <- clstats:::windows_remedies

test_that("on Windows a missing loader is named, and so is a card without its maker's driver", {
  expect_match(remedies(character(), "it was not found"), "OpenCL.dll .*not found.*NVIDIA, AMD")
  expect_match(remedies(character(), ""), "^No driver offers a graphics card.*NVIDIA, AMD")
  expect_match(remedies("OpenCLOn12", ""), "only through Direct3D.*NVIDIA, AMD")
  expect_null(remedies(c("OpenCLOn12", "NVIDIA CUDA"), ""))
})

test_that("advice on a missing device fits the system", {
  for (advise in list(clstats:::what_to_install, clstats:::processor_remedy)) {
    expect_match(advise(windows = TRUE), "Intel's CPU Runtime")
    expect_false(grepl("apt-get|Debian", advise(windows = TRUE)))
    expect_match(advise(windows = FALSE), "apt-get install pocl-opencl-icd")
  }
})
