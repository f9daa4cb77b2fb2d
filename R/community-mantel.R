#' Mantel's test
#'
#' `mantelGpu()` correlates two sets of distances among the same samples, and tests the correlation
#' by permuting the samples of the first (Mantel, 1967). Its result is that of `vegan::mantel()`.
#'
#' It is quickest if both squares fit the device, in double where it has that. Otherwise they go
#' through it in blocks. Spearman's method first [ranks][clstats-order] the distances.
#'
#' @param xdis,ydis Stored results of [dist()], element-wise functions of those, R `"dist"` objects
#'   or symmetric matrices. No distance may be missing or infinite.
#' @param method `"pearson"` or `"spearman"`, or an abbreviation.
#' @inheritParams permanovaGpu
#' @return A list of class `"mantel"`, with the correlation as `statistic`, its p-value as `signif`,
#'   and the permutations' correlations as `perm`. If the distances of a set are all equal, these
#'   are `NA`, with a warning.
#' @seealso [permanovaGpu()], [anosimGpu()]
#' @examplesIf nrow(listContexts()) > 0
#' \donttest{
#' crime <- dist(vclMatrix(scale(USArrests)))
#' set.seed(1)
#' mantelGpu(crime, dist(as.data.frame(state.center)), permutations = 199)
#' }
#' @export
mantelGpu <- function(xdis, ydis, method = "pearson", permutations = 999, strata = NULL) {
  titles <- c(
    pearson = "Pearson's product-moment correlation", spearman = "Spearman's rank correlation rho"
  )
  method <- check_abbreviation(method, names(titles), "`method`")
  x <- as_distances(xdis, lazy = FALSE)
  y <- as_distances(ydis, lazy = FALSE)
  # R's distances join the others.
  if (!is_array(xdis)) x <- in_context_of(x, y)
  y <- in_context_of(y, x)
  check_one_each(nrow(y), "ydis", x, "xdis")
  if (nrow(x) < 3L) abort("shape", "Mantel's test needs at least three samples.")
  design <- choose_permutations(permutations, x, "xdis", strata)
  data <- list(d = standard_pairs(x, "xdis", method), other = standard_pairs(y, "ydis", method))
  r <- if (any(vapply(data, is.null, NA))) {
    warn("the standard deviation is zero")
    matrix(NA_real_, ncol(design$orders) + 1L)
  } else {
    permuted_statistics(prepare_cross_products, data, design$orders, gather_cost)
  }
  permuted <- nrow(r) > 1L
  as_vegan_result(class = "mantel", list(
    call = without_values(match.call()), method = titles[[method]], statistic = r[[1L]],
    signif = if (permuted) permutation_p_values(r, x) else NA, perm = if (permuted) r[-1L],
    permutations = nrow(r) - 1L, control = design$control
  ))
}

# A permutation's gathers take about as long as a product with so many columns.
gather_cost <- 24

in_context_of <- function(x, other) {
  facts <- describe(x@address)
  context <- describe(other@address)$context
  if (facts$context == context) {
    return(x)
  }
  wrap(copy_of(x@address, placement(context, FALSE, widest_real(other))))
}

# The pairs of a triangle, on the device if it has room to spare.
finite_pairs <- function(d, name) {
  pairs <- pairs_of(d)
  place <- working_placement(d, 4 * length(pairs), type_of(d))
  if (place$on_device && !describe(d@address)$on_device) {
    pairs <- wrap(copy_of(pairs@address, place), vector = TRUE)
  }
  check_no_missing(range(pairs), name)
  pairs
}

# A triangle whose pairs, or their ranks, have mean 0 and length 1. NULL if they are all equal.
standard_pairs <- function(d, name, method) {
  pairs <- finite_pairs(d, name)
  if (method == "spearman") pairs <- rank(pairs, keep = TRUE)
  pairs <- as_type(pairs, widest_real(d))
  ends <- range(pairs)
  if (ends[[1L]] == ends[[2L]]) {
    return(NULL)
  }
  deviations <- (pairs - mean(pairs)) / (ends[[2L]] - ends[[1L]])
  as_triangle(deviations / sqrt(sum(deviations^2)), nrow(d))
}

# A `prepare` for the sum over the pairs of `data$d`, permuted, times `data$other`.
prepare_cross_products <- function(data) {
  x <- for_products(data$d)
  y <- for_products(data$other)
  context <- describe(x@address)$context
  function(orders) {
    forward <- address_of(orders, context)
    inverse <- address_of(inverse_permutations(orders), context)
    terms <- wrap(.Call(cpp_permuted_products, x@address, y@address, forward, inverse))
    matrix(read_vector(colSums(terms)@address))
  }
}
