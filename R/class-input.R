# Turns what users have into a plain numeric or logical vector or matrix, or says what is wrong.

# Why `x` cannot serve as numbers, to follow its name, or NULL if it can.
why_not_numeric <- function(x) {
  if (inherits(x, "integer64")) {
    "holds 64-bit integers (convert them with as.numeric())"
  } else if (is.numeric(x) || is.logical(x)) {
    NULL
  } else if (is.character(x) || is.factor(x)) {
    paste0(if (is.factor(x)) "is a factor" else "holds text", text_hint(x))
  } else if (inherits(x, c("Date", "POSIXt", "difftime"))) {
    "holds dates or times"
  } else if (is.complex(x)) {
    "holds complex numbers"
  } else {
    paste("is", show_value(x))
  }
}

check_columns <- function(data, name) {
  reasons <- lapply(data, why_not_numeric)
  unfit <- which(lengths(reasons) > 0L)
  if (length(unfit) == 0L) {
    return(invisible())
  }
  labels <- encodeString(c(names(data), character(length(data)))[unfit], quote = "`")
  labels[labels == "``"] <- unfit[labels == "``"]
  shown <- utils::head(sprintf("Column %s %s.", labels, unlist(reasons)), 5L)
  more <- if (length(unfit) > 5L) sprintf("There are %d more such columns.", length(unfit) - 5L)
  hint <- frame_hint(data)
  abort("type", paste(
    c(sprintf("`%s` must have only numeric or logical columns.", name), shown, more, hint),
    collapse = "\n"
  ), columns = names(data)[unfit])
}

plain_values <- function(data, name = deparse(substitute(data))) {
  if (is.data.frame(data)) {
    check_columns(data, name)
    warn_stray_column(data, name)
    warn_stray_rows(data, name)
    return(as.matrix(data))
  }
  check_dense_fits(data)
  if (is_sparse_vector(data)) data <- methods::as(data, "vector")
  if (inherits(data, c("dist", "ftable", "Matrix"))) {
    data <- as.matrix(data)
  }
  reason <- if (is.null(data)) "is NULL" else why_not_numeric(data)
  if (!is.null(reason)) {
    abort("type", sprintf("`%s` must be numeric or logical, but it %s.", name, reason))
  }
  data
}

# An object of this package, or else plain R values.
check_values <- function(data, name = deparse(substitute(data))) {
  if (is_array(data)) data else plain_values(data, name)
}
