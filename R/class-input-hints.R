# Guesses why data that should be numbers are text, which mostly comes from how a file was read.

trimmed <- function(text) trimws(text[!is.na(text) & validEnc(text)], whitespace = "[\\h\\v]")

reads_as_number <- function(text) !is.na(suppressWarnings(as.numeric(text)))

# Explains text that was probably meant to be numbers or logicals.
text_hint <- function(x) {
  text <- trimmed(as.character(x[seq_len(min(length(x), 10000L))]))
  text <- text[!text %in% c("", "NA")]
  if (length(text) == 0L) {
    return("")
  }
  plain <- reads_as_number(text)
  comma <- grepl("^[-+]?([0-9]*|[0-9]{1,3}([. ][0-9]{3})+),[0-9]+([eE][-+]?[0-9]+)?$", text)
  grouped <- grepl("^[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+([.][0-9]*)?$", text)
  example <- function(among) show_value(text[among][[1L]])
  looks_like <- if (any(comma & !grouped) && mean(plain | comma) > 0.5) {
    sprintf(
      "numbers with decimal commas, such as %s (read the file with %s)",
      example(comma), "read.csv2(), or with dec = \",\""
    )
  } else if (any(grouped) && mean(plain | grouped) > 0.5) {
    marks <- if (all(comma[grouped])) "decimal commas or thousands" else "thousands"
    sprintf("numbers with %s separators, such as %s", marks, example(grouped))
  } else if (all(plain)) {
    "numbers (convert it with as.numeric(as.character()))"
  } else if (all(tolower(text) %in% c("true", "false", "yes", "no"))) {
    sprintf("logical values, such as %s (compare it with == to get them)", example(TRUE))
  } else if (mean(plain) >= 0.5) {
    advice <- if (grepl("[0-9].*[^!]$|[0-9]$", text[!plain][[1L]])) {
      "write that as a plain number"
    } else {
      "if that means missing, give it in na.strings"
    }
    sprintf("numbers apart from %s (%s)", example(!plain), advice)
  }
  if (is.null(looks_like)) "" else paste(" that looks like", looks_like)
}

# Whether a column holds numbers below a first value that is a word.
has_heading <- function(column) {
  if (!is.character(column) && !is.factor(column)) {
    return(FALSE)
  }
  text <- trimmed(as.character(utils::head(column, 100L)))
  numbers <- reads_as_number(text[nzchar(text)])
  length(numbers) > 1L && !numbers[[1L]] && all(numbers[-1L])
}

# What to do about a data frame with unfit columns.
frame_hint <- function(data) {
  if (length(data) == 1L && any(grepl("[;\t]", utils::head(data[[1L]]), useBytes = TRUE))) {
    "It is the only column: was the file read with the right separator (see read.csv2())?"
  } else if (sum(vapply(data, has_heading, NA)) > max(1, length(data) / 2)) {
    "The first row looks like headings or units: leave out such lines (see `skip` in read.csv())."
  } else {
    "Convert or drop such columns."
  }
}

# A separator at the end of each line gives an empty column, which readers name X, X.1, V5 or ...5.
# Distances would be scaled up for it, as for any missing value.
warn_stray_column <- function(data, name) {
  last <- length(data)
  if (last < 2L || nrow(data) == 0L || !is.logical(data[[last]]) || !all(is.na(data[[last]]))) {
    return(invisible())
  }
  if (isTRUE(grepl("^(X|(X[.]|V|[.]{3})[0-9]+)?$", names(data)[last]))) {
    warn(sprintf(paste(
      "The last column of `%s`, `%s`, is empty, and counts as missing values.",
      "Drop it if it comes from a separator at the end of each line of a file."
    ), name, names(data)[[last]]))
  }
}

# A spreadsheet writes its empty rows as lines of separators, which readers do not skip.
warn_stray_rows <- function(data, name) {
  last <- nrow(data)
  numbered <- .row_names_info(data) < 0L
  has_last_value <- function(column) !is.na(column[[last]])
  if (length(data) < 2L || !numbered || !is.null(Find(has_last_value, data))) {
    return(invisible())
  }
  count <- last - max(0L, base::which(base::rowSums(!is.na(data)) > 0))
  if (count > 0L && count < last) {
    warn(sprintf(paste(
      "`%s` ends in %s empty %s, which will count as missing values.",
      "Drop such rows if they come from lines of a file that hold only separators."
    ), name, show_count(count), if (count == 1L) "row" else "rows"))
  }
}
