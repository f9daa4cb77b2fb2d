# Spearman's and Kendall's methods for cov() and cor(), which see only the ranks in each column.

# In the family of x, with NA where x is missing. Averages have the type of x, which is real.
column_ranks <- function(x, ties = "average") {
  type <- type_of(x)
  ranks <- line_ranks(x, 2L, "keep", ties, TRUE, type)
  if (is.null(ranks)) {
    on_host <- base::apply(x[], 2L, base::rank, "keep", ties)
    return(kept_if(TRUE, matrix(on_host, nrow(x)), x))
  }
  wrap(ranks)
}

# Kendall's scores of integer ranks: concordant less discordant pairs of rows. For each column of a
# with each of b, or if `paired` with the same one.
kendall_scores <- function(a, b, type, paired = FALSE) {
  as_type(wrap(.Call(cpp_concordances, a@address, b@address, paired), vector = paired), type)
}

# As centred_products(). R counts each pair of rows twice, and does not divide.
kendall_products <- function(x, y, correlate) {
  type <- type_of(x)
  a <- column_ranks(x, "min")
  b <- if (is.null(y)) a else column_ranks(y, "min")
  products <- kendall_scores(a, b, type)
  squares <- if (is.null(y)) {
    rep(list(diag(products)[]), 2L)
  } else if (correlate) {
    lapply(list(a, b), function(z) kendall_scores(z, z, type, paired = TRUE)[])
  }
  list(products = products, squares = squares, in_range = TRUE, divisor = 1 / 2)
}

# As paired_products().
paired_kendall_products <- function(x, y) {
  a <- column_ranks(x, "min")
  b <- column_ranks(y, "min")
  scores <- function(a, b) kendall_scores(a, b, type_of(x), paired = TRUE)
  list(products = scores(a, b), x_squares = scores(a, a)[], y_squares = scores(b, b)[])
}
