# Element-wise calls, by the names in src/elementwise/functions.cpp. They check their operands at
# once, and may run later, fused with the calls that follow.

# The result is like the first operand, and the others are recycled to it.
map_over <- function(name, ...) .Call(cpp_map, name, list(...), "operand", FALSE)

# The result is like that of a binary operator on the first two operands.
map_pair <- function(name, ...) .Call(cpp_map, name, list(...), "operand", TRUE)

# The result is like `template`, and `operands` are as from gather_operands().
map_like <- function(name, operands, template, type = operands$type) {
  .Call(cpp_map_like, name, operands$addresses, type, template)
}

# Writes the result over `target`, whose class may then be out of date.
map_into <- function(target, name, ...) {
  .Call(cpp_map_into, name, list(...), "operand", target@address)
  target
}

to_logical <- function(x) if (type_of(x) == "logical") x else map_over("truth", x)

# `values` as each column (margin 1) or each row (margin 2) of a matrix of this shape, without
# storing the repeats. It must not reach a user, who might write to it.
broadcast <- function(values, margin, shape) {
  wrap(.Call(cpp_broadcast, values@address, margin == 2L, shape[[1L]], shape[[2L]]))
}
