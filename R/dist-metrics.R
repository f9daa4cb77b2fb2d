# The table of metrics (src/pairwise/metrics.cpp), and the checks of the arguments that choose one.

metrics <- function() {
  if (is.null(state$metrics)) {
    columns <- .Call(cpp_metrics)
    state$metrics <- list(
      name = columns[[1L]], in_stats = columns[[2L]] == 1L, takes_power = columns[[3L]] == 1L,
      cost = columns[[4L]]
    )
  }
  state$metrics
}

# For a metric of cost 1. Rough, and for a middling card: it only decides whether workers are worth
# their cost.
terms_per_second <- c(gpu = 4e12, cpu = 2e10)

# The row of a full name.
metric_of <- function(method) lapply(metrics(), `[[`, match(method, metrics()$name))

check_method <- function(method) {
  names <- metrics()$name
  # stats::dist() also takes this spelling of the first. Its methods lead the table.
  tiers <- list("euclidian", names[metrics()$in_stats], names)
  check_abbreviation(method, names, "distance method", tiers)
}

check_power <- function(p, method) {
  if (!metric_of(method)$takes_power) {
    return(2)
  }
  if (!is_number(p) || !is.finite(p) || p <= 0) {
    abort("argument", sprintf("invalid p: it must be a positive number, not %s.", show_value(p)))
  }
  as.double(p)
}
