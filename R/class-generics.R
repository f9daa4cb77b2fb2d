# Methods for generics that take two operands, and their aliases in the help.

# Either operand, or both, may be ours.
pair_signatures <- list(c("clArray", "clArray"), c("clArray", "ANY"), c("ANY", "clArray"))

method_aliases <- function(generics) {
  signatures <- vapply(pair_signatures, paste, "", collapse = ",")
  paste0("@aliases ", c(generics, base::outer(generics, signatures, sprintf, fmt = "%s,%s-method")))
}

set_pair_methods <- function(generic, definition, where = topenv(parent.frame())) {
  for (signature in pair_signatures) setMethod(generic, signature, definition, where = where)
}
