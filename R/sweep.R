#' Centre, scale and sweep
#'
#' As [base::scale()] and [base::sweep()], on the device. The argument is left as it is.
#'
#' @param x A matrix of this package. For `scale()`, a vector counts as one column.
#' @param center,scale `TRUE`, `FALSE`, or a value for each column.
#' @param MARGIN 1 for rows or 2 for columns.
#' @param STATS A value for each row or column, as R values or a vector of this package.
#' @param FUN A function of two matrices, which gets matrices of this package.
#' @param check.margin Whether to warn if `STATS` does not fit the margin.
#' @param ... Passed to `FUN`.
#' @return A matrix of this package. That of `scale()` has the attributes `"scaled:center"` and
#'   `"scaled:scale"`, as R vectors.
#' @name clstats-sweep
#' @include AllClasses.R
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(USArrests)
#' scale(x)
#' sweep(x, 1, rowSums(x), "/")
NULL

# Calls FUN on matrices from repeated(), or on copies of them if it might keep or change one.
call_on_repeats <- function(FUN, x, y, ..., copies_x = TRUE) {
  FUN <- as_error_of("argument", match.fun(FUN))
  if (!is.primitive(FUN) || is.null(known_name(FUN, getGroupMembers("Ops", recursive = TRUE)))) {
    if (copies_x) x <- deepcopy(x)
    y <- deepcopy(y)
  }
  FUN(x, y, ...)
}

#' @rdname clstats-sweep
#' @export
setMethod("sweep", "clMatrix", function(x, MARGIN, STATS, FUN = "-", check.margin = TRUE, ...) {
  if (is_string(MARGIN)) MARGIN <- match(MARGIN, names(dimnames(x)))
  check_whole(MARGIN, 1, 2)
  STATS <- beside(STATS, x)
  shape <- dim(x)
  if (length(STATS) == shape[[MARGIN]]) {
    return(call_on_repeats(FUN, x, repeated(STATS, MARGIN, shape), ..., copies_x = FALSE))
  }
  if (check_flag(check.margin) && length(STATS) > 0L && shape[[MARGIN]] %% length(STATS) != 0L) {
    caution("STATS does not recycle exactly across MARGIN")
  }
  along <- if (MARGIN == 1L) shape else rev(shape)
  stats <- wrap(construct(STATS, along, inherits(x, "vclMatrix"), NULL, NULL))
  match.fun(FUN)(x, if (MARGIN == 1L) stats else t(stats), ...)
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
  beside(given, x, name)
}

# A vector as a matrix of one column that shares its memory.
as_column <- function(x) {
  if (is_vector(x)) wrap(flattened(x), dimnames = note(x, "dimnames")) else x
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
  if (!is.null(centres)) attr(out, "scaled:center") <- if (is.numeric(center)) as_r_value(center) else centres[]
  if (!is.null(scales)) attr(out, "scaled:scale") <- if (is.numeric(scale)) as_r_value(scale) else scales[]
  out
}
