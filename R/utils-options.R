#' Options and environment variables
#'
#' The package reads these options whenever it needs them, and never sets them.
#'
#' * `clstats.assign`: whether [assignment][clstats-assignment] in your own code writes in place,
#'   `"reference"`, or copies on write as R does, `"copy"`. The default is `"reference"`, with one
#'   message.
#' * `clstats.memory_limit`: the most device memory to hold, in bytes. The default is all of it.
#'   Work on a [gpuMatrix()] is cut into pieces that fit.
#' * `clstats.host_memory`: the bytes of host memory that count as free, or `Inf`. A larger request
#'   is refused. The default is what the system and the process's control groups report at the time.
#'   Set it where that is too low, as it is when ZFS keeps its cache. `ulimit -v` always holds.
#' * `clstats.threads`: the most host threads to use. The default is the number of cores, up to 16,
#'   within any limit that [parallelly::availableCores()] finds in the CPU affinity, a container's
#'   quota or a scheduler such as Slurm. `mc.cores` counts processes, and does not lower it.
#'   If it is set before the device is first used, it also limits the PoCL driver.
#' * `clstats.report_transfers`: if `TRUE`, a message names each call that copies 1 MB or more from
#'   the device to the host, such as one that [runs there][clstats-host]. A number sets another
#'   size, in bytes. Work on a [gpuMatrix()] is reported too, since its results come back.
#' * `clstats.share_seconds`: the least work, in estimated seconds, that is worth a
#'   [worker][clstats-workers]. The default is 1, and 0 spreads every job over all workers.
#' * `gpuR.default.type`: `"float"` or `"double"`, the type that R's doubles get when no `type` is
#'   given. The default is `"double"` on devices that have it.
#' * `clstats.cache_dir`: where compiled kernels are kept, or `""` to keep none. The default is
#'   `tools::R_user_dir("clstats", "cache")`. The folder stays small, and may be shared or deleted.
#'   Nothing is kept there for the PoCL driver, which has its own cache, in `POCL_CACHE_DIR`.
#'   If that cannot be written, PoCL is given a temporary folder.
#' * `clstats.fusion`: `"never"` runs each [element-wise operation][clstats-arithmetic] at its call,
#'   and `"always"` compiles a kernel for every chain of them, for tests and benchmarks. The
#'   default, `"auto"`, compiles those whose size or repetition repays it.
#' * `clstats.form`: forces one form of the tiled loop, `"portable"`, `"vector"` (CPU devices) or
#'   `"mma"` (the tensor cores of NVIDIA's data-centre cards, also called `"matrix"`), for tests and
#'   benchmarks. `"portable"` also gives sorts, scans and `chol()` the form that any GPU can run.
#' * `clstats.narrow`: `"none"` keeps [products][clstats-products], distances and neighbours from
#'   using int8 and fp16, as does setting `clstats.form`. `"wgmma"`, `"mma"` or `"portable"` uses
#'   that form of them wherever it is valid, and `"float"` filters neighbours in float, for tests
#'   and benchmarks. By default they are used where they pay.
#' * `clstats.tuning`, `clstats.rates`: the paths of tables of tile sizes, and of devices' rates, to
#'   use instead of `tuning.csv` and `rates.csv` in `system.file("kernels", package = "clstats")`.
#'
#' The environment variable `CLSTATS_DEVICE` chooses the first device, as [setContext()] would.
#' With `CLSTATS_HIDE_FP64` set, devices behave as if they had no double precision.
#'
#' Calls that run longer than `getOption("cli.progress_show_after")`, 2 seconds by default, show a
#' progress bar. A wait as long for the device's compiler is explained once.
#'
#' @name clstats-options
#' @examplesIf nrow(listContexts()) > 0
#' old <- options(clstats.memory_limit = 50e6)
#' dim(dist(gpuMatrix(quakes)))
#' options(old)
NULL

option_number <- function(name, default, least = 1) {
  value <- getOption(name) %||% default
  if (!is_number(value) || value < least) {
    wanted <- paste("a number of at least", least)
    refuse_argument(sprintf("options(%s)", name), wanted, value, "option")
  }
  as.double(value)
}

option_string <- function(name, default) {
  value <- getOption(name) %||% default
  if (!is_string(value)) {
    refuse_argument(sprintf("options(%s)", name), "a string", value, "option")
  }
  native_path(path.expand(value))
}

# In the encoding that src/runtime/platform.h asks for.
native_path <- function(path) if (is_windows()) enc2utf8(path) else enc2native(path)

# R CMD check allows two cores, which two workers may share, and no files outside tempdir().
under_check <- function() nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))

# Settings that count R processes are left out. Above all, future sets `mc.cores` to 1 in a worker,
# which still needs its threads to keep up with a device.
allowed_cores <- function() {
  limits <- tryCatch(parallelly::availableCores(which = "all"), error = function(error) {
    abort("option", paste(
      "The number of cores cannot be found, so set options(clstats.threads).",
      conditionMessage(error)
    ))
  })
  limits <- limits[!grepl("^(mc[.]cores|BiocParallel|fallback)", names(limits))]
  if (length(limits) > 0L) min(limits) else 1L
}

default_threads <- function() {
  if (under_check()) {
    return(1L)
  }
  state$cores <- state$cores %||% allowed_cores()
  state$cores
}

default_cache_dir <- function() if (under_check()) "" else tools::R_user_dir("clstats", "cache")

kernel_dir <- function() {
  state$kernel_dir <- state$kernel_dir %||% system.file("kernels", package = "clstats")
  state$kernel_dir
}

fusion_modes <- c("auto", "never", "always")

# The rest of this file is called by native code.

# Each is asked for again only when the option `clstats.<name>` changes.
setting <- function(name) {
  switch(name,
    memory_limit = option_number("clstats.memory_limit", Inf),
    host_memory = {
      if (is.null(getOption("clstats.host_memory"))) -1 else option_number("clstats.host_memory")
    },
    # For tests of the measure of host memory, on copies of /proc and /sys.
    system_root = option_string("clstats.system_root", ""),
    threads = option_number("clstats.threads", default_threads()),
    cache_dir = option_string("clstats.cache_dir", default_cache_dir()),
    # For tests of the disk cache on a machine whose only driver is PoCL.
    cache_pocl = as.double(isTRUE(getOption("clstats.cache_pocl"))),
    # For tests and benchmarks: whether a factorisation takes one work-group, whatever its size.
    one_group = option_number("clstats.one_group", -1, -1),
    # For tests of the panels whose work-groups wait for each other, and of their giving up.
    resident_groups = option_number("clstats.resident_groups", 0, least = 0),
    # For tests and benchmarks: the columns that are updated beside a factorisation's next block.
    look_ahead = option_number("clstats.look_ahead", -1, -1),
    # In the order of Fusion, in src/elementwise/expression.h.
    fusion = match(check_choice(
      getOption("clstats.fusion", "auto"), fusion_modes, "options(clstats.fusion)", "option"
    ), fusion_modes) - 1,
    form = option_string("clstats.form", ""),
    tuning = option_string("clstats.tuning", file.path(kernel_dir(), "tuning.csv")),
    narrow = option_string("clstats.narrow", ""),
    rates = option_string("clstats.rates", file.path(kernel_dir(), "rates.csv")),
    kernel_dir = native_path(kernel_dir())
  )
}

collect_garbage <- function(full) gc(verbose = FALSE, full = full)
