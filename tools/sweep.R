# Calls the functions of base and stats with objects of the installed package, and with R's values:
#
#   Rscript tools/sweep.R [PATTERN]
#
# Each call must agree or stop. One that differs is printed, unless tools/sweep/known.R lists it.
# PATTERN chooses among the functions' names; all of them take about a quarter of an hour.
pattern <- c(commandArgs(trailingOnly = TRUE), "")[[1L]]
library(clstats, warn.conflicts = FALSE)
options(cli.progress_show_after = Inf, clstats.assign = "copy")
grDevices::pdf(NULL)
invisible(mem.maxVSize(1500))

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
parts <- new.env()
for (file in Sys.glob(file.path(dirname(script), "sweep", "*.R"))) sys.source(file, parts)

functions <- parts$swept_functions()
functions <- functions[grepl(pattern, names(functions))]
if (length(functions) == 0L) stop("No function's name matches the pattern.", call. = FALSE)

verdicts <- unlist(lapply(names(functions), function(name) {
  rows <- parts$sweep_function(functions[[name]])
  if (is.null(rows)) {
    return(NULL)
  }
  differs <- rows[, "verdict"] == "differs"
  known <- parts$is_known(name, rows[, "call"])
  for (k in utils::head(which(differs & !known), 3L)) cat(rows[k, -1L], "\n", sep = "  ")
  replace(rows[, "verdict"], differs & known, "known")
}))
counts <- table(factor(verdicts, c("agrees", "stops", "known", "differs")))
cat(sprintf(
  "%d calls of %d functions: %d agree, %d stop, %d differ as documented, and %d differ otherwise\n",
  sum(counts), length(functions), counts[[1L]], counts[[2L]], counts[[3L]], counts[[4L]]
))
quit(status = as.integer(counts[["differs"]] > 0L))
