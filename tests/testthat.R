library(testthat)
library(clstats)

# A CPU driver takes about a second to build each kernel, and all tests need hundreds. So where
# there is a device, CRAN's time allows only some of the files. NOT_CRAN=true runs them all.
quick <- c(
  "conditions", "contexts", "devices", "dist-angles", "doctor", "drivers", "options", "print",
  "skips", "streams", "system"
)
all_files <- identical(Sys.getenv("NOT_CRAN"), "true") || nrow(listContexts()) == 0L

test_check("clstats", filter = if (!all_files) sprintf("^(%s)$", paste(quick, collapse = "|")))
