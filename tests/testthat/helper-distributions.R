# Numbers whose logarithms are uniform between those of `from` and `to`.
spread_between <- function(n, from, to) exp(stats::runif(n, log(from), log(to)))

# Each variant costs a program. So the quick tests take a different one for each `turn`.
some_variants <- function(name, turn) {
  all <- if (startsWith(name, "d")) {
    list(list(log = FALSE), list(log = TRUE))
  } else {
    .mapply(list, expand.grid(lower.tail = c(TRUE, FALSE), log.p = c(FALSE, TRUE)), NULL)
  }
  if (every_variant()) all else all[turn %% length(all) + 1L]
}

# `name` on the device against R's own, for the rows of `cases`. Errors are relative, but absolute
# for values below `least`.
expect_like_r <- function(name, cases, flags = list(), type = "double",
                          least = if (type == "double") 1e-300 else 1e-30) {
  cases <- lapply(cases, stored_as, type)
  original <- get(name, asNamespace("stats"))
  wanted <- suppressWarnings(do.call(original, c(cases, flags)))
  got <- suppressWarnings(do.call(name, c(lapply(cases, vclVector, type = type), flags)))[]
  if (isTRUE(flags[["log"]])) least <- 1
  tolerance <- if (type == "double") 1e-12 else 3e-5
  if (type == "float") wanted <- base::ifelse(abs(wanted) > 3e38, wanted * Inf, wanted)
  allowed <- tolerance * pmax(abs(wanted), least)
  near <- got == wanted | is.finite(wanted) & abs(got - wanted) <= allowed
  wrong <- which(!(near %in% TRUE | is.na(got) & is.na(wanted) & is.nan(got) == is.nan(wanted)))
  testthat::expect(length(wrong) == 0L, sprintf(
    "%s(%s) with %s is %.17g, not %.17g. %d of %d %ss are wrong.", name,
    toString(sprintf("%.17g", vapply(cases, `[`, 0, wrong[1L]))), deparse1(flags), got[wrong[1L]],
    wanted[wrong[1L]], length(wrong), length(got), type
  ))
}

# Every combination of values at the edges, for arguments of these names.
edge_cases <- function(names) {
  values <- c(NA, -Inf, -2, 0, 0.25, 0.5, 1, 2, 3, 7.5, 33, Inf)
  expand.grid(stats::setNames(rep(list(values), length(names)), names))
}
