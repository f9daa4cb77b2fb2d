#' Check the installation, and say how to mend it
#'
#' Prints the OpenCL platforms and devices that were found, marks the one in use, tests it against
#' base R, and names a remedy for each fault. It changes no setting and draws no random number.
#'
#' The faults that it knows are a machine without drivers, a device without double precision or a
#' kernel compiler, a driver that is too old,
#' a `CLSTATS_DEVICE` that matches nothing, and a kernel cache that cannot be
#' written. On Linux it also finds a driver that is registered but does not load, an NVIDIA driver
#' that is installed but not registered, and a graphics card that no driver offers. On Windows it
#' finds a missing `OpenCL.dll`, and says which driver to install.
#'
#' It also names the functions of clstats that are [masked][clstats-masks].
#'
#' The loader looks for drivers once, so restart R after changing them.
#'
#' @param self_test Whether to run the test: a large transfer, and an operation from each family of
#'   kernels. It may take half a minute while the kernels are new.
#' @return Invisibly, a list:
#'
#'   * `context`: the context in use, or `NA` if there is none.
#'   * `tests`: `"passed"` or the cause of the failure, for each part of the test that ran.
#'   * `remedies`: a string for each.
#'   * `ok`: whether a device is in use and no test failed.
#' @seealso [listContexts()], [gpuInfo()] and [get_system_info()].
#' @examples
#' clstats_doctor(self_test = FALSE)
#' @export
clstats_doctor <- function(self_test = TRUE) {
  self_test <- check_flag(self_test)
  context <- tryCatch(currentContext(), clstats_error_device = no_context,
                      clstats_error_context = no_context)
  # This comes first, so that it is seen even if a driver hangs in the test.
  writeLines(c(describe_software(), "", describe_devices(context)))

  tests <- character()
  if (self_test && !is.na(context)) {
    writeLines(c("", "Self-test"))
    tests <- run_self_test(context, report = function(name, outcome) {
      writeLines(strwrap(paste0(name, ": ", outcome), indent = 2L, exdent = 4L))
    })
  }

  remedies <- find_remedies(tests)
  writeLines(c("", if (length(remedies) == 0L) "No fault was found." else "Remedies"))
  for (lines in strsplit(remedies, "\n", fixed = TRUE)) {
    writeLines(strwrap(lines[[1L]], initial = "- ", prefix = "  "))
    writeLines(sprintf("    %s", lines[-1L]))
  }
  ok <- !is.na(context) && all(tests == "passed")
  invisible(list(context = context, tests = tests, remedies = remedies, ok = ok))
}

no_context <- function(error) NA_integer_

describe_software <- function() {
  sprintf(
    "clstats %s, R %s, %s", getNamespaceVersion("clstats"), getRversion(), R.version$platform
  )
}

describe_devices <- function(context) {
  if (length(all_platforms()) == 0L) {
    return("No OpenCL platform was found.")
  }
  contexts <- seq_along(all_devices())
  devices <- sprintf(
    "  Context %d%s: %s\n    %s, %.1f GB, %s", contexts,
    ifelse(contexts %in% context, " (in use)", ""), device_field("name", ""),
    toupper(device_field("kind", "")), device_field("memory", 0) / 1e9,
    ifelse(device_field("has_double", NA), "double precision", "single precision only")
  )
  unlist(lapply(seq_along(all_platforms()), function(index) {
    platform <- all_platforms()[[index]]
    own <- devices[device_field("platform", 0L) == index]
    version <- regmatches(platform$version, regexpr("^[^ ]*( [^ ]*)?", platform$version))
    c(
      sprintf("Platform %d: %s, %s", index, platform$name, version),
      if (length(own) > 0L) own else "  No device"
    )
  }))
}

cache_remedy <- function() {
  folder <- setting("cache_dir")
  if (nzchar(folder) && !can_write_in(folder)) {
    sprintf(paste(
      "Kernels cannot be kept in %s, so each session builds them again.",
      "Name another folder in options(clstats.cache_dir)."
    ), folder)
  }
}

processor_remedy <- function(windows = is_windows()) {
  paste0(
    "Without a graphics card, ", if (windows) "Intel's CPU Runtime for OpenCL" else "PoCL",
    " runs clstats on the processor. Install it, then restart R.",
    if (!windows) " On Debian:\nsudo apt-get install pocl-opencl-icd"
  )
}

device_remedies <- function() {
  if (length(all_devices()) == 0L) {
    return(processor_remedy())
  }
  device <- all_devices()[[currentContext()]]
  c(
    device_driver_remedies(device, all_platforms()[[device$platform]]$name),
    if (nzchar(Sys.getenv("CLSTATS_HIDE_FP64"))) {
      "CLSTATS_HIDE_FP64 hides double precision. Unset it, then restart R."
    } else if (!device$has_double) {
      "Numbers keep about 7 digits on this device. For more, choose another with setContext()."
    }
  )
}

find_remedies <- function(tests) {
  # Our own errors already say what to do.
  or_error <- function(remedies) tryCatch(remedies, clstats_error = conditionMessage)
  is_served_gpu <- device_field("kind", "") == "gpu" & device_field("has_opencl_c_1_2", NA)
  gpu_vendors <- device_field("vendor", "")[is_served_gpu]
  platforms <- vapply(all_platforms(), `[[`, "", "name")[device_field("platform", 0L)]
  unique(as.character(c(
    if (Sys.info()[["sysname"]] == "Linux") driver_remedies(gpu_vendors),
    if (is_windows()) windows_remedies(platforms[is_served_gpu]),
    or_error(device_remedies()),
    or_error(cache_remedy()),
    mask_remedies(),
    if (any(tests != "passed")) {
      paste(
        "The self-test failed. If its message names no cure, update the device's driver or choose",
        "another device with setContext(), and send this report to maintainer(\"clstats\")."
      )
    }
  )))
}
