#' Skip tests that need a device
#'
#' For the 'testthat' tests of code that uses this package. Each function skips the rest of a test
#' when the machine lacks something:
#'
#' * `has_cpu_skip()` and `has_gpu_skip()`: a device of that kind.
#' * `has_double_skip()`: double precision on the current device.
#' * `has_multiple_gpu_skip()`: two GPUs.
#' * `has_multiple_double_skip()`: two GPUs with double precision.
#' * `pocl_check()`: a first platform other than PoCL 0.15 or older.
#' * `set_device_context()`: a device of kind `type`. Unless the current device is one, the first
#'   that is becomes current.
#'
#' @param type `"cpu"` or `"gpu"`.
#' @return `set_device_context()` returns the context that was current before, for [setContext()].
#'   The others return `NULL`, invisibly.
#' @name skips
#' @examplesIf requireNamespace("testthat", quietly = TRUE)
#' reason_to_skip <- function(check) tryCatch(check, skip = conditionMessage)
#' reason_to_skip(has_cpu_skip())
#' reason_to_skip(has_gpu_skip())
#' reason_to_skip(has_double_skip())
#' reason_to_skip(has_multiple_gpu_skip())
#' reason_to_skip(has_multiple_double_skip())
#' reason_to_skip(pocl_check())
#' reason_to_skip({
#'   previous <- set_device_context("cpu")
#'   setContext(previous)
#' })
NULL

skip_when <- function(lacking, reason) {
  if (!lacking) {
    return(invisible())
  }
  if (requireNamespace("testthat", quietly = TRUE)) testthat::skip(reason)
  abort("device", reason)
}

skip_without_kind <- function(kind) {
  skip_when(count_devices(kind, NULL) == 0, sprintf("There is no OpenCL %s.", toupper(kind)))
}

#' @rdname skips
#' @export
has_cpu_skip <- function() skip_without_kind("cpu")

#' @rdname skips
#' @export
has_gpu_skip <- function() skip_without_kind("gpu")

#' @rdname skips
#' @export
has_double_skip <- function() {
  skip_when(length(all_devices()) == 0L, "There is no OpenCL device.")
  skip_when(!has_double(currentContext()), "The current device has no double precision.")
}

#' @rdname skips
#' @export
has_multiple_gpu_skip <- function() skip_when(detectGPUs() < 2, "There are fewer than two GPUs.")

#' @rdname skips
#' @export
has_multiple_double_skip <- function() {
  count <- sum(device_field("kind", "") == "gpu" & device_field("has_double", NA))
  skip_when(count < 2L, "There are fewer than two GPUs with double precision.")
}

#' @rdname skips
#' @export
pocl_check <- function() {
  version <- if (detectPlatforms() > 0) platformInfo(1L)$platformVersion else ""
  old <- grepl("pocl 0[.]([0-9]|1[0-5])([^0-9]|$)", version, ignore.case = TRUE)
  skip_when(old, "The first platform is PoCL 0.15 or older.")
}

#' @rdname skips
#' @export
set_device_context <- function(type) {
  skip_without_kind(check_choice(type, c("cpu", "gpu")))
  previous <- currentContext()
  kinds <- device_field("kind", "")
  if (kinds[[previous]] != type) setContext(match(type, kinds))
  previous
}
