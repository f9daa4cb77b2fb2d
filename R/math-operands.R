# The operands of a call: objects of this package, and R values.

# Puts objects of this package and R values on one footing. For each operand: `address`, `shape`
# (a vector is one column), `is_matrix` and `labels`. For all of them: the common `type`.
gather_operands <- function(values, names = "operand") {
  operands <- .Call(cpp_operands, values)
  if (is.null(operands)) {
    for (k in which(!vapply(values, is_array, NA))) {
      values[[k]] <- unclass(plain_values(values[[k]] %||% logical(), rep_len(names, k)[[k]]))
    }
    operands <- .Call(cpp_operands, values) %||%
      abort("shape", "An operand has more than two dimensions.")
  }
  if (!is.null(operands$widening)) operands$type <- default_real(operands$widening)
  operands
}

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
