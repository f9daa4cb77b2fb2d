any_library <- getLoadedDLLs()[["methods"]][["path"]]

# With an NVIDIA device on offer, the machine's own NVIDIA driver does not come into it.
served <- "NVIDIA Corporation"

test_that("registered drivers are read from where the loader reads them", {
  root <- mock_root(c(
    "etc/OpenCL/vendors/a.icd" = " liba.so ", "etc/OpenCL/vendors/b.icd.off" = "libb.so",
    "own/c.icd" = "libc.so"
  ))
  found <- function(...) withr::with_envvar(c(...), unname(clstats:::registered_drivers(root)))
  expect_identical(unname(clstats:::registered_drivers(root)), "liba.so")
  expect_identical(found(OPENCL_VENDOR_PATH = file.path(root, "own")), "libc.so")
  expect_identical(found(OCL_ICD_VENDORS = file.path(root, "own")), "libc.so")
  expect_identical(found(OCL_ICD_VENDORS = file.path(root, "own", "c.icd")), "libc.so")
  expect_identical(found(OCL_ICD_VENDORS = "a.icd"), "liba.so")
  expect_identical(found(OCL_ICD_VENDORS = "libd.so"), "libd.so")
  expect_identical(found(OCL_ICD_FILENAMES = "libd.so:libe.so"), c("liba.so", "libd.so", "libe.so"))
})

test_that("each entry that does not load is named with its cause", {
  root <- mock_root(c(
    "etc/OpenCL/vendors/a-gone.icd" = "libclstats-gone.so", "etc/OpenCL/vendors/b-empty.icd" = "",
    "etc/OpenCL/vendors/c-bytes.icd" = "\xff\xfe", "etc/OpenCL/vendors/d-folder.icd/x" = "",
    "etc/OpenCL/vendors/e-sound.icd" = any_library
  ))
  remedies <- expect_silent(clstats:::driver_remedies(served, root))
  expect_length(remedies, 4L)
  expect_match(remedies[[1L]], "a-gone.icd registers .*libclstats-gone.so")
  expect_match(remedies[[2L]], "b-empty.icd registers .*empty")
  expect_match(remedies[[3L]], "c-bytes.icd registers")
  expect_match(remedies[[4L]], "d-folder.icd registers .*cannot be read")
})

test_that("a card that no driver offers is named with its package", {
  root <- mock_root(c(
    "sys/bus/pci/devices/1/vendor" = "0x1002", "sys/bus/pci/devices/1/class" = "0x030000",
    "sys/bus/pci/devices/2/vendor" = "0x8086", "sys/bus/pci/devices/2/class" = "0x020000",
    "sys/bus/pci/devices/3/vendor" = "0x10de", "sys/bus/pci/devices/3/class" = "0x030200"
  ))
  expect_identical(clstats:::unserved_makers(root, character()), c("NVIDIA", "AMD"))
  remedies <- clstats:::driver_remedies(served, root)
  expect_length(remedies, 2L)
  expect_match(remedies[[1L]], "AMD graphics.*mesa-opencl-icd")
  expect_match(remedies[[2L]], "ROCm.*RUSTICL_ENABLE=radeonsi\nRUSTICL_FEATURES=fp64")
  expect_length(clstats:::driver_remedies(c(served, "Advanced Micro Devices, Inc."), root), 0L)
})

test_that("a card that the user may not open is named with its group", {
  root <- mock_root(c("dev/dri/renderD128" = ""))
  expect_length(clstats:::card_remedies("Intel", root), 1L)
  # Permissions do not stop root, but nobody can open a link to nothing.
  node <- file.path(root, "dev/dri/renderD128")
  unlink(node)
  file.symlink(file.path(root, "nothing"), node)
  expect_match(clstats:::card_remedies("Intel", root)[[2L]], "usermod -aG render")
})

test_that("an NVIDIA driver that is not registered is told from one that has no card", {
  root <- mock_root(c("none/README" = "", "vendors/nvidia.icd" = "libnvidia-opencl.so.1"))
  file.copy(any_library, file.path(root, "libnvidia-opencl.so.1"))
  report_with <- function(vendors, listed = "") {
    in_fresh_r(function() toString(clstats_doctor()$remedies), env = c(
      LD_LIBRARY_PATH = paste(root, Sys.getenv("LD_LIBRARY_PATH"), sep = ":"),
      OCL_ICD_VENDORS = file.path(root, vendors), OCL_ICD_FILENAMES = listed,
      CUDA_VISIBLE_DEVICES = "-1"
    ))
  }
  expect_match(report_with("none"), "not registered.*echo libnvidia-opencl.so.1 [|] sudo tee")
  expect_match(
    report_with("none", "libnvidia-opencl.so.1"), "loaders ignore.*sudo tee.*CUDA_VISIBLE_DEVICES"
  )
  expect_match(report_with("vendors"), "registered but offers no device.*CUDA_VISIBLE_DEVICES")
})

test_that("rusticl's hidden double precision and llvmpipe's short loops are named", {
  remedies <- function(platform, ...) {
    sound <- list(
      has_opencl_c_1_2 = TRUE, available = TRUE, has_double = FALSE, cuts_long_loops = FALSE
    )
    clstats:::device_driver_remedies(utils::modifyList(sound, list(...)), platform)
  }
  expect_match(remedies("rusticl"), "RUSTICL_FEATURES=fp64")
  expect_match(remedies("rusticl", cuts_long_loops = TRUE), "65,535 passes.*pocl-opencl-icd")
  expect_length(c(remedies("rusticl", has_double = TRUE), remedies("Intel(R) OpenCL Graphics")), 0L)
})

test_that("Mesa's Clover is refused, and its successors are named", {
  skip_without_device("integer")
  seen <- in_faulty_r(function() {
    .C("pose_as_clover", PACKAGE = "faults")
    utils::capture.output(report <- clstats_doctor(self_test = FALSE))
    list(
      available = clstats:::device_field("available", NA), remedies = report$remedies,
      error = tryCatch(vclMatrix(1L, 2, 2), error = identity)
    )
  })
  expect_false(any(seen$available))
  expect_s3_class(seen$error, "clstats_error_device")
  expect_match(conditionMessage(seen$error), "too old.*OpenCL C 1.2")
  expect_match(seen$remedies, "(Clover) is too old", fixed = TRUE, all = FALSE)
  expect_match(seen$remedies, "ROCm.*rusticl", all = FALSE)
})
