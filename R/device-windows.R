# Why a device may be missing on Windows, where the loader comes with a graphics driver.

is_windows <- function() .Platform$OS.type == "windows"

# `gpu_platforms` are those of the GPUs that OpenCL offers.
windows_remedies <- function(gpu_platforms, loader_failure = load_failure("OpenCL.dll")) {
  install <- paste(
    "install its latest driver from the website of NVIDIA, AMD or Intel, then restart R.",
    "The driver from Windows Update may lack OpenCL."
  )
  if (nzchar(loader_failure)) {
    sprintf(
      "OpenCL.dll does not load from Windows's System32 folder (%s). It comes with a driver. %s %s",
      loader_failure, "If this machine has a graphics card,", install
    )
  } else if (length(gpu_platforms) == 0L) {
    paste("No driver offers a graphics card. If this machine has one,", install)
  } else if (all(gpu_platforms == "OpenCLOn12")) {
    paste(
      "The graphics card is offered only through Direct3D, by Microsoft's compatibility pack.",
      "To use it directly,", install
    )
  }
}
