# One run of tools/oclgrind: Rscript tools/oclgrind.R KIND TYPE ROWS COLUMNS ORDER
source("tools/catalogue.R")
arguments <- commandArgs(trailingOnly = TRUE)
stopifnot(currentDevice()$device == "Oclgrind Simulator", deviceType() == arguments[[1L]])
form <- if (deviceType() == "cpu") "vector" else "portable"
options(clstats.cache_dir = "", clstats.form = form)
data <- do.call(catalogue_data, as.list(as.integer(arguments[3:5])))

chosen <- scan(text = Sys.getenv("OPERATIONS"), what = "", quiet = TRUE)
unknown <- setdiff(chosen, names(catalogue))
if (length(unknown) > 0L) stop("The catalogue has no ", toString(unknown), call. = FALSE)
if (length(chosen) > 0L) catalogue <- catalogue[chosen]

take <- function(name) {
  seconds <- system.time(
    found <- run_catalogue("vclMatrix", arguments[[2L]], catalogue[name], data),
    gcFirst = FALSE
  )
  message(sprintf("Ran %s in %.1f s. %s", name, seconds[["user.self"]], toString(found)))
  found
}

# Oclgrind cannot run what LLVM makes of `restrict`, or of an inlined function that gives a struct.
# It also gives 1 and -2 for `!` of a vector of truth values, once that is optimised.
Sys.setenv(OCLGRIND_BUILD_OPTIONS = "-Drestrict=")
no_inlining <- "-fno-inline -Dalways_inline=noinline"
special <- c(
  correlation = no_inlining, fisher = no_inlining,
  canberra = if (form == "vector") paste(no_inlining, "-cl-opt-disable")
)
found <- unlist(lapply(setdiff(names(catalogue), names(special)), take))
for (name in intersect(names(special), names(catalogue))) {
  flags <- c(OCLGRIND_BUILD_OPTIONS = special[[name]])
  found <- c(found, withr::with_envvar(flags, take(name)))
}

# A product that is given the largest tiles would take too long, so a small one gets them too.
tuning <- readLines(system.file("kernels", "tuning.csv", package = "clstats"))
table <- tempfile()
writeLines(sub(",product,", ",small,", tuning, fixed = TRUE), table)
options(clstats.tuning = table)
finish_catalogue(c(found, if ("product" %in% names(catalogue)) take("product")))
