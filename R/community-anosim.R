#' Analysis of similarities
#'
#' `anosimGpu()` compares the ranks of the distances between groups with those within them, and
#' tests the difference by permuting the groups (ANOSIM: Clarke, 1993). Its result is that of
#' `vegan::anosim()`.
#'
#' The statistic is the difference of the two mean ranks, divided by half the number of pairs, so it
#' lies between -1 and 1. Tied distances share their [mean rank][clstats-order]. The result holds
#' each pair's rank and class for `plot()`, in 12 bytes of host memory a pair.
#'
#' @param x A stored result of [dist()], an element-wise function of one, an R `"dist"` object or a
#'   symmetric matrix. No distance may be missing or infinite.
#' @param grouping A group for each sample. There must be two groups or more, and one of them must
#'   have two samples or more.
#' @inheritParams permanovaGpu
#' @return A list of class `"anosim"`, with the `statistic`, its p-value as `signif`, the
#'   permutations' statistics as `perm`, and `dis.rank` and `class.vec` for the pairs.
#' @seealso [permanovaGpu()], [mantelGpu()], [silhouettes][clstats-silhouette]
#' @examplesIf nrow(listContexts()) > 0
#' \donttest{
#' set.seed(1)
#' anosimGpu(dist(vclMatrix(scale(USArrests))), state.region, permutations = 199)
#' }
#' @export
anosimGpu <- function(x, grouping, permutations = 999, strata = NULL) {
  d <- as_distances(x, lazy = FALSE)
  grouping <- check_grouping(as_r_value(grouping), "grouping", d, "x")
  if (nlevels(grouping) < 2L) {
    abort("argument", "`grouping` has fewer than two groups, so there is nothing to test.")
  }
  groups <- as.integer(grouping)
  within <- sum(choose(tabulate(groups), 2))
  if (within == 0) abort("argument", "`grouping` has no group of two samples or more.")
  design <- choose_permutations(permutations, d, "x", strata)
  ranks <- as_type(rank(finite_pairs(d, "x"), keep = TRUE), widest_real(d))
  pairs <- length(ranks)
  classes <- .Call(cpp_pair_classes, groups)

  # Centred ranks add up to 0, so those within groups tell the rest.
  centred <- as_triangle(ranks - (pairs + 1) / 2, nrow(d))
  sums <- sums_within_groups(centred, groups, classes, design$orders)
  r <- matrix(-sums * (1 / within + 1 / (pairs - within)) / (pairs / 2))
  attributes(classes) <- list(levels = c("Between", levels(grouping)), class = "factor")
  permuted <- nrow(r) > 1L
  as_vegan_result(class = "anosim", list(
    call = without_values(match.call()), signif = if (permuted) permutation_p_values(r, d) else NA,
    perm = if (permuted) r[-1L] else NA, permutations = nrow(r) - 1L, statistic = r[[1L]],
    class.vec = classes, dis.rank = read_vector(ranks@address),
    dissimilarity = if (is_array(x)) metadata(x, "dist")$method else attr(x, "method"),
    control = design$control
  ))
}

# For a few groups these are quadratic forms in their indicators. For many they are Mantel's sums,
# whose cost does not depend on the groups.
sums_within_groups <- function(d, groups, classes, orders) {
  shared <- base::which(tabulate(groups) > 1L)
  if (length(shared) <= gather_cost) {
    columns <- indicators(groups, shared)
    data <- list(d = d, columns = columns, squared = FALSE, moves_distances = FALSE)
    forms <- permuted_statistics(prepare_quadratic_forms, data, orders, length(shared))
    return(base::rowSums(forms) / 2)
  }
  together <- as_triangle(placed(classes > 1L, result_placement(d)), nrow(d))
  permuted_statistics(prepare_cross_products, list(d = together, other = d), orders, gather_cost)
}
