# Subassignment: `[<-` and `[[<-`, which write in place.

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
  rewrap(x)
}

# What a replacement method writes to. R's own functions, such as base::pmax() and ave(), assign to
# their arguments and expect the caller's to stay as they are, so they get a copy. Their replacement
# functions, such as `colnames<-`, act for whoever called them.
write_target <- function(x) {
  generation <- 2L
  while (is_part_of_r(topenv(parent.frame(generation), NULL))) {
    parameters <- names(formals(sys.function(sys.parent(generation))))
    if (!identical(parameters[length(parameters)], "value")) {
      return(deepcopy(x))
    }
    generation <- generation + 1L
  }
  x
}

is_part_of_r <- function(home) {
  isNamespace(home) && any(getNamespaceName(home) == c("base", "stats", "utils", "graphics"))
}

# The same reference, with the class of its present type.
rewrap <- function(x) wrap(x@address, is_vector(x), view = is_view(x))

# A new vector of `count` elements that starts with those of x.
grow_vector <- function(x, count, new_names) {
  facts <- describe(x@address)
  out <- wrap(.Call(cpp_construct, NA, count, 1, facts), vector = TRUE)
  old <- length(x)
  .Call(cpp_assign, .Call(cpp_block, out@address, 1, old, 1, 1), NULL, NULL, x@address, facts$type)
  if (!is.null(names(x)) || !is.null(new_names)) {
    names(out) <- c(names(x) %||% character(old), new_names %||% character(count - old))
  }
  out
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
  if (!is_mask(i, x)) {
    i <- plain_subscript(i)
  } else if (length(value) == 1L) {
    return(map_into(x, "replace", x, i, value))
  }
  positions <- vector_positions(x, i, grow = TRUE)
  reach <- max(if (is.logical(i)) length(i) else 0, positions, na.rm = TRUE)
  if (reach > length(x)) {
    added <- positions > length(x) & !duplicated(positions)
    x <- grow_vector(x, reach, if (is.character(i)) i[added])
  }
  write_elements(x, flattened(x), positions, NULL, value, strict = FALSE)
}

#' @export
`[[<-.clArray` <- function(x, i, j, ..., value) {
  if (length(value) != 1L) abort("shape", "`[[<-` needs a value of length one.")
  x <- write_target(x)
  if (has_two_subscripts(x, nargs() - 2L, TRUE)) {
    x[single_subscript(i), single_subscript(j)] <- value
  } else {
    x[single_subscript(i)] <- value
  }
  x
}
