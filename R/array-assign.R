# Subassignment: `[<-` and `[[<-`.

# Base R's rules for the length of a value, which are stricter with two subscripts.
check_replacement <- function(count, supplied, has_na, strict) {
  if (has_na && supplied > 1) abort("index", "NAs are not allowed in subscripted assignments")
  if (count == 0) {
    return(invisible())
  }
  if (supplied == 0) abort("shape", "replacement has length zero")
  if (count %% supplied != 0) {
    complaint <- sprintf(
      "number of items to replace (%s) is not a multiple of replacement length (%s)",
      show_count(count), show_count(supplied)
    )
    if (strict) abort("shape", complaint) else warn(complaint)
  }
}

# Of writes to one position the last counts, so the others are skipped, as NA is.
last_writes <- function(positions) {
  if (anyDuplicated(positions) > 0L) positions[duplicated(positions, fromLast = TRUE)] <- NA
  positions
}

# Writes `value` to rows and columns of `address`, which is x's or that of a view of x.
write_elements <- function(x, address, rows, cols, value, strict) {
  facts <- describe(address)
  count <- (if (is.null(rows)) facts$rows else length(rows)) * 1 *
    (if (is.null(cols)) facts$cols else length(cols))
  check_replacement(count, length(value), anyNA(rows) || anyNA(cols), strict)
  type <- common_type(facts$type, value, facts$context)
  values <- address_of(value, facts$context)
  .Call(cpp_assign, address, last_writes(rows), last_writes(cols), values, type)
  retyped_successor(x)
}

# A new vector of `count` elements that starts with those of x.
grow_vector <- function(x, count, new_names) {
  facts <- describe(x@address)
  out <- .Call(cpp_construct, NA, count, 1, facts)
  old <- length(x)
  .Call(cpp_assign, .Call(cpp_block, out, 1, old, 1, 1), NULL, NULL, x@address, facts$type)
  named <- !is.null(names(x)) || !is.null(new_names)
  labels <- if (named) c(names(x) %||% character(old), new_names %||% character(count - old))
  named_vector(out, labels)
}

# With one subscript, which may reach past the end.
write_as_vector <- function(x, i, value) {
  if (!is_mask(i, x)) {
    i <- plain_subscript(i)
  } else if (length(value) == 1L) {
    return(retyped_successor(map_into(x, "replace", x, i, value)))
  }
  positions <- vector_positions(x, i, grow = TRUE)
  reach <- max(if (is.logical(i)) length(i) else 0, positions, na.rm = TRUE)
  if (reach > length(x)) {
    added <- positions > length(x) & !duplicated(positions)
    x <- grow_vector(x, reach, if (is.character(i)) i[added])
  }
  write_elements(x, flattened(x), positions, NULL, value, strict = FALSE)
}

#' @rdname clstats-indexing
#' @export
`[<-.clArray` <- function(x, i, j, ..., value) {
  if (missing(value)) {
    # Called as a function, with the value last, it changes a copy.
    x <- deepcopy(x)
    return(switch(nargs() - 1L,
      `[<-.clArray`(x, value = i),
      `[<-.clArray`(x, i, value = j),
      `[<-.clArray`(x, i, j, value = ..1)
    ) %||% abort("index", "incorrect number of dimensions"))
  }
  value <- check_values(value %||% logical(), "value")
  x <- write_target(x)
  if (has_two_subscripts(x, nargs() - 2L, !missing(i) || !missing(j))) {
    rows <- if (!missing(i)) matrix_positions(x, i, 1L)
    cols <- if (!missing(j)) matrix_positions(x, j, 2L)
    return(write_elements(x, x@address, rows, cols, value, strict = TRUE))
  }
  if (missing(i)) {
    return(write_elements(x, x@address, NULL, NULL, value, strict = FALSE))
  }
  write_as_vector(x, i, value)
}

#' @export
`[[<-.clArray` <- function(x, i, j, ..., value) {
  if (length(value) != 1L) abort("shape", "`[[<-` needs a value of length one.")
  value <- check_values(value, "value")
  i <- single_subscript(i)
  x <- write_target(x)
  if (!has_two_subscripts(x, nargs() - 2L, TRUE)) {
    return(write_as_vector(x, i, value))
  }
  rows <- matrix_positions(x, i, 1L)
  cols <- matrix_positions(x, single_subscript(j), 2L)
  write_elements(x, x@address, rows, cols, value, strict = TRUE)
}
