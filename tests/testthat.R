library(testthat)
library(clstats)

# A CPU driver takes about a second to build each kernel, and all tests need hundreds. So where
# there is a device, CRAN's time allows only some of the files. NOT_CRAN=true runs them all.
quick <- c(
  "array-print", "device-contexts", "device-doctor", "device-drivers", "device-info",
  "device-skips", "device-system", "dist-angles", "random-streams", "utils-conditions",
  "utils-options"
)
stopifnot(file.exists(sprintf("testthat/test-%s.R", quick)))
all_files <- identical(Sys.getenv("NOT_CRAN"), "true") || nrow(listContexts()) == 0L

test_check("clstats", filter = if (!all_files) sprintf("^(%s)$", paste(quick, collapse = "|")))
