# The norms of LAPACK's lange, and the spectral norm.

#' Matrix norms
#'
#' As [base::norm()], on the device. Values are scaled before they are squared, so only a result
#' that is out of range overflows. The norm `"2"` takes a [singular value][clstats-spectral].
#'
#' @param x A matrix of this package.
#' @param type,... As in base R.
#' @return An R number.
#' @name clstats-norm
#' @aliases norm norm,clMatrix,missing-method
#' @include class-definitions.R
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(scale(USArrests))
#' norm(x)
#' \donttest{
#' norm(x, "2")
#' }
NULL

norm_of <- function(x, type) {
  letter <- if (is_string(type) && validEnc(type)) toupper(substr(type, 1L, 1L))
  check_choice(letter %||% type, c("O", "1", "I", "F", "E", "M", "2"), "type")
  if (length(x) == 0L) {
    return(0)
  }
  if (letter %in% c("O", "1", "I")) {
    return(max(reduce_margin(abs(x), "sum", if (letter == "I") 1L else 2L)))
  }
  largest <- max_abs(x)
  if (letter == "M" || !is.finite(largest)) {
    return(largest)
  }
  scale <- power_of_two_near(largest, type_of(x))
  if (letter == "2") svd(x, 0L, 0L)$d[[1L]] else scale * sqrt(sum((x / scale)^2))
}

#' @rdname clstats-norm
#' @export
setMethod("norm", c("clMatrix", "ANY"), function(x, type, ...) norm_of(x, type))

setMethod("norm", c("clMatrix", "missing"), function(x, type, ...) norm_of(x, "O"))
