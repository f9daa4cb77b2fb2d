#' Read and write elements
#'
#' Subscripts work as in base R: positive, negative, zero, logical and character ones, matrices of
#' two columns, and `drop`. A mask such as `is.na(x)` is used where it lives.
#' Reading gives ordinary R objects, with their names, and moves only the
#' elements asked for. `x[]`, `as.matrix()`, `as.vector()` and `as.data.frame()` read everything.
#' Floats come back as doubles.
#'
#' With `keep = TRUE` the result is a new matrix or vector of the family and type of `x`. If `x` and
#' a subscript are both on the device, that subscript is used there, so
#' `x[i, , keep = TRUE]` resamples rows without any transfer. Names are kept in host memory, so a
#' subscript still goes there along a dimension that has them; [unname()] avoids that.
#'
#' Assignment writes [in place or to a copy][clstats-assignment], as `options(clstats.assign)` says.
#' A wider value widens the object's type, as in base R, except that a float object stays float when
#' it is given R's doubles. Assigning past the end of a vector makes a new, longer vector. Functions
#' of base R that assign to their argument, such as [replace()] and [ave()], work on a copy.
#'
#' @param x A matrix or vector of this package.
#' @param i,j,... Subscripts.
#' @param drop Whether a single row or column becomes a vector.
#' @param keep Whether the result stays in the family of `x`.
#' @param value R values, or a matrix or vector of this package. It is recycled, column by column.
#' @return An R vector or matrix, or with `keep` one of this package; for assignment, `x`.
#' @name clstats-indexing
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(USArrests)
#' x["Ohio", ]
#' x[1:3, -2]
#' x[1:3, -2, keep = TRUE]
#' x[, "Rape"] <- NA
#' head(x, 2)
NULL

read_vector <- function(address, names = NULL) .Call(cpp_values, address, list(names = names))

read_matrix <- function(address, dimnames = NULL) {
  shape <- as.integer(.Call(cpp_describe, address)[1:2])
  .Call(cpp_values, address, list(dim = shape, dimnames = dimnames))
}

#' @rdname clstats-indexing
#' @export
`[.clArray` <- function(x, i, j, ..., drop = TRUE, keep = FALSE) {
  count <- nargs() - 1L - sum(!missing(drop), !missing(keep))
  two <- has_two_subscripts(x, count, !missing(i) || !missing(j))
  if (!missing(keep) && check_flag(keep)) {
    if (two) {
      subscripts <- list(if (!missing(i)) list(i), if (!missing(j)) list(j))
      return(kept_submatrix(x, subscripts, check_flag(drop)))
    }
    return(if (missing(i)) deepcopy(x) else kept_elements(x, i))
  }
  check_reader(x)
  if (two) {
    rows <- if (!missing(i)) matrix_positions(x, i, 1L)
    cols <- if (!missing(j)) matrix_positions(x, j, 2L)
    chosen <- .Call(cpp_extract, x@address, rows, cols)
    out <- read_matrix(chosen, select_dimnames(dimnames(x), rows, cols))
    return(if (check_flag(drop)) base::drop(out) else out)
  }
  if (missing(i)) {
    return(if (is_vector(x)) read_vector(x@address, names(x)) else as.matrix(x))
  }
  positions <- vector_positions(x, i)
  read_vector(.Call(cpp_elements, x@address, positions, FALSE), names(x)[positions])
}

#' @export
`[[.clArray` <- function(x, i, j, ...) {
  i <- single_subscript(i)
  # Dispatching again could leave x counted as shared.
  if (has_two_subscripts(x, nargs() - 1L, TRUE)) {
    return(`[.clArray`(x, i, single_subscript(j))[[1L]])
  }
  if (anyNA(vector_positions(x, i))) out_of_bounds(i, length(x), "elements")
  `[.clArray`(x, i)[[1L]]
}

#' @export
as.matrix.clArray <- function(x, ...) {
  if (extents(x)[[1L]] > .Machine$integer.max) {
    abort("shape", "The vector is too long for a column.")
  }
  check_reader(x)
  read_matrix(x@address, metadata(x, "dimnames"))
}

#' @export
as.array.clArray <- function(x, ...) as.array(x[])

#' @export
as.vector.clArray <- function(x, mode = "any") {
  check_reader(x)
  # R's as.vector() is a closure, which stands between this method and the caller.
  inform_square(x, 2L)
  refuse_flattening(x, sys.parent(2L))
  as.vector(read_vector(x@address, names(x)), mode)
}

#' @export
as.double.clArray <- function(x, ...) {
  check_reader(x)
  inform_square(x)
  as.double(read_vector(x@address))
}

#' @export
as.integer.clArray <- function(x, ...) as.integer(read_vector(x@address))

#' @export
as.logical.clArray <- function(x, ...) as.logical(read_vector(x@address))

#' @export
as.list.clArray <- function(x, ...) as.list(read_vector(x@address, names(x)))

#' @export
as.data.frame.clArray <- function(x, ..., nm = deparse1(substitute(x))) {
  if (is_vector(x)) as.data.frame(x[], ..., nm = nm) else as.data.frame(x[], ...)
}

#' @importFrom utils tail tail.matrix
#' @export
tail.clMatrix <- function(x, ...) tail.matrix(x, ...)
