# The operands of a call: objects of this package, and R values.

# Puts objects of this package and R values on one footing. `each` holds the outline of each
# operand: `shape` (a vector is one column), `is_matrix` and `labels`. `type` is the common one.
gather_operands <- function(values, names = "operand") {
  stats::setNames(.Call(cpp_operands, values, names), c("each", "addresses", "type"))
}

# Called by native code, for the k-th operand if it is not plain numbers.
plain_operand <- function(values, names, k) {
  plain <- unclass(plain_values(values[[k]] %||% logical(), rep_len(names, k)[[k]]))
  if (length(dim(plain)) > 2L) abort("shape", "An operand has more than two dimensions.")
  plain
}

# The outline of the result of a binary operator.
recycled_template <- function(x, y) .Call(cpp_recycled_outline, x, y)

show_shape <- function(operand) {
  if (operand$is_matrix) {
    paste(show_count(operand$shape), collapse = " x ")
  } else {
    paste("a vector of", show_count(operand$shape[[1L]]))
  }
}

refuse_shapes <- function(problem, x, y) {
  abort("shape", sprintf("%s: %s and %s.", problem, show_shape(x), show_shape(y)))
}

# R values as an object in host memory, to be used with the object `partner`.
as_operand_like <- function(values, partner, name = deparse(substitute(values))) {
  if (is_array(values)) {
    return(values)
  }
  plain <- plain_values(values, name)
  facts <- describe(partner@address)
  make <- if (length(dim(plain)) < 2L) gpuVector else gpuMatrix
  make(plain, type = common_type(facts$type, plain, facts$context), ctx_id = facts$context)
}
