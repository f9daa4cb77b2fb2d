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

# A full name, or a function.
check_method <- function(method) {
  if (is.function(method)) {
    return(method)
  }
  native <- metrics()$name
  if (is_string(method) && method %in% native) {
    return(native[[match(method, native)]])
  }
  names <- c(native, names(named_metrics()))
  # stats::dist() also takes this spelling of the first. Its methods lead the table.
  tiers <- list("euclidian", native[metrics()$in_stats], native, names)
  check_abbreviation(method, names, "distance method", tiers)
}

takes_power <- function(method) {
  is.character(method) && method %in% metrics()$name[metrics()$takes_power]
}

check_power <- function(p, method) {
  if (!takes_power(method)) {
    return(2)
  }
  if (!is_number(p) || !is.finite(p) || p <= 0) {
    abort("argument", sprintf("invalid p: it must be a positive number, not %s.", show_value(p)))
  }
  as.double(p)
}

# What native code takes for a checked method: list(x, y, method, cost). The tables are transformed
# if the method asks for that. `y` may be NULL, and is otherwise the reference.
prepare_metric <- function(method, x, y = NULL) {
  tables <- c(list(x), if (!is.null(y)) list(y))
  if (is.function(method)) {
    traced <- trace_distance(method, tables)
    method <- traced$formula
    if (length(traced$statistics) > 0L && all(vapply(tables, NROW, 0) > 0)) {
      tables <- Map(with_statistics, as_matrices(tables), tables, list(traced$statistics))
    }
  } else if (!method %in% metrics()$name) {
    named <- prepare_named(method, tables)
    tables <- named$tables
    method <- named$pairs
    if (is.function(method)) {
      method <- trace_distance(method, tables, named$drops_missing, Inf, named$values)$formula
    }
  }
  cost <- metric_of(if (is.character(method)) method else "canberra")$cost
  list(x = tables[[1L]], y = tables[2L][[1L]], method = method, cost = cost)
}

# A lazy matrix computes both halves, and takes each for the mirror image of the other.
check_symmetric <- function(job) {
  count <- rows_and_columns(job$x)[[1L]]
  if (count < 2) {
    return(invisible())
  }
  rows <- job$x[unique(round(seq(1, count, length.out = 64L))), , drop = FALSE, keep = TRUE]
  d <- base::unname(measure_pairs(rows, rows, job$method, 2)[])
  if (!isTRUE(all.equal(d, t(d), tolerance = 1e-4))) {
    abort("argument", paste(
      "`method` is not symmetric: it changes when the rows are exchanged.",
      "For all ordered pairs, write distLazy(x, x, method)."
    ))
  }
}
