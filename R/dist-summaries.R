# Summaries of the result of dist(), which is a square where base R's holds each pair once.

# For a method whose value for the square is not that for a "dist" object. The square's value may be
# what the user means, so this is one message and not a warning. R/compat-dist.R serves packages.
# `generation` counts from the method back to its caller.
inform_square <- function(x, generation = 1L) {
  first <- is_array(x) && is.null(state$told_square) && is_distances(x) &&
    !describe(x@address)$lazy
  if (first && !isNamespace(topenv(parent.frame(generation + 1L)))) {
    state$told_square <- TRUE
    inform(paste0(
      "The result of dist() is a square matrix, so this counts each pair twice and the diagonal.\n",
      "Use as.dist(d) for each pair once, as in base R."
    ))
  }
}

# The two operands of a covariance. To base R a "dist" object is the vector of its pairs, and beside
# one our distances are too.
as_pairs_beside_dist <- function(x, y) {
  both <- list(x, y)
  is_pairs <- function(z) holds_distances(z) || (is_array(z) && is_vector(z))
  if (!any(vapply(both, inherits, NA, "dist")) || !is_pairs(x) || !is_pairs(y)) {
    return(both)
  }
  lapply(both, function(z) {
    if (!is_array(z)) as.vector(z) else if (is_vector(z)) z else pairs_of(z)
  })
}
