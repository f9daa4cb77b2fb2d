# One run of tools/oclgrind: Rscript tools/oclgrind.R KIND TYPE ROWS COLUMNS ORDER
source("tools/tour.R")
arguments <- commandArgs(trailingOnly = TRUE)
stopifnot(currentDevice()$device == "Oclgrind Simulator", deviceType() == arguments[[1L]])
# Oclgrind miscalculates vectors of truth values, which the vector form needs.
options(clstats.cache_dir = "", clstats.form = "portable")
data <- do.call(tour_data, as.list(as.integer(arguments[3:5])))
take <- function(stops) take_tour("vclMatrix", arguments[[2L]], stops, data)

# Oclgrind cannot run what LLVM makes of `restrict`, or of an inlined function that gives a struct.
Sys.setenv(OCLGRIND_BUILD_OPTIONS = "-Drestrict=")
no_inlining <- "-fno-inline -Dalways_inline=noinline"
with_structs <- names(tour) %in% c("correlation", "fisher")
found <- c(
  take(tour[!with_structs]),
  withr::with_envvar(c(OCLGRIND_BUILD_OPTIONS = no_inlining), take(tour[with_structs]))
)

# A product that is given the largest tiles would take too long, so a small one gets them too.
tuning <- readLines(system.file("kernels", "tuning.csv", package = "clstats"))
table <- tempfile()
writeLines(sub(",product,", ",small,", tuning, fixed = TRUE), table)
options(clstats.tuning = table)
finish_tour(c(found, take(tour["product"])))
