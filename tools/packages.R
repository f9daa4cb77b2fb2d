# Finds the R packages that are missing or older than DESCRIPTION allows.
#
#   Rscript tools/packages.R debian NAME ...   prints their Debian names
#   Rscript tools/packages.R cran NAME ...     installs them from CRAN
#
# A NAME is a package, a field of DESCRIPTION, or "-" and a package to leave out.
arguments <- commandArgs(trailingOnly = TRUE)
fields <- read.dcf("DESCRIPTION")[1L, ]
wanted <- grep("^-", arguments[-1L], value = TRUE, invert = TRUE)
entries <- c(fields[names(fields) %in% wanted], setdiff(wanted, names(fields)))
entries <- trimws(unlist(strsplit(entries, ",")))
entries <- entries[!paste0("-", entries) %in% arguments]
packages <- sub("[[:space:](].*", "", entries)
least <- ifelse(grepl(">=", entries), gsub(".*>=|[[:space:])]", "", entries), "0.0")

is_present <- function(package, least) {
  nzchar(system.file(package = package)) && packageVersion(package) >= least
}
absent <- function() unique(packages[!mapply(is_present, packages, least)])

if (arguments[[1L]] == "debian") {
  cat(sprintf("r-cran-%s", tolower(absent())))
} else if (length(absent()) > 0L) {
  if ("@CRAN@" %in% getOption("repos")) chooseCRANmirror(ind = 1L, local.only = TRUE)
  install.packages(absent())
  if (length(absent()) > 0L) stop("Could not install ", toString(absent()), ".", call. = FALSE)
}
