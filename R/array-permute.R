#' Reorder rows, columns or elements in place
#'
#' The values move where they live: on the device, or for a `gpuMatrix` in host memory. Their names
#' move with them.
#'
#' @param x A matrix or vector of this package.
#' @param MARGIN 1 for rows or elements, and 2 for columns.
#' @param order A permutation: `x` becomes `x[order, ]` or `x[, order]`.
#' @return `x`, invisibly.
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(1:4, 2, 2)
#' permute(x, order = 2:1)
#' x
#' @export
permute <- function(x, MARGIN = 1, order) {
  check_whole(MARGIN, 1, if (is_vector(check_array(x))) 1 else 2)
  order <- as_r_value(order)
  extent <- extents(x)[[MARGIN]]
  if (!is.numeric(order) || length(order) != extent || !setequal(order, seq_len(extent))) {
    refuse_argument("order", paste("a permutation of 1 to", show_count(extent)), order, "index")
  }
  rows <- if (MARGIN == 1) order
  cols <- if (MARGIN == 2) order
  .Call(cpp_assign, x@address, NULL, NULL, .Call(cpp_extract, x@address, rows, cols), type_of(x))
  invisible(set_metadata(x, "dimnames", select_dimnames(metadata(x, "dimnames"), rows, cols)))
}
