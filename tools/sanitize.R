# The tours of tools/sanitize.
source("tools/tour.R")
symbols <- system2("nm", c("-D", shQuote(getLoadedDLLs()$clstats[["path"]])), stdout = TRUE)
stopifnot(any(grepl("__asan_report", symbols)), any(grepl("__ubsan_handle", symbols)))
families <- names(matrix_families)
finish_tour(c(
  take_tour(families, real_types, c(tour, long_tour)),
  take_tour(families, "double", tour, tour_data(257L, 33L, 131L)),
  take_tour(families, "double", slow_tour)
))
