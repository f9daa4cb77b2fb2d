#' Describe platforms and devices
#'
#' A platform is an OpenCL driver, and offers one or more devices. Each device has a
#' [context][contexts] of its own.
#'
#' @param platform_idx A platform's number, from 1. `NULL` stands for all platforms.
#' @param device_idx,gpu_idx The device's place in its context: `NULL` or 1.
#' @param context_idx A context, as for [setContext()].
#' @param severity Not used.
#' @return The `detect` functions return counts, which are 0 on a machine without OpenCL drivers.
#'
#'   `platformInfo()`, `cpuInfo()` and `gpuInfo()` return lists of properties, with sizes in bytes
#'   and the clock in MHz. The last two refuse a device of another kind.
#'
#'   `deviceType()` returns `"gpu"`, `"cpu"`, `"accelerator"` or `"other"`. `deviceHasDouble()` says
#'   whether the device has double precision, and `assert_has_double()` is an error if it has not.
#' @name devices
#' @examples
#' c(detectPlatforms(), detectCPUs(), detectGPUs())
#' if (nrow(listContexts()) > 0) {
#'   print(platformInfo()$platformName)
#'   str(switch(deviceType(), gpu = gpuInfo(), cpu = cpuInfo()))
#'   if (deviceHasDouble()) assert_has_double()
#' }
NULL

check_platform <- function(platform_idx) {
  count <- length(all_platforms())
  if (count == 0L) require_devices()
  check_whole(platform_idx, 1, count, kind = "device")
}

count_devices <- function(kind, platform_idx) {
  chosen <- device_field("kind", "") == kind
  if (!is.null(platform_idx)) {
    chosen <- chosen & device_field("platform", 0L) == check_platform(platform_idx)
  }
  as.double(sum(chosen))
}

find_device <- function(device_idx, context_idx, name = deparse(substitute(device_idx))) {
  if (!is.null(device_idx) && !(is_number(device_idx) && device_idx == 1)) {
    refuse_argument(name, "NULL or 1, because a context has one device", device_idx, "device")
  }
  all_devices()[[find_context(context_idx)]]
}

split_extensions <- function(text) strsplit(text, " +")[[1L]]

device_info <- function(kind, device_idx, context_idx) {
  device <- find_device(device_idx, context_idx)
  if (device$kind != kind) {
    abort("device", sprintf(
      "The device (%s) is of kind \"%s\", not \"%s\". See listContexts() for the others.",
      device$name, device$kind, kind
    ))
  }
  list(
    deviceName = device$name,
    deviceVendor = device$vendor,
    numberOfCores = device$compute_units,
    maxWorkGroupSize = device$max_group,
    maxWorkItemDim = as.double(length(device$max_items)),
    maxWorkItemSizes = device$max_items,
    deviceMemory = device$memory,
    clockFreq = device$clock_mhz,
    localMem = device$local_memory,
    maxAllocatableMem = device$max_buffer,
    available = if (device$available) "yes" else "no",
    deviceExtensions = split_extensions(device$extensions),
    double_support = device$has_double
  )
}

require_double <- function(device) {
  if (!device$has_double) {
    abort("type", sprintf(paste(
      "The device (%s) has no double precision.",
      "Use type = \"float\", or choose another device with setContext()."
    ), device$name))
  }
  invisible()
}

#' @rdname devices
#' @export
detectPlatforms <- function() as.double(length(all_platforms()))

#' @rdname devices
#' @export
detectCPUs <- function(platform_idx = NULL) count_devices("cpu", platform_idx)

#' @rdname devices
#' @export
detectGPUs <- function(platform_idx = NULL) count_devices("gpu", platform_idx)

#' @rdname devices
#' @export
platformInfo <- function(platform_idx = 1L) {
  platform <- all_platforms()[[check_platform(platform_idx)]]
  list(
    platformName = platform$name,
    platformVendor = platform$vendor,
    platformVersion = platform$version,
    platformExtensions = split_extensions(platform$extensions)
  )
}

#' @rdname devices
#' @export
cpuInfo <- function(device_idx = NULL, context_idx = currentContext()) {
  device_info("cpu", device_idx, context_idx)
}

#' @rdname devices
#' @export
gpuInfo <- function(device_idx = NULL, context_idx = currentContext()) {
  device_info("gpu", device_idx, context_idx)
}

#' @rdname devices
#' @export
deviceType <- function(device_idx = NULL, context_idx = currentContext()) {
  find_device(device_idx, context_idx)$kind
}

#' @rdname devices
#' @export
deviceHasDouble <- function(gpu_idx = currentDevice()$device_index,
                            context_idx = currentContext()) {
  find_device(gpu_idx, context_idx)$has_double
}

#' @rdname devices
#' @export
assert_has_double <- function(device_idx = NULL, context_idx = currentContext(),
                              severity = getOption("assertive.severity", "stop")) {
  require_double(find_device(device_idx, context_idx))
}
