# As expect_like_base(), for values that are only moved or chosen, and so must be identical.
expect_exactly_base <- function(calls, values, type = "double", families = "vcl", views = FALSE,
                                envir = parent.frame()) {
  values <- lapply(values, function(x) if (is.double(x)) stored_as(x, type) else x)
  for (family in families) {
    objects <- lapply(values, function(x) as_device(x, if (is.double(x)) type, family, views))
    for (call in calls) {
      info <- paste(deparse1(call), family, type, toString(lengths(values)))
      expect_same(as_host(eval(call, objects, envir)), eval(call, values, envir), info)
    }
  }
}

# Values with ties, both zeros, infinities and both kinds of missing value.
awkward_values <- function(count, type = "double", seed = 1L) {
  x <- c(random_matrix(count, 1L, type, seed))
  extremes <- c(-1L, 1L) * .Machine$integer.max
  sprinkle(x, switch(type,
    logical = NA,
    integer = c(NA, extremes),
    c(NA, NaN, Inf, -Inf, 0, -0, 1, 1e-40, -1e-40)
  ))
}

# CPUs and NVIDIA's cards have their own forms of the sort and the scan, so the portable one is
# forced too.
for_each_sort_form <- function(code, forced = TRUE, envir = parent.frame()) {
  code <- substitute(code)
  for (form in c(list(NULL), if (forced) "portable")) {
    withr::with_options(list(clstats.form = form), eval(code, envir))
  }
}
