#' Describe the machine
#'
#' What to record beside a timing or a simulation.
#'
#' @return A list of four strings, named `1. Operating System`, `2. CPU`, `3. GPU` and
#'   `4. OpenCL Version`. The third names every GPU that has an OpenCL driver, and the fourth is
#'   that of the [current device][contexts]. Either is `"none"` if there is none.
#' @seealso [gpuInfo()] for a device's properties.
#' @examples
#' get_system_info()
#' @export
get_system_info <- function() {
  system <- Sys.info()
  names_of <- function(kind) device_field("name", "")[device_field("kind", "") == kind]
  or_none <- function(text) if (length(text) == 0L) "none" else toString(text)
  version <- if (length(all_devices()) > 0L) {
    all_platforms()[[currentPlatform()$platform_index]]$version
  }
  list(
    "1. Operating System" = paste(system[["sysname"]], system[["release"]]),
    "2. CPU" = c(processor_model(), names_of("cpu"), system[["machine"]])[[1L]],
    "3. GPU" = or_none(names_of("gpu")),
    "4. OpenCL Version" = or_none(version)
  )
}

processor_model <- function() {
  if (is_windows()) {
    return(Filter(nzchar, Sys.getenv("PROCESSOR_IDENTIFIER")))
  }
  lines <- if (file.access("/proc/cpuinfo", 4L) == 0L) readLines("/proc/cpuinfo", 50L)
  sub("^[^:]*: *", "", grep("^model name", lines, value = TRUE))
}
