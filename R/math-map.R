# Element-wise calls: the shape, names and type that base R gives to their results.

# The operand whose shape and names the result of a binary operator takes.
recycled_template <- function(x, y) {
  if (x$is_matrix == y$is_matrix && identical(x$shape, y$shape)) {
    x$labels <- x$labels %||% y$labels
    return(x)
  }
  if (x$is_matrix && y$is_matrix) refuse_shapes("non-conformable arrays", x, y)
  sizes <- c(prod(x$shape), prod(y$shape))
  if (min(sizes) > 0 && max(sizes) %% min(sizes) != 0) {
    warn("longer object length is not a multiple of shorter object length")
  }
  size <- if (min(sizes) == 0) 0 else max(sizes)
  matrices <- c(x$is_matrix, y$is_matrix)
  if (any(matrices & sizes > 1 & sizes < size)) {
    refuse_shapes("the vector is longer than the matrix", x, y)
  }
  # The operand of the result's size; of two, the matrix; of two vectors, the first.
  merits <- 2 * (sizes == size) + matrices
  if (merits[[1L]] >= merits[[2L]]) x else y
}

# Applies the function `name` of src/elementwise/map.cpp. The result is like `template`.
map_like <- function(name, operands, template, type = operands$type) {
  shape <- template$shape
  address <- .Call(cpp_map, name, operands$addresses, type, shape[[1L]], shape[[2L]])
  out <- wrap(address, !template$is_matrix, template$labels)
  if (template$is_matrix) inherit_distances(out, operands$addresses) else out
}

# The result is like x, and the other operands are recycled to it.
map_over <- function(name, x, ...) {
  operands <- gather_operands(list(x, ...))
  map_like(name, operands, operands$each[[1L]])
}

map_pair <- function(name, x, y, ...) {
  operands <- gather_operands(list(x, y, ...))
  map_like(name, operands, recycled_template(operands$each[[1L]], operands$each[[2L]]))
}

# Writes the result over `target`, whose class may then be out of date.
map_into <- function(target, name, ...) {
  operands <- gather_operands(list(...))
  .Call(cpp_map_into, name, operands$addresses, operands$type, target@address)
  target
}

to_logical <- function(x) if (type_of(x) == "logical") x else map_over("truth", x)

# `values` as each column (margin 1) or each row (margin 2) of a matrix of this shape, without
# storing the repeats. It must not reach a user, who might write to it.
broadcast <- function(values, margin, shape) {
  wrap(.Call(cpp_broadcast, values@address, margin == 2L, shape[[1L]], shape[[2L]]))
}
