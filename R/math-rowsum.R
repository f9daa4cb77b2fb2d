#' Sums of rows by group
#'
#' As [base::rowsum()]. The groups are numbered on the host, where their names are kept, and the
#' sums are taken on the device, with compensated summation.
#'
#' @param x A numeric matrix or vector of this package. A vector counts as one column.
#' @param group A value for each row: an R vector or factor, or a vector of this package.
#' @param reorder Whether the groups are sorted, or else in the order of their first rows.
#' @param na.rm Whether to ignore missing values.
#' @param ... Not used.
#' @return A matrix of the family and type of `x`, with a row for each group. A sum of integers is
#'   `NA` where it overflows.
#' @name clstats-rowsum
#' @examplesIf nrow(listContexts()) > 0
#' rowsum(vclMatrix(iris[1:4]), iris$Species)
#' @export
rowsum.clArray <- function(x, group, reorder = TRUE, na.rm = FALSE, ...) {
  if (type_of(x) == "logical") abort("type", "'x' must be numeric")
  group <- as_r_value(group)
  rows <- extents(x)[[1L]]
  if (length(group) != rows) {
    abort("shape", sprintf(
      "incorrect length for 'group': %s values for %s rows.",
      show_count(length(group)), show_count(rows)
    ))
  }
  if (anyNA(group)) warn("missing values for 'group'")
  if (!is.null(dim(group))) dim(group) <- NULL
  groups <- with_error_class("argument", unique(group))
  if (check_flag(reorder)) groups <- with_error_class("argument", sort(groups, na.last = TRUE))
  sums <- .Call(cpp_group_sums, x@address, match(group, groups), length(groups), check_flag(na.rm))
  wrap(sums, dimnames = list(if (rows > 0) as.character(groups), colnames(x)))
}
