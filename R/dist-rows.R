# Tables of rows, as knnGpu() and distApply() take them. Until the work starts they may be ordinary
# R matrices, or sparse ones of the Matrix package, so that a process that only hands work out needs
# no device.

as_rows <- function(x, name = deparse(substitute(x))) {
  if (is_sparse_matrix(x)) {
    return(as_compressed(x))
  }
  values <- check_values(x, name)
  warn_unlike_rows(x, name)
  if (length(dim(values)) > 2L) {
    abort("shape", sprintf(
      "`%s` has %d dimensions. Flatten a table with ftable().", name, length(dim(values))
    ))
  }
  check_rows(values)
  if (is_array(values) || length(dim(values)) == 2L) values else as.matrix(values)
}

holds_distances <- function(x) {
  inherits(x, "dist") || (is_array(x) && describe(x@address)$triangle && is_distances(x))
}

warn_unlike_rows <- function(x, name) {
  if (holds_distances(x)) {
    warn(sprintf(paste(
      "`%s` holds distances, but is taken as a square table of raw data.",
      "Give the data that the distances came from."
    ), name))
  } else if (is.data.frame(x) && length(x) == 0L) {
    warn(sprintf(paste(
      "`%s` has no columns, so all distances are NA.",
      "Was its file read with the right separator (see read.csv2())?"
    ), name))
  }
}

# `names` are those of the two arguments. `advice` is for a second that is a single column.
check_paired_rows <- function(x, y, names, advice = NULL) {
  one_row <- "To take one row of a matrix, use drop = FALSE."
  single <- c(rows_and_columns(x)[[2L]], rows_and_columns(y)[[2L]]) == 1
  check_same_columns(x, y, names, c(if (any(single)) one_row, if (single[[2L]]) advice))
  labels <- list(colnames(x), colnames(y))
  if (setequal(labels[[1L]], labels[[2L]]) && any(labels[[1L]] != labels[[2L]], na.rm = TRUE)) {
    warn(sprintf(
      "`%s` and `%s` have the same columns in another order, but columns are matched by position.",
      names[[1L]], names[[2L]]
    ))
  }
}

rows_and_columns <- function(x) if (is_array(x)) extents(x) else as.double(c(NROW(x), NCOL(x)))

bytes_of <- function(x) {
  if (is_sparse(x)) {
    return(compressed_bytes(x))
  }
  prod(rows_and_columns(x)) * if (type_of(x) == "double") 8 else 4
}

# `range` holds the first row and the last.
take_rows <- function(x, range) {
  if (!is_array(x)) {
    x[range[[1L]]:range[[2L]], , drop = FALSE]
  } else if (is_sparse(x)) {
    sparse_rows(x, range)
  } else {
    view_of(x, range[[1L]], range[[2L]], 1, extents(x)[[2L]])
  }
}

# Both as objects of this package, in one context. `asked` may be NULL.
paired_rows <- function(all, asked) {
  all <- as_table(all, if (is_array(asked)) asked)
  list(all = all, asked = if (!is.null(asked)) as_table(asked, all))
}

# Rows as an object of this package, to be used with the object `partner` if there is one.
as_table <- function(x, partner = NULL) {
  if (is_sparse_matrix(x)) {
    sparse_operand(x, partner)
  } else if (is.null(partner) && !is_array(x)) {
    gpuMatrix(x)
  } else {
    as_operand_like(x, partner)
  }
}

# A function that gives a worker its rows of `asked`, and `all`. Without `asked`, the rows are among
# `all` and are not sent again. They go by way of host memory, since they need not fit its device.
row_tasks <- function(all, asked, ...) {
  on_host <- function(x) if (is_array(x) && describe(x@address)$on_device) gpuMatrix(x) else x
  common <- list(all = on_host(all), ...)
  asked <- on_host(asked)
  function(range) {
    c(common, list(range = range, asked = if (!is.null(asked)) take_rows(asked, range)))
  }
}

# One table or two, as matrices of this package in one context.
as_matrices <- function(tables) {
  pair <- paired_rows(tables[[1L]], tables[2L][[1L]])[seq_along(tables)]
  lapply(unname(pair), function(x) if (is_vector(x)) cbind(x) else x)
}

# `x` is new, and loses any other labels.
with_row_labels <- function(x, labels) {
  set_metadata(x, "dimnames", if (!is.null(labels)) list(labels, NULL))
}
