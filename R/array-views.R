#' Copies and views
#'
#' `deepcopy()` makes an independent copy. `block()` and `slice()` make a view: an object that
#' shares part of another's memory, so that writing [in place][clstats-assignment] to either changes
#' both. Under copy on write, assigning to either separates them, and [inplace()] still changes
#' both. A view can be used wherever a matrix or vector can.
#'
#' @param object A matrix or vector of this package.
#' @param ... Must be empty.
#' @param source Whether to copy the whole of the object that a view looks into.
#' @param rowStart,rowEnd,colStart,colEnd,start,end The first and last rows, columns or elements.
#' @return An object of the same family and type.
#' @name views
#' @examplesIf nrow(listContexts()) > 0
#' old <- options(clstats.assign = "reference")
#' x <- vclMatrix(1:12, 3, 4)
#' saved <- deepcopy(x)
#' corner <- block(x, 1, 2, 3, 4)
#' corner[] <- 0L
#' x[]
#' saved[]
#' options(old)
#'
#' slice(vclVector(1:10), 4, 6)
NULL

#' @rdname views
#' @export
deepcopy <- function(object, ..., source = FALSE) {
  check_array(object)
  check_no_dots(...)
  if (is_complex(object)) {
    return(on_both_parts(object, deepcopy))
  }
  if (check_flag(source) && is_view(object)) {
    whole <- .Call(cpp_whole, object@address)
    return(wrap(copy_of(whole), is_vector(object) && describe(whole)$cols == 1))
  }
  # gpuR keeps the class of a block in host memory.
  view <- is_view(object) && inherits(object, "gpuMatrix")
  out <- wrap(copy_of(object@address), is_vector(object), view = view)
  .Call(cpp_set_metadata, out@address, .Call(cpp_metadata, object@address))
  out
}

view_of <- function(object, top, bottom, left, right) {
  labels <- select_dimnames(metadata(object, "dimnames"), top:bottom, left:right)
  address <- .Call(cpp_block, object@address, top, bottom, left, right)
  wrap(address, is_vector(object), labels, view = TRUE)
}

#' @rdname views
#' @export
block <- function(object, rowStart, rowEnd, colStart, colEnd) {
  shape <- dim(check_array(object, "clMatrix"))
  check_whole(rowStart, 1, shape[[1L]], kind = "index")
  check_whole(rowEnd, rowStart, shape[[1L]], kind = "index")
  check_whole(colStart, 1, shape[[2L]], kind = "index")
  check_whole(colEnd, colStart, shape[[2L]], kind = "index")
  view_of(object, rowStart, rowEnd, colStart, colEnd)
}

#' @rdname views
#' @export
slice <- function(object, start, end) {
  count <- length(check_array(object, "clVector"))
  check_whole(start, 1, count, kind = "index")
  check_whole(end, start, count, kind = "index")
  view_of(object, start, end, 1, 1)
}

# A vector as a matrix of one column that shares its memory.
as_column <- function(x) {
  if (is_vector(x)) wrap(flattened(x), dimnames = metadata(x, "dimnames")) else x
}
