#' Print a matrix or vector
#'
#' Shows the size, type and device, and the first rows and columns. Only those are read from the
#' device.
#'
#' @param x,object A matrix or vector of this package.
#' @param ... Passed to [print()], for example `digits`.
#' @param n,width How many rows and columns to show: 5 of each by default, or 10 elements of a
#'   vector.
#' @return `print()` returns `x`, invisibly.
#' @name clstats-printing
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(mtcars)
#' x
#' print(x, n = 2, width = Inf)
#' str(x)
NULL

header_line <- function(x) {
  facts <- describe(real_part(x)@address)
  shape <- if (is_vector(x)) facts$rows else c(facts$rows, facts$cols)
  sprintf(
    "<%s> %s %s, %s %s",
    class(if (is_complex(x)) x else retyped_successor(x)),
    paste(show_count(shape), collapse = " x "), typeof(x),
    if (facts$lazy) "never stored, for" else if (facts$on_device) "on" else "in host memory, for",
    all_devices()[[facts$context]]$name
  )
}

#' @rdname clstats-printing
#' @export
print.clArray <- function(x, ..., n = NULL, width = NULL) {
  wanted <- c(
    check_whole(n %||% if (is_vector(x)) 10 else 5, most = Inf, name = "n"),
    check_whole(width %||% 5, most = Inf, name = "width")
  )
  shape <- extents(real_part(x))
  shown <- base::pmin(wanted, shape)
  rows <- seq_len(shown[[1L]])
  corner <- if (is_vector(x)) x[rows] else x[rows, seq_len(shown[[2L]]), drop = FALSE]
  cat(header_line(x), "\n", sep = "")
  print(corner, ...)
  hidden <- shape - shown
  if (any(hidden > 0)) {
    units <- c(if (is_vector(x)) "element" else "row", "column")
    parts <- paste0(show_count(hidden), " more ", units, c("s", "")[1 + (hidden == 1)])[hidden > 0]
    cat("... and ", paste(parts, collapse = " and "), "\n", sep = "")
  }
  invisible(x)
}

#' @rdname clstats-printing
#' @include class-definitions.R
#' @export
setMethod("show", "clArray", function(object) print.clArray(object))

#' @rdname clstats-printing
#' @importFrom utils str
#' @export
str.clArray <- function(object, ...) {
  labels <- c(logical = "logi", integer = "int", float = "flt", double = "num")
  label <- if (is_complex(object)) "cplx" else labels[[type_of(object)]]
  shape <- dim(object) %||% length(object)
  ranges <- paste0(c("", "1:")[1L + (shape > 0)], format(shape, scientific = FALSE, trim = TRUE))
  first <- vapply(object[seq_len(min(5L, length(object)))], format, "", digits = 3L)
  more <- if (length(object) > 5L) "..."
  cat("", label, sprintf("[%s]", paste(ranges, collapse = ", ")), first, more)
  cat("\n")
}
