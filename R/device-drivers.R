# Why a device may be missing. On Linux the OpenCL loader finds drivers through .icd files, each of
# which names a library.

nvidia_library <- "libnvidia-opencl.so.1"

card_makers <- data.frame(
  pci = c("0x10de", "0x1002", "0x8086"),
  name = c("NVIDIA", "AMD", "Intel"),
  vendor = c("NVIDIA", "AMD|Advanced Micro", "Intel"),
  package = c("nvidia-opencl-icd", "mesa-opencl-icd", "intel-opencl-icd")
)

# "" for a file that is empty or cannot be read.
first_line <- function(path) {
  line <- tryCatch(readLines(path, 1L, warn = FALSE), condition = function(condition) NULL)
  substr(trimws(iconv(c(line, "")[[1L]], "UTF-8", "UTF-8", sub = "?")), 1L, 1000L)
}

# "" for a library that loads.
load_failure <- function(library) .Call(cpp_load_failure, library)

# The library of each registered driver, named by the file or the variable that registers it.
registered_drivers <- function(root) {
  folder <- Sys.getenv("OPENCL_VENDOR_PATH")
  if (!nzchar(folder)) folder <- paste0(root, "/etc/OpenCL/vendors")
  chosen <- Sys.getenv("OCL_ICD_VENDORS")
  drivers <- if (!nzchar(chosen) || dir.exists(chosen)) {
    files <- list.files(if (nzchar(chosen)) chosen else folder, "[.]icd$", full.names = TRUE)
    vapply(files, first_line, "")
  } else if (endsWith(chosen, ".icd")) {
    vapply(c(Filter(file.exists, file.path(folder, chosen)), chosen)[[1L]], first_line, "")
  } else {
    c(OCL_ICD_VENDORS = chosen)
  }
  listed <- strsplit(Sys.getenv("OCL_ICD_FILENAMES"), ":", fixed = TRUE)[[1L]]
  c(drivers, stats::setNames(listed, rep("OCL_ICD_FILENAMES", length(listed))))
}

# The makers of the graphics cards that the machine has and OpenCL does not offer.
unserved_makers <- function(root, gpu_vendors) {
  slots <- Sys.glob(paste0(root, "/sys/bus/pci/devices/*"))
  field <- function(name) vapply(file.path(slots, name), first_line, "")
  present <- card_makers$pci %in% field("vendor")[startsWith(field("class"), "0x03")]
  served <- vapply(card_makers$vendor, function(vendor) any(grepl(vendor, gpu_vendors)), NA)
  card_makers$name[present & !served]
}

broken_driver_remedies <- function(drivers, failures) {
  sprintf(
    "%s registers a driver that does not load (%s). Reinstall the driver, or remove that entry.",
    names(drivers), failures
  )[nzchar(failures)]
}

# `entries` name the driver. Some containers use OCL_ICD_FILENAMES, which not every loader reads, so
# with that alone either remedy may be the right one.
nvidia_remedies <- function(entries) {
  register <- paste0(
    "NVIDIA's driver is installed but not registered with the OpenCL loader. ",
    if (length(entries) > 0L) "OCL_ICD_FILENAMES names it, but some loaders ignore that. ",
    "Register it:\n",
    "sudo mkdir -p /etc/OpenCL/vendors\n",
    "echo ", nvidia_library, " | sudo tee /etc/OpenCL/vendors/nvidia.icd\n",
    "# Or, without root: export OCL_ICD_VENDORS=", nvidia_library
  )
  find_card <- paste0(
    "see that nvidia-smi lists the card, and reboot if the driver was just updated.",
    if (!is.na(Sys.getenv("CUDA_VISIBLE_DEVICES", NA))) " CUDA_VISIBLE_DEVICES may be hiding it."
  )
  if (any(entries != "OCL_ICD_FILENAMES")) {
    return(paste("NVIDIA's driver is registered but offers no device:", find_card))
  }
  c(register, if (length(entries) > 0L) paste("If that does not help,", find_card))
}

amd_remedy <- paste0(
  "AMD's cards have two drivers. ROCm, for recent cards, has double precision (on Debian, ",
  "rocm-opencl-icd). Mesa's rusticl, in mesa-opencl-icd, offers a card only if it is named, and ",
  "double precision only on request. For rusticl, put these lines in ~/.Renviron and restart R:\n",
  "RUSTICL_ENABLE=radeonsi\nRUSTICL_FEATURES=fp64"
)

# What can be done about the driver of one of all_devices().
device_driver_remedies <- function(device, platform) {
  c(
    if (!device$has_opencl_c_1_2) {
      c(
        sprintf(paste(
          "The driver of %s (%s) is too old: clstats needs OpenCL C 1.2.",
          "Install a newer driver, or choose another device with setContext()."
        ), device$name, platform),
        if (grepl(card_makers$vendor[card_makers$name == "AMD"], device$vendor) && !is_windows()) {
          amd_remedy
        }
      )
    } else if (!device$available) {
      "The device is switched off or has no kernel compiler. Choose another with setContext()."
    },
    if (device$cuts_long_loops) {
      paste(
        "llvmpipe is slow, and ends the loops of your own kernels in silence after 65,535 passes.",
        "PoCL serves the processor better. On Debian:\nsudo apt-get install pocl-opencl-icd"
      )
    } else if (platform == "rusticl" && !device$has_double) {
      paste0(
        "Rusticl hides a card's double precision. To try it, put this line in ~/.Renviron and ",
        "restart R:\nRUSTICL_FEATURES=fp64"
      )
    }
  )
}

card_remedies <- function(makers, root) {
  nodes <- Sys.glob(paste0(root, "/dev/dri/renderD*"))
  locked <- length(nodes) > 0L && all(file.access(nodes, 6L) != 0L)
  c(
    sprintf(paste0(
      "This machine has an %s graphics card that no OpenCL driver offers. Install one. ",
      "On Debian:\nsudo apt-get install %s"
    ), makers, card_makers$package[match(makers, card_makers$name)]),
    if ("AMD" %in% makers) amd_remedy,
    if (locked && any(makers != "NVIDIA")) {
      "You may not open /dev/dri. Join its group, then log in again:\nsudo usermod -aG render $USER"
    }
  )
}

# A remedy is a paragraph, and then a command on each further line. `gpu_vendors` are those of the
# GPUs that OpenCL offers, and `root` is where /etc, /sys and /dev are.
driver_remedies <- function(gpu_vendors, root = "") {
  drivers <- registered_drivers(root)
  failures <- vapply(drivers, function(library) {
    if (nzchar(library)) load_failure(library) else "the entry is empty or cannot be read"
  }, "")
  is_nvidia <- grepl("libnvidia-opencl", drivers, fixed = TRUE)
  nvidia_idle <- !any(grepl("NVIDIA", gpu_vendors)) && !nzchar(load_failure(nvidia_library))
  unserved <- setdiff(unserved_makers(root, gpu_vendors), if (nvidia_idle) "NVIDIA")
  overrides <- Filter(nzchar, Sys.getenv(c("OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH")))
  c(
    if (length(gpu_vendors) == 0L) {
      sprintf(
        "%s is set, so the loader looks only at %s. Unset it to use the system's drivers.",
        names(overrides), overrides
      )
    },
    broken_driver_remedies(drivers, failures),
    if (nvidia_idle) nvidia_remedies(names(drivers)[is_nvidia & !nzchar(failures)]),
    card_remedies(unserved, root)
  )
}
