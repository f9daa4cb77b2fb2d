# The catalogues that tools/sanitize runs.
source("tools/catalogue.R")
symbols <- system2("nm", c("-D", shQuote(getLoadedDLLs()$clstats[["path"]])), stdout = TRUE)
stopifnot(any(grepl("__asan_report", symbols)), any(grepl("__ubsan_handle", symbols)))
families <- names(matrix_families)
finish_catalogue(c(
  run_catalogue(families, real_types, c(catalogue, large_operations)),
  run_catalogue(families, "double", catalogue, catalogue_data(257L, 33L, 131L)),
  run_catalogue(families, "double", slow_operations)
))
