# Runs lintr, as set in .lintr, on all R code.
folders <- c("R", "bench", "inst", "tests", "tools", "vignettes")
files <- list.files(folders, "[.](R|Rmd)$", recursive = TRUE, full.names = TRUE)
findings <- function(file) {
  lints <- as.data.frame(lintr::lint(file))
  # Names such as as.gpuMatrix join two styles, which .lintr cannot allow.
  joined <- lints$linter == "object_name_linter" & grepl("^[a-z]+[.][a-z][A-Za-z]* <-", lints$line)
  lints <- lints[!joined, ]
  sprintf("%s:%d: %s [%s]", file, lints$line_number, lints$message, lints$linter)
}
found <- unlist(parallel::mclapply(files, findings, mc.cores = 2L))
writeLines(found)
quit(status = as.integer(length(found) > 0L))
