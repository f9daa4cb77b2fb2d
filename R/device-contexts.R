# The platforms and devices found, their ranking, and the choice of the current context.

all_platforms <- function() {
  state$platforms <- state$platforms %||% .Call(cpp_platforms)
  state$platforms
}

all_devices <- function() {
  state$devices <- state$devices %||% .Call(cpp_devices)
  state$devices
}

device_field <- function(name, like) vapply(all_devices(), `[[`, like, name)

platform_label <- function(index) {
  vapply(all_platforms()[index], function(p) paste0(p$vendor, ": ", p$version), "")
}

require_devices <- function() {
  if (length(all_devices()) > 0L) {
    return(invisible())
  }
  found <- if (length(all_platforms()) == 0L) "no OpenCL platform" else "no OpenCL device"
  abort("device", paste0(
    "There is ", found, " on this machine. ", what_to_install(),
    " Then restart R. clstats_doctor() says more."
  ))
}

what_to_install <- function(windows = is_windows()) {
  if (windows) {
    return(paste(
      "Install the driver of your graphics card from its maker's website, or Intel's CPU Runtime",
      "for OpenCL to run on the processor."
    ))
  }
  paste(
    "Install the OpenCL driver of your graphics card (on Debian: nvidia-opencl-icd,",
    "mesa-opencl-icd or intel-opencl-icd), or PoCL to run on the processor",
    "(sudo apt-get install pocl-opencl-icd)."
  )
}

# Working devices first, then GPUs, those with double precision, those with memory of their own, and
# the largest. A compute unit of Intel's GPUs has about an eighth of the lanes of other makers'.
rank_contexts <- function(among) {
  kinds <- device_field("kind", "")
  is_narrow <- kinds == "gpu" & grepl("Intel", device_field("vendor", ""), fixed = TRUE)
  ranked <- order(
    !device_field("available", NA),
    match(kinds, c("gpu", "accelerator", "cpu", "other")),
    !device_field("has_double", NA),
    device_field("shares_host_memory", NA),
    -device_field("compute_units", 0) * device_field("clock_mhz", 0) / ifelse(is_narrow, 8, 1)
  )
  ranked[ranked %in% among]
}

# Each R operand names its partner's context, and ranking would take longer than its upload.
best_context <- function(among = seq_along(all_devices())) {
  if (length(among) == 1L) among else rank_contexts(among)[[1L]]
}

find_context <- function(id, name = deparse(substitute(id))) {
  best_context(matching_contexts(id, name))
}

matching_contexts <- function(id, name) {
  require_devices()
  names <- device_field("name", "")
  kinds <- device_field("kind", "")
  found <- if (is_number(id) || (is_string(id) && grepl("^[0-9]+$", id, useBytes = TRUE))) {
    which(seq_along(names) == as.numeric(id))
  } else if (is_string(id) && validEnc(id) && nzchar(id)) {
    wanted <- tolower(id)
    is_kind <- wanted %in% c("gpu", "cpu", "accelerator")
    which(if (is_kind) kinds == wanted else grepl(wanted, tolower(names), fixed = TRUE))
  }
  if (length(found) == 0L) {
    known <- paste(sprintf("%d (%s, %s)", seq_along(names), kinds, names), collapse = "; ")
    abort("context", sprintf(
      "`%s` is %s, which matches no context. The contexts are: %s.", name, show_value(id), known
    ))
  }
  found
}

#' Choose the device
#'
#' There is one context for each OpenCL device, numbered from 1. New objects belong to the current
#' context and keep it for life. At first it is that of the best GPU, one with double precision
#' first, or of a CPU device where there is no GPU. The environment variable `CLSTATS_DEVICE` can
#' name another.
#' A machine's GPUs go to its [workers][clstats-workers] round-robin.
#'
#' Work may still be running when a call returns, or be [waiting to be fused][clstats-arithmetic].
#' `synchronize()` finishes it, which matters only for timing. Finding what you can still reach
#' takes about a millisecond, which naming the results spares.
#'
#' @param ... Objects to finish. By default, all that can be reached.
#' @param id A context's number, a kind of device (`"gpu"`, `"cpu"` or `"accelerator"`), or part of
#'   a device's name, in any case. Where several devices match, the best is taken.
#' @return `listContexts()` returns a data frame with a row for each context, and no rows on a
#'   machine without OpenCL drivers. As in gpuR, its `platform_index` counts from 0, and its
#'   `device_index` is the device's place in its context, always 0.
#'
#'   `currentContext()` returns a number. `currentDevice()` and `currentPlatform()` return lists,
#'   whose indices count from 1. The others return `NULL`, invisibly.
#' @seealso [gpuInfo()] for a device's properties.
#' @name contexts
#' @examples
#' listContexts()
#' if (nrow(listContexts()) > 0) {
#'   setContext(currentContext())
#'   str(currentDevice())
#'   str(currentPlatform())
#'   synchronize()
#' }
NULL

#' @rdname contexts
#' @export
listContexts <- function() {
  platforms <- device_field("platform", 0L)
  data.frame(
    context = seq_along(platforms),
    platform = platform_label(platforms),
    platform_index = platforms - 1L,
    device = device_field("name", ""),
    device_index = integer(length(platforms)),
    device_type = device_field("kind", "")
  )
}

#' @rdname contexts
#' @export
currentContext <- function() {
  if (is.null(state$context)) {
    require_devices()
    chosen <- Sys.getenv("CLSTATS_DEVICE")
    among <- seq_along(all_devices())
    if (nzchar(chosen)) among <- matching_contexts(chosen, "CLSTATS_DEVICE")
    state$context <- if (is_worker()) claim_context(among) else best_context(among)
  }
  state$context
}

#' @rdname contexts
#' @export
setContext <- function(id = 1L) {
  state$context <- find_context(id)
  invisible()
}

#' @rdname contexts
#' @export
currentDevice <- function() {
  device <- all_devices()[[currentContext()]]
  list(device = device$name, device_index = 1L, device_type = device$kind)
}

#' @rdname contexts
#' @export
currentPlatform <- function() {
  index <- all_devices()[[currentContext()]]$platform
  list(platform = platform_label(index), platform_index = index)
}

#' @rdname contexts
#' @export
synchronize <- function(...) {
  for (x in list(...)) {
    if (is_complex(check_array(x, name = "..."))) {
      do.call(synchronize, parts_of(x))
    } else {
      .Call(cpp_settle, x@address)
    }
  }
  invisible(.Call(cpp_synchronize, ...length() == 0L))
}

# For tests and benchmarks: the memory, transfers and launches of a context since the last reset,
# and the forms of the tiled loop that it can run.
usage <- function(reset = FALSE, context = currentContext()) .Call(cpp_usage, context, reset)

offered_forms <- function(context = currentContext()) .Call(cpp_forms, context)

offered_narrow_forms <- function(context = currentContext()) .Call(cpp_narrow_forms, context)

# The build options and then the source files of each program that a context has built.
built_programs <- function(context = currentContext()) .Call(cpp_programs, context)
