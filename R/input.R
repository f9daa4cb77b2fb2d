# Turns what users have into a plain numeric or logical vector or matrix, or says what is wrong.

# Why `x` cannot serve as numbers, to follow its name, or NULL if it can.
unfit_because <- function(x) {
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

# Explains text that was probably meant to be numbers.
text_hint <- function(x) {
  text <- unique(as.character(x[seq_len(min(length(x), 10000L))]))
  text <- gsub("^\\s+|\\s+$", "", text[!is.na(text) & validEnc(text)])
  text <- text[!text %in% c("", "NA")]
  plain <- !is.na(suppressWarnings(as.numeric(text)))
  comma <- grepl("^[-+]?([0-9]*|[0-9]{1,3}([. ][0-9]{3})+),[0-9]+([eE][-+]?[0-9]+)?$", text)
  grouped <- grepl("^[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+([.][0-9]*)?$", text)
  example <- function(among) show_value(text[among][[1L]])
  if (any(comma & !grouped) && mean(plain | comma) > 0.5) {
    sprintf(
      " that looks like numbers with decimal commas, such as %s (read the file with %s)",
      example(comma), "read.csv2(), or with dec = \",\""
    )
  } else if (any(grouped) && mean(plain | grouped) > 0.5) {
    sprintf(
      " that looks like numbers with decimal commas or thousands separators, such as %s",
      example(grouped)
    )
  } else if (length(text) > 0L && all(plain)) {
    " that looks like numbers (convert it with as.numeric(as.character()))"
  } else if (length(text) > 0L && mean(plain) >= 0.5) {
    sprintf(
      " that looks like numbers apart from %s (if that means missing, give it in na.strings)",
      example(!plain)
    )
  } else {
    ""
  }
}

check_columns <- function(data, name) {
  reasons <- lapply(data, unfit_because)
  unfit <- which(lengths(reasons) > 0L)
  if (length(unfit) == 0L) {
    return(invisible())
  }
  labels <- encodeString(c(names(data), character(length(data)))[unfit], quote = "`")
  labels[labels == "``"] <- unfit[labels == "``"]
  shown <- utils::head(sprintf("Column %s %s.", labels, unlist(reasons)), 5L)
  more <- if (length(unfit) > 5L) sprintf("There are %d more such columns.", length(unfit) - 5L)
  hint <- if (length(data) == 1L && any(grepl("[;\t]", utils::head(data[[1L]]), useBytes = TRUE))) {
    "It is the only column: was the file read with the right separator (see read.csv2())?"
  } else {
    "Convert or drop such columns."
  }
  abort("type", paste(
    c(sprintf("`%s` must have only numeric or logical columns.", name), shown, more, hint),
    collapse = "\n"
  ), columns = names(data)[unfit])
}

plain_values <- function(data, name = deparse(substitute(data))) {
  if (is.data.frame(data)) {
    check_columns(data, name)
    return(as.matrix(data))
  }
  if (inherits(data, c("dist", "ftable", "Matrix"))) {
    data <- as.matrix(data)
  }
  reason <- if (is.null(data)) "is NULL" else unfit_because(data)
  if (!is.null(reason)) {
    abort("type", sprintf("`%s` must be numeric or logical, but it %s.", name, reason))
  }
  data
}

# An object of this package, or else plain R values.
check_values <- function(data, name = deparse(substitute(data))) {
  if (inherits(data, "clArray")) data else plain_values(data, name)
}
