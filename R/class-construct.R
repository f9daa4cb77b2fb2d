#' Make a matrix for the device
#'
#' A `vclMatrix` lives on the device, so a chain of operations moves no data. A `gpuMatrix` lives in
#' host memory and streams through the device for each operation, so it and its results may be
#' larger than the device. An operation on one of each gives a `vclMatrix`.
#'
#' Both are references by default: see [clstats-assignment].
#'
#' Data of 32 MiB or more that need no conversion are not copied into a `gpuMatrix` or `gpuVector`.
#' It shares their memory until either is assigned to. Code that changes R's vectors in place, as
#' data.table's `:=`, `set()` and `setorder()` do, then changes the object too. Take a [deepcopy()]
#' of it first.
#'
#' @param data,object A numeric or logical matrix, vector, data frame or table, or a matrix or
#'   vector of this package. Dimnames are kept. Text, factors and dates are refused. If `data` is
#'   omitted, the matrix holds zeros.
#' @param nrow,ncol,byrow,dimnames As for [matrix()], which includes recycling. Without `nrow` and
#'   `ncol`, a matrix keeps its shape and a vector becomes one column.
#' @param type `"logical"`, `"integer"`, `"float"` or `"double"`. By default the data keep their
#'   type, but see `gpuR.default.type` in [clstats-options]. A float takes half the memory of a
#'   double, and keeps about 7 digits. Matrices may also be [complex][clstats-complex].
#' @param ... Must be empty, except that `as.gpuMatrix()` passes it to `gpuMatrix()`.
#' @param ctx_id The [context][contexts] that the object belongs to. The default is the current
#'   one, or that of `data` if it has one.
#' @param x The number of rows and columns.
#' @return A `gpuMatrix` or a `vclMatrix`. `identity_matrix()` gives a `vclMatrix`.
#' @seealso [gpuVector()] for vectors, and [clstats-indexing] for reading values back.
#' @examplesIf nrow(listContexts()) > 0
#' gpuMatrix(USArrests)
#' vclMatrix(1:6, nrow = 2, type = "float")
#' as.gpuMatrix(table(mtcars$cyl, mtcars$gear))
#' identity_matrix(3)
#' @export
gpuMatrix <- function(data = NA, nrow = NA, ncol = NA, type = NULL, ..., byrow = FALSE,
                      dimnames = NULL, ctx_id = NULL) {
  check_no_dots(...)
  new_matrix(FALSE, if (missing(data)) 0 else data, nrow, ncol, type, byrow, dimnames, ctx_id)
}

#' @rdname gpuMatrix
#' @export
vclMatrix <- function(data = NA, nrow = NA, ncol = NA, type = NULL, ..., byrow = FALSE,
                      dimnames = NULL, ctx_id = NULL) {
  check_no_dots(...)
  new_matrix(TRUE, if (missing(data)) 0 else data, nrow, ncol, type, byrow, dimnames, ctx_id)
}

#' @rdname gpuMatrix
#' @export
as.gpuMatrix <- function(object, type = NULL, ...) { # nolint: object_name_linter.
  gpuMatrix(object, type = type, ...)
}

#' @rdname gpuMatrix
#' @export
identity_matrix <- function(x, type = NULL, ..., ctx_id = NULL) {
  n <- check_whole(x)
  out <- vclMatrix(0, n, n, type = type, ..., ctx_id = ctx_id)
  diag(out) <- TRUE
  out
}

#' Make a vector for the device
#'
#' A `vclVector` lives on the device, and a `gpuVector` in host memory, as for [gpuMatrix()].
#'
#' @param data,object Numeric or logical values, or a matrix or vector of this package. Names are
#'   kept. If `data` is omitted or `NULL`, the vector holds zeros.
#' @param length The length, to which `data` is recycled. As in gpuR, a single integer with a length
#'   gives a vector of the default real type.
#' @inheritParams gpuMatrix
#' @param ... Must be empty, except that the `as.` functions pass it to the constructor.
#' @param row,col One row or column of the matrix `data` to copy.
#' @param shared Whether the vector shares the memory of the `vclMatrix` `object`.
#' @return A `gpuVector` or a `vclVector`. As in gpuR, `as.vclVector()` takes the elements of a
#'   `vclMatrix` **row by row**. The constructors take them column by column, as base R does.
#' @examplesIf nrow(listContexts()) > 0
#' gpuVector(c(a = 1.5, b = 2))
#' vclVector(length = 3)
#' as.gpuVector(1:3)
#'
#' x <- vclMatrix(1:6, 2, 3)
#' vclVector(x, col = 2)
#' as.vclVector(x)
#' @export
gpuVector <- function(data = NULL, length = NULL, type = NULL, ..., row = NULL, col = NULL,
                      ctx_id = NULL) {
  check_no_dots(...)
  new_vector(FALSE, row_or_column(data, row, col), length, type, ctx_id)
}

#' @rdname gpuVector
#' @export
vclVector <- function(data = NULL, length = NULL, type = NULL, ..., row = NULL, col = NULL,
                      ctx_id = NULL) {
  check_no_dots(...)
  new_vector(TRUE, row_or_column(data, row, col), length, type, ctx_id)
}

#' @rdname gpuVector
#' @export
as.gpuVector <- function(object, type = NULL, ...) { # nolint: object_name_linter.
  gpuVector(object, type = type, ...)
}

#' @rdname gpuVector
#' @export
as.vclVector <- function(object, type = NULL, ..., shared = FALSE) { # nolint: object_name_linter.
  if (inherits(object, "vclMatrix")) {
    by_rows <- .Call(cpp_reshaped, .Call(cpp_transposed, object@address), length(object), 1)
    object <- wrap(by_rows, vector = TRUE)
  }
  if (!check_flag(shared)) {
    return(vclVector(object, type = type, ...))
  }
  check_no_dots(...)
  if (!inherits(object, "vclVector") || !is_word(type %||% type_of(object), type_of(object))) {
    abort("argument", "`shared = TRUE` needs a vclMatrix, and cannot change its type.")
  }
  object
}

choose_context <- function(ctx_id, data) {
  if (!is.null(ctx_id)) {
    find_context(ctx_id)
  } else if (isS4(data)) {
    describe(data@address)$context
  } else {
    currentContext()
  }
}

# The pointer of a new matrix of `shape`, filled with `values` by recycling.
construct <- function(values, shape, on_device, type, ctx_id) {
  context <- choose_context(ctx_id, values)
  target <- placement(context, on_device, choose_type(type, values, context))
  source <- if (length(values) == 0L && prod(shape) > 0) {
    NA
  } else if (isS4(values)) {
    values@address
  } else {
    values
  }
  withCallingHandlers(
    .Call(cpp_construct, source, shape[[1L]], shape[[2L]], target),
    clstats_error_memory = function(error) {
      # Only data that the host already holds are sure to fit there.
      if (on_device && !isS4(values) && length(values) == prod(shape)) {
        advice <- "A gpuMatrix or gpuVector leaves the data in host memory."
        abort("memory", paste(conditionMessage(error), advice), detail = error$detail)
      }
    }
  )
}

is_absent <- function(extent) {
  is.null(extent) || (is.atomic(extent) && length(extent) == 1L && is.na(extent))
}

# The shape that matrix() gives to `count` values.
matrix_shape <- function(count, nrow, ncol) {
  other <- function(extent, name) {
    if (extent == 0 && count > 0) abort("shape", sprintf("`%s` is 0, but there are data.", name))
    if (extent == 0) 0 else ceiling(count / extent)
  }
  if (!is_absent(nrow)) nrow <- check_whole(nrow)
  if (!is_absent(ncol)) ncol <- check_whole(ncol)
  if (is_absent(nrow)) nrow <- other(ncol, "ncol")
  if (is_absent(ncol)) ncol <- other(nrow, "nrow")
  if (count > 1 && (nrow * 1 * ncol < count || (nrow * 1 * ncol) %% count != 0)) {
    warn(sprintf(
      "The %s values do not fill a %s x %s matrix a whole number of times.",
      show_count(count), show_count(nrow), show_count(ncol)
    ))
  }
  as.double(c(nrow, ncol))
}

new_matrix <- function(on_device, data, nrow, ncol, type, byrow, dimnames, ctx_id) {
  if (wants_complex(data, type)) {
    make <- function(part, as) new_matrix(on_device, part, nrow, ncol, as, byrow, dimnames, ctx_id)
    return(new_complex(data, type, make))
  }
  byrow <- check_flag(byrow)
  if (is_absent(nrow) && is_absent(ncol) && is_sound_dist(data)) {
    return(new_triangle(on_device, data, type, dimnames, ctx_id))
  }
  if (on_device && is_sparse_matrix(data)) {
    context <- choose_context(ctx_id, NULL)
    check_dense_fits(data, placement(context, TRUE, choose_type(type, 0, context)))
  }
  data <- check_values(data)
  if (is_absent(nrow) && is_absent(ncol)) {
    if (length(dim(data)) > 2L) {
      abort("shape", sprintf(
        "`data` has %d dimensions. Give `nrow` or `ncol`, or flatten a table with ftable().",
        length(dim(data))
      ))
    }
    shape <- if (length(dim(data)) == 2L) dim(data) else c(length(data), 1)
    labels <- if (length(dim(data)) == 2L) dimnames(data) else list(names(data), NULL)
    byrow <- FALSE
  } else {
    shape <- matrix_shape(length(data), nrow, ncol)
    labels <- if (identical(shape, as.double(dim(data))) && !byrow) dimnames(data)
  }
  if (any(shape > .Machine$integer.max)) {
    abort("shape", "A matrix has at most 2,147,483,647 rows and as many columns.")
  }
  labels <- check_dimnames(dimnames %||% labels, shape)
  if (!byrow) {
    out <- wrap(construct(data, shape, on_device, type, ctx_id), dimnames = labels)
    return(if (isS4(data)) set_metadata(out, "dist", metadata(data, "dist")) else out)
  }
  across <- construct(data, rev(shape), on_device, type, ctx_id)
  wrap(copy_of(.Call(cpp_transposed, across)), dimnames = labels)
}

is_sound_dist <- function(data) {
  order <- attr(data, "Size")
  inherits(data, "dist") && is.null(why_not_numeric(unclass(data))) && is_number(order) &&
    order >= 1 && length(data) == order * (order - 1) / 2
}

# With the values, type and names that as.matrix() would give.
new_triangle <- function(on_device, data, type, dimnames, ctx_id) {
  context <- choose_context(ctx_id, data)
  order <- attr(data, "Size")
  labels <- rep(list(attr(data, "Labels") %||% seq_len(order)), 2L)
  labels <- check_dimnames(dimnames %||% labels, c(order, order))
  target <- placement(context, on_device, choose_type(type, 0, context))
  out <- wrap(.Call(cpp_construct_triangle, data, order, target), dimnames = labels)
  about <- attributes(data)
  set_metadata(out, "dist", about[names(about) %in% c("Diag", "Upper", "method", "p", "call")])
}

new_vector <- function(on_device, data, length, type, ctx_id) {
  if (is.null(data) && is.null(length)) {
    abort("argument", "Give `data` or `length`.")
  }
  data <- check_values(data %||% 0, "data")
  count <- if (is.null(length)) base::length(data) else check_whole(length, most = 2^52)
  if (!is.null(length) && is.integer(data) && base::length(data) == 1L && is.null(type)) {
    data <- as.double(data)
  }
  labels <- if (count == base::length(data)) check_dimnames(list(names(data)), c(count, 1))
  wrap(construct(data, c(count, 1), on_device, type, ctx_id), vector = TRUE, dimnames = labels)
}

# A view of one row or column of a matrix, as a vector. Without either, `data` itself.
row_or_column <- function(data, row, col) {
  if (is.null(row) && is.null(col)) {
    return(data)
  }
  shape <- dim(check_array(data, "clMatrix"))
  if (!is.null(row) && !is.null(col)) abort("argument", "Give `row` or `col`, not both.")
  line <- if (is.null(col)) {
    check_whole(row, 1, shape[[1L]], kind = "index")
    .Call(cpp_transposed, .Call(cpp_block, data@address, row, row, 1, shape[[2L]]))
  } else {
    check_whole(col, 1, shape[[2L]], kind = "index")
    .Call(cpp_block, data@address, 1, shape[[1L]], col, col)
  }
  wrap(line, vector = TRUE, dimnames = list(dimnames(data)[[if (is.null(col)) 2L else 1L]], NULL))
}
