#' Diagonals
#'
#' `diag()` and `diag<-` work as in base R, where the values live: on the device, or for a
#' `gpuMatrix` in host memory.
#'
#' @param x A matrix of this package, or for `diag()` a vector.
#' @param nrow,ncol,names As for [base::diag()].
#' @param value One value, or one for each element of the diagonal.
#' @return `diag()` gives a vector of this package for a matrix, and a matrix for a vector. `diag<-`
#'   [assigns][clstats-assignment] to `x` and returns it.
#' @name clstats-diagonals
#' @include class-definitions.R
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(1:4, 2, 2)
#' diag(x)
#' diag(x) <- 0L
#' x
NULL

diagonal_positions <- function(shape) 1 + (seq_len(min(shape)) - 1) * (shape[[1L]] + 1)

#' @rdname clstats-diagonals
#' @export
setMethod("diag", "clArray", function(x = 1, nrow, ncol, names = TRUE) {
  names <- check_flag(names)
  if (is_vector(x)) {
    if (length(x) == 1L && nargs() == 1L) {
      return(in_family_of(with_error_class("argument", base::diag(x[[1L]])), x))
    }
    rows <- if (missing(nrow)) length(x) else check_whole(nrow)
    shape <- c(rows, if (missing(ncol)) rows else check_whole(ncol))
    out <- wrap(.Call(cpp_construct, FALSE, shape[[1L]], shape[[2L]], describe(x@address)))
    positions <- diagonal_positions(shape)
    if (length(x) == 0L && length(positions) > 0L) abort("shape", "'x' must have positive length")
    .Call(cpp_assign, flattened(out), positions, NULL, x@address, type_of(x))
    return(out)
  }
  if (!missing(nrow) || !missing(ncol)) {
    abort("argument", "'nrow' or 'ncol' cannot be specified when 'x' is a matrix")
  }
  positions <- diagonal_positions(dim(x))
  labels <- lapply(dimnames(x), `[`, seq_along(positions))
  named <- names && length(labels) > 0L && identical(labels[[1L]], labels[[2L]])
  named_vector(.Call(cpp_elements, x@address, positions, TRUE), if (named) labels[[1L]])
})

#' @rdname clstats-diagonals
#' @export
setMethod("diag<-", "clMatrix", function(x, value) {
  positions <- diagonal_positions(dim(x))
  if (!length(value) %in% c(1L, length(positions))) {
    abort("shape", sprintf(
      "replacement diagonal has wrong length: %s values for %s elements.",
      show_count(length(value)), show_count(length(positions))
    ))
  }
  if (length(positions) == 0L) {
    return(x)
  }
  value <- check_values(value, "value")
  x <- write_target(x)
  write_elements(x, flattened(x), positions, NULL, value, strict = FALSE)
})
