# The type, shape and names of an object, and their setters.

#' @rdname clstats-classes
#' @include class-definitions.R
#' @export
setMethod("typeof", "clArray", function(x) describe(x@address)$type)

#' @export
dim.clMatrix <- function(x) as.integer(extents(x))

#' @export
`dim<-.clArray` <- function(x, value) {
  shape <- value %||% c(length(x), 1)
  if (length(shape) != 2L) {
    abort("shape", sprintf(
      "A matrix of clstats has 2 extents, not %d. For another number, use x[].", length(shape)
    ))
  }
  if (!is.numeric(shape) || !isTRUE(prod(shape) == length(x))) {
    refuse_argument("dim", sprintf("two extents whose product is %s", length(x)), value, "shape")
  }
  for (extent in value) check_whole(extent, name = "dim")
  address <- .Call(cpp_construct, x@address, shape[[1L]], shape[[2L]], describe(x@address))
  wrap(address, vector = is.null(value))
}

#' @export
is.numeric.clArray <- function(x) {
  asker <- sys.parent()
  if (is_asked_by_cluster(x, asker, "daisy")) answer_as_matrix(x, sys.nframe())
  type_of(x) != "logical"
}

#' @export
length.clArray <- function(x) {
  asker <- sys.parent()
  as_count(if (is_asked_by_cluster(x, asker, "sizeDiss")) choose(nrow(x), 2) else prod(extents(x)))
}

#' @export
dimnames.clMatrix <- function(x) metadata(x, "dimnames")

#' @export
names.clVector <- function(x) metadata(x, "dimnames")[[1L]]

# The value that base R would store.
check_dimnames <- function(value, shape) {
  if (length(value) == 0L) {
    return(NULL)
  }
  if (!is.list(value) || length(value) > 2L) {
    refuse_argument("dimnames", "NULL or a list of row names and column names", value, "shape")
  }
  value <- c(value, list(NULL))[1:2]
  for (margin in 1:2) {
    labels <- value[[margin]]
    if (length(labels) > 0L && length(labels) != shape[[margin]]) {
      abort("shape", sprintf(
        "There are %s names for %s %s.",
        show_count(length(labels)), show_count(shape[[margin]]), margin_names[[margin]]
      ))
    }
    value[margin] <- list(if (length(labels) > 0L) with_error_class("type", as.character(labels)))
  }
  if (is.null(names(value)) && all(lengths(value) == 0L)) NULL else value
}

#' @export
`dimnames<-.clMatrix` <- function(x, value) {
  labels <- check_dimnames(value, extents(x))
  x <- write_target(x)
  successor(set_metadata(x, "dimnames", labels))
}

#' @export
`names<-.clVector` <- function(x, value) {
  if (length(value) > length(x)) {
    abort("shape", sprintf(
      "There are %s names for %s elements.", show_count(length(value)), show_count(length(x))
    ))
  }
  labels <- if (!is.null(value)) with_error_class("type", as.character(value))[seq_len(length(x))]
  x <- write_target(x)
  successor(set_metadata(x, "dimnames", check_dimnames(list(labels), extents(x))))
}

# Base R's unname() and drop() would return the reference itself, or leave a column a matrix.

#' @rdname clstats-classes
#' @usage NULL
#' @export
setMethod("unname", "clArray", function(obj, force = FALSE) {
  set_metadata(deepcopy(obj), "dimnames", NULL)
})

#' @rdname clstats-classes
#' @usage NULL
#' @export
setMethod("drop", "clArray", function(x) {
  if (is_vector(x) || all(dim(x) != 1L)) {
    return(deepcopy(x))
  }
  labels <- if (length(x) == 1L) Filter(length, dimnames(x)) else dimnames(x)[dim(x) != 1L]
  named_vector(copy_of(flattened(x)), if (length(labels) == 1L) labels[[1L]])
})
