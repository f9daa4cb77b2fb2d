# Arguments of R's functions of several numbers, such as atan2() and the distributions. They follow
# other rules than the operators do.

# The values of these arguments in a method's frame, by name.
required_values <- function(arguments, frame) {
  values <- mget(arguments, frame)
  for (name in arguments[vapply(values, is.name, NA)]) {
    if (eval(call("missing", as.name(name)), frame)) {
      abort("argument", sprintf("argument \"%s\" is missing, with no default", name))
    }
  }
  values
}

# The operand whose shape and names the result takes: the first of the longest, unless one is empty.
longest_operand <- function(operands) {
  sizes <- vapply(operands$each, function(operand) prod(operand$shape), 0)
  if (sizes[[1L]] > 0 && any(sizes == 0)) {
    return(list(shape = c(0, 1), is_matrix = FALSE))
  }
  operands$each[[if (sizes[[1L]] == 0) 1L else which.max(sizes)]]
}

# Recycles the named `values` to the longest, without a warning if they do not divide it.
map_recycled <- function(name, values) {
  operands <- gather_operands(values, names(values))
  map_like(name, operands, longest_operand(operands))
}

# The first element of x that is further from a whole number than `slack(x)`, or NULL.
first_fraction <- function(x, slack) {
  is_real <- if (is_array(x)) !is_whole(x) else is.numeric(x) && is.double(x)
  if (!is_real || !any(x != floor(x), na.rm = TRUE)) {
    return(NULL)
  }
  fractional <- abs(x - floor(x + 0.5)) > slack(x) & x != floor(x)
  if (any(fractional, na.rm = TRUE)) x[[which.max(fractional)]]
}
