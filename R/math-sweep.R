#' Centre, scale and sweep
#'
#' As [base::scale()] and [base::sweep()], on the device. The argument is left as it is.
#'
#' @param x A matrix of this package. For `scale()`, a vector counts as one column.
#' @param center,scale `TRUE`, `FALSE`, or a value for each column.
#' @param MARGIN 1 for rows or 2 for columns.
#' @param STATS A value for each row or column, as R values or a vector of this package.
#' @param FUN An operator, `pmax` or `pmin`. Any other function runs **on the host**, as does a
#'   `STATS` of another length than 1 or that of the margin.
#' @param check.margin Whether to warn if `STATS` does not fit the margin.
#' @param ... Passed to `FUN`.
#' @return A matrix of this package. That of `scale()` has the attributes `"scaled:center"` and
#'   `"scaled:scale"`, as R vectors.
#' @name clstats-sweep
#' @include class-definitions.R
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(USArrests)
#' scale(x)
#' sweep(x, 1, rowSums(x), "/")
NULL

# Found once, because the search takes far longer than a small operation.
operator_names <- getGroupMembers("Ops", recursive = TRUE)

# Whether FUN is known to run on the device, and to leave its two operands alone.
is_operator <- function(FUN) {
  FUN <- behind_relay(FUN)
  identical(FUN, pmax) || identical(FUN, pmin) || !is.null(base_function_name(FUN, operator_names))
}

#' @rdname clstats-sweep
#' @export
setMethod("sweep", "clMatrix", function(x, MARGIN, STATS, FUN = "-", check.margin = TRUE, ...) {
  FUN <- with_error_class("argument", match.fun(FUN))
  if (is.character(MARGIN)) MARGIN <- match(MARGIN, names(dimnames(x)))
  for (margin in MARGIN) check_whole(margin, 1, 2, name = "MARGIN")
  if (is_operator(FUN) && length(MARGIN) == 1L && length(x) > 0L) {
    if (length(STATS) == 1L) {
      one <- if (is_array(STATS)) wrap(flattened(STATS), vector = TRUE) else STATS[[1L]]
      return(FUN(x, one, ...))
    }
    if (length(STATS) == dim(x)[[MARGIN]]) {
      return(FUN(x, broadcast(as_operand_like(STATS, x), MARGIN, dim(x)), ...))
    }
  }
  in_family_of(base::sweep(x[], MARGIN, as_r_value(STATS), FUN, check.margin, ...), x, STATS)
})

# TRUE, NULL for FALSE, or a vector with a value for each column.
column_values <- function(given, x, name = deparse(substitute(given))) {
  if (length(given) == 1L && is.logical(as_r_value(given))) {
    return(if (check_flag(as_r_value(given), name)) TRUE)
  }
  if (length(given) != ncol(x)) {
    abort("shape", sprintf(
      "length of '%s' (%s) must equal the number of columns of 'x' (%s)",
      name, show_count(length(given)), show_count(ncol(x))
    ))
  }
  values <- as_operand_like(given, x, name)
  if (is_vector(values)) values else wrap(flattened(values), vector = TRUE)
}

# Each gives the scaled `values`, and the `centres` and `scales` as R values.

scale_by_spread <- function(x, centres) {
  found <- sums_of_squares(x, 2L, centres)
  counts <- eagerly(colSums, !is.na(found$deviations))[]
  spreads <- sqrt(found$sums / base::pmax(counts - 1, 1))
  list(
    values = sweep(found$deviations, 2L, spreads, "/"), centres = found$centres,
    scales = spreads * found$units
  )
}

scale_by_given <- function(x, centres, scales) {
  if (isTRUE(centres)) centres <- colMeans(x, na.rm = TRUE)
  used <- list(centres = as_r_value(centres), scales = as_r_value(scales))
  if (is.null(centres)) {
    return(c(used, values = if (is.null(scales)) deepcopy(x) else sweep(x, 2L, scales, "/")))
  }
  if (is.null(scales)) {
    return(c(used, values = sweep(x, 2L, centres)))
  }
  # The difference from a huge centre may overflow where the quotient would not.
  huge <- abs(as.vector(used$centres)) > 2^(0.8 * exponent_limit(type_of(x)))
  units <- 1 + huge %in% TRUE
  deviations <- eagerly(sweep, in_units(x, units), 2L, in_units(centres, units))
  c(used, values = sweep(deviations, 2L, in_units(scales, units), "/"))
}

#' @rdname clstats-sweep
#' @export
scale.clArray <- function(x, center = TRUE, scale = TRUE) {
  x <- as_column(x)
  centres <- column_values(center, x)
  scales <- column_values(scale, x)
  out <- if (isTRUE(scales)) scale_by_spread(x, centres) else scale_by_given(x, centres, scales)
  shown <- function(given, used) if (is.numeric(given)) as_r_value(given) else used
  structure(
    out$values,
    "scaled:center" = shown(center, out$centres), "scaled:scale" = shown(scale, out$scales)
  )
}
