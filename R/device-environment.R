# The environment variables that drivers read once, when they start.

# The folder is made when it is needed, so its nearest existing parent decides.
can_write_in <- function(folder) {
  while (!file.exists(folder) && dirname(folder) != folder) folder <- dirname(folder)
  dir.exists(folder) && file.access(folder, 2L) == 0L
}

# Where PoCL will keep its kernels on Unix. It offers no device if it cannot write there.
pocl_cache_dir <- function() {
  starts <- Sys.getenv(c("POCL_CACHE_DIR", "XDG_CACHE_HOME", "HOME"))
  folders <- paste0(starts, c("", "/pocl/kcache", "/.cache/pocl/kcache"))
  c(folders[nzchar(starts)], "/tmp/pocl/kcache")[[1L]]
}

# NULL leaves PoCL a thread for each core. Each takes about 75 MB of address space, and PoCL aborts
# if one cannot start. So they get half of what its libraries and its compiler leave.
pocl_threads <- function(address_space) {
  asked <- if (under_check() || !is.null(getOption("clstats.threads"))) setting("threads")
  fitting <- max(1, (address_space - 500e6) / 2 / 75e6)
  if (is.finite(fitting) && isTRUE(fitting < asked %||% parallel::detectCores())) asked <- fitting
  if (!is.null(asked)) trunc(min(asked, 1e4))
}

# Called by native code, with the bytes that `ulimit -v` leaves.
prepare_drivers <- function(address_space) {
  wanted <- character()
  threads <- pocl_threads(address_space)
  if (!is.null(threads)) wanted[c("POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT")] <- threads
  temporary <- file.path(tempdir(), c("pocl", "nvidia"))
  if (under_check()) wanted[c("POCL_CACHE_DIR", "CUDA_CACHE_PATH")] <- temporary
  for (name in names(wanted)) {
    if (!nzchar(Sys.getenv(name))) do.call(Sys.setenv, as.list(wanted[name]))
  }
  if (!is_windows() && !can_write_in(pocl_cache_dir())) Sys.setenv(POCL_CACHE_DIR = temporary[[1L]])
}
