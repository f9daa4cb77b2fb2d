# apply() with the functions that sort or scan each line (row or column).
#
# Each takes the matrix, the margin, `keep`, and those arguments of its namesake that it can serve.
# It gives `values`, as a pointer or an R matrix with a column for each line, and the `labels` of
# their rows. It gives NULL where the results may differ in length, which leaves them to the host.

labels_along <- function(x, margin) dimnames(x)[[3L - margin]]

line_order <- function(lines, decreasing, na.last, on_device = FALSE) {
  .Call(cpp_order, list(lines), check_flag(decreasing), isFALSE(na.last), on_device)
}

# Sorted lines keep their labels only if all agree on them. The first two nearly always settle that.
sorted_labels <- function(x, margin, decreasing, na.last) {
  labels <- labels_along(x, margin)
  count <- dim(x)[[margin]]
  for (tried in if (!is.null(labels)) unique(c(min(2L, count), count))) {
    lines <- .Call(cpp_block, lines_of(x, margin), 1, length(labels), 1, tried)
    sorted <- labels[read_vector(line_order(lines, decreasing, na.last))]
    first <- sorted[seq_along(labels)]
    if (!identical(sorted, rep(first, tried))) {
      return(NULL)
    }
  }
  if (!is.null(labels)) first
}

drops_missing <- function(x, na.last) is.na(na.last) && anyNA(x)

line_scanner <- function(name) {
  force(name)
  function(x, margin, keep) {
    values <- .Call(cpp_scan_columns, lines_of(x, margin), name, keep)
    if (name == "sum" && is_whole(x) && anyNA(wrap(values))) {
      values <- with_lasting_overflow(wrap(values), x, margin)@address
    }
    list(values = values, labels = labels_along(x, margin))
  }
}

# A sum of integers that has overflowed stays NA.
with_lasting_overflow <- function(sums, x, margin) {
  after_na <- function(z, margin) {
    wrap(.Call(cpp_scan_columns, lines_of(is.na(z), margin), "max", TRUE))
  }
  lost <- after_na(sums, 2L)
  if (sum(lost) > sum(after_na(x, margin))) {
    warn("integer overflow in 'cumsum'; use 'cumsum(x + 0)'")
  }
  ifelse(lost, NA, sums)
}

line_functions <- list(
  sort = function(x, margin, keep, decreasing = FALSE, na.last = NA) {
    na.last <- check_na_last(na.last)
    if (!drops_missing(x, na.last)) {
      values <- .Call(cpp_sort, lines_of(x, margin), check_flag(decreasing), isFALSE(na.last), keep)
      list(values = values, labels = sorted_labels(x, margin, decreasing, na.last))
    }
  },
  order = function(x, margin, keep, na.last = TRUE, decreasing = FALSE) {
    na.last <- check_na_last(na.last)
    on_device <- keep && describe(x@address)$on_device
    if (!drops_missing(x, na.last)) {
      list(values = line_order(lines_of(x, margin), decreasing, na.last, on_device))
    }
  },
  rank = function(x, margin, keep, na.last = TRUE, ties.method = "average") {
    na.last <- check_na_last(na.last, "keep")
    ties <- check_ties(ties.method)
    values <- if (!drops_missing(x, na.last)) line_ranks(x, margin, na.last, ties, keep)
    if (!is.null(values)) list(values = values, labels = labels_along(x, margin))
  },
  median = function(x, margin, keep, na.rm = FALSE) {
    list(values = rbind(line_medians(x, margin, check_flag(na.rm))))
  },
  quantile = function(x, margin, keep, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE,
                      type = 7, digits = 7) {
    if (length(probs) > 0L) {
      values <- line_quantiles(x, margin, probs, na.rm, names, type, digits)
      list(values = values, labels = rownames(values))
    }
  },
  mad = function(x, margin, keep, constant = 1.4826, na.rm = FALSE, low = FALSE, high = FALSE) {
    if (length(constant) == 1L) {
      list(values = rbind(line_mads(x, margin, NULL, constant, na.rm, low, high)))
    }
  },
  cumsum = line_scanner("sum"), cumprod = line_scanner("prod"),
  cummin = line_scanner("min"), cummax = line_scanner("max")
)

line_function_name <- function(f) {
  f <- behind_relay(f)
  own <- list(order = order, rank = rank, mad = mad)
  Find(function(name) identical(f, own[[name]]), names(own)) %||%
    base_function_name(f, names(line_functions))
}

# An argument without a name is another key for order(), and the centre for mad().
serves_arguments <- function(name, arguments) {
  served <- names(formals(line_functions[[name]]))[-(1:3)]
  named <- names(arguments)[nzchar(names(arguments))]
  all(named %in% served) && !anyDuplicated(named) && length(arguments) <= length(served) &&
    (length(named) == length(arguments) || !name %in% c("order", "mad"))
}

# What apply() gives for the function `name`, or NULL if that is left to the host.
apply_to_lines <- function(x, margin, name, arguments, keep) {
  if (!serves_arguments(name, arguments) || !(startsWith(name, "cum") || can_sort(x, margin))) {
    return(NULL)
  }
  found <- do.call(line_functions[[name]], c(list(x, margin, keep), arguments))
  if (is.null(found)) {
    return(NULL)
  }
  labels <- applied_labels(found$labels, dimnames(x), margin)
  values <- found$values
  if (is.matrix(values)) {
    dimnames(values) <- labels
    single <- stats::setNames(values[1L, ], labels[[2L]])
    return(kept_if(keep, if (nrow(values) == 1L) single else values, x))
  }
  facts <- describe(values)
  if (facts$rows == 1) {
    column <- copy_of(.Call(cpp_reshaped, values, facts$cols, 1))
    return(leading_elements(column, facts$cols, keep, labels[[2L]]))
  }
  matrix_result(values, labels, keep)
}
