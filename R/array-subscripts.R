# Turns subscripts into positions from 1, with NA for NA. NULL stands for all positions.

margin_names <- c("rows", "columns")

out_of_bounds <- function(i, extent, unit) {
  abort("index", sprintf(
    "subscript out of bounds: %s, among %s %s.", show_value(i), show_count(extent), unit
  ))
}

plain_subscript <- function(i) {
  if (is_array(i)) i <- i[]
  i <- unclass(i)
  if (!is.null(i) && !is.numeric(i) && !is.logical(i) && !is.character(i)) {
    abort("index", sprintf("invalid subscript type '%s'", base::typeof(i)))
  }
  i
}

# For `[[`, where TRUE means the first element and nothing is recycled or left out.
single_subscript <- function(i) {
  i <- if (!missing(i)) as.vector(plain_subscript(i))
  if (is.logical(i)) i <- as.integer(i)
  if (!is_string(i) && !(is_number(i) && is.finite(i) && i >= 1)) {
    abort("index", sprintf("`[[` needs one position or name, not %s.", show_value(i)))
  }
  i
}

match_labels <- function(i, labels) match(i, labels, incomparables = c(NA, ""))

# Along one dimension of a matrix, where positions past the end are an error.
matrix_positions <- function(x, i, margin) {
  extent <- extents(x)[[margin]]
  unit <- margin_names[[margin]]
  i <- plain_subscript(i)
  if (is.character(i)) {
    found <- match_labels(i, dimnames(x)[[margin]])
    if (anyNA(found)) out_of_bounds(i[is.na(found)][[1L]], extent, unit)
    return(found)
  }
  if (is.logical(i) && length(i) > extent) {
    abort("index", sprintf(
      "logical subscript too long: %s values for %s %s.",
      show_count(length(i)), show_count(extent), unit
    ))
  }
  if (is.numeric(i)) {
    outside <- which(i >= extent + 1 | i < -.Machine$integer.max)
    if (length(outside) > 0L) out_of_bounds(i[[outside[[1L]]]], extent, unit)
  }
  with_error_class("index", seq_len(extent)[as.vector(i)])
}

# A subscript of two columns names one element in each of its rows.
is_paired <- function(i, x) {
  !is_vector(x) && length(dim(i)) == 2L && ncol(i) == 2L && type_of(i) != "logical"
}

paired_positions <- function(i, shape, labels) {
  margins <- lapply(1:2, function(margin) {
    along <- i[, margin]
    if (is.character(along)) {
      found <- match_labels(along, labels[[margin]])
      wrong <- is.na(found) & !is.na(along)
    } else {
      found <- trunc(along)
      # Base R looks no further in a row that starts with NA or 0.
      seen <- !is.na(found) & (margin == 1L | (!is.na(i[, 1L]) & trunc(i[, 1L]) != 0))
      wrong <- seen & (found < 0 | found > shape[[margin]])
    }
    if (any(wrong)) {
      out_of_bounds(unname(along[wrong][[1L]]), shape[[margin]], margin_names[[margin]])
    }
    unname(found)
  })
  dropped <- margins[[1L]] %in% 0 | (!is.na(margins[[1L]]) & margins[[2L]] %in% 0)
  (margins[[1L]] + (margins[[2L]] - 1) * shape[[1L]])[!dropped]
}

# Whether `i` is a logical object of this package with an element for each of x's.
is_mask <- function(i, x) is_array(i) && type_of(i) == "logical" && length(i) == length(x)

# Among all elements, where positions past the end are NA, or with `grow` are kept.
vector_positions <- function(x, i, grow = FALSE) {
  if (is_mask(i, x)) {
    return(.Call(cpp_which, i@address, TRUE))
  }
  i <- plain_subscript(i)
  if (is_paired(i, x)) {
    return(paired_positions(i, extents(x), dimnames(x)))
  }
  if (is.character(i)) {
    found <- match_labels(i, names(x))
    if (grow) {
      new <- i[is.na(found)]
      first <- match_labels(new, new)
      first[is.na(first)] <- which(is.na(first))
      found[is.na(found)] <- length(x) + match(first, unique(first))
    }
    return(found)
  }
  reach <- if (!grow) 0 else if (is.logical(i)) length(i) else max(0, i[is.finite(i)])
  with_error_class("index", seq_len(max(length(x), reach))[as.vector(i)])
}

select_dimnames <- function(labels, rows, cols) {
  if (is.null(labels)) {
    return(NULL)
  }
  chosen <- list(rows, cols)
  for (margin in 1:2) {
    if (is.numeric(chosen[[margin]])) labels[margin] <- list(labels[[margin]][chosen[[margin]]])
  }
  labels
}

# Whether a call to `[` or `[<-` on `x` has a row and a column subscript.
has_two_subscripts <- function(x, count, any_given) {
  if (count > 2L || (count == 2L && is_vector(x) && any_given)) {
    abort("index", "incorrect number of dimensions")
  }
  count == 2L && !is_vector(x)
}

flattened <- function(x) .Call(cpp_reshaped, x@address, length(x), 1)
