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

# Whether FUN is known to run on the device, and to leave its two operands alone.
is_operator <- function(FUN) {
  identical(FUN, pmax) || identical(FUN, pmin) ||
    !is.null(base_function_name(FUN, getGroupMembers("Ops", recursive = TRUE)))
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

# A vector with a value for each column, or NULL for FALSE. `computed` serves for TRUE.
column_values <- function(given, x, computed, name = deparse(substitute(given))) {
  if (is.logical(given) && length(given) == 1L) {
    return(if (check_flag(given, name)) computed)
  }
  if (length(given) != ncol(x)) {
    abort("shape", sprintf(
      "length of '%s' (%s) must equal the number of columns of 'x' (%s)",
      name, show_count(length(given)), show_count(ncol(x))
    ))
  }
  as_operand_like(given, x, name)
}

#' @rdname clstats-sweep
#' @export
scale.clArray <- function(x, center = TRUE, scale = TRUE) {
  out <- x <- as_column(x)
  centres <- column_values(center, x, colMeans(x, na.rm = TRUE))
  if (!is.null(centres)) out <- sweep(out, 2L, centres)
  scales <- column_values(scale, x, {
    squares <- out^2
    counts <- colSums(!is.na(squares))
    sqrt(colSums(squares, na.rm = TRUE) / pmax(counts[] - 1, 1))
  })
  if (!is.null(scales)) out <- sweep(out, 2L, scales, "/")
  if (is.null(centres) && is.null(scales)) out <- deepcopy(out)
  shown <- function(given, used) if (is.numeric(given)) as_r_value(given) else as_r_value(used)
  structure(out, "scaled:center" = shown(center, centres), "scaled:scale" = shown(scale, scales))
}
