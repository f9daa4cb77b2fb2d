#' Silhouettes
#'
#' `cluster::silhouette(x, dist)` runs on the device if `dist` is the result of [dist()] or
#' [distLazy()], or an element-wise function of one. The result is cluster's, for its `summary()`
#' and `plot()`. Ordinary R distances go to cluster's own code, so give `gpuMatrix(d)` to use the
#' device for those.
#'
#' The distances from each sample are summed group by group (Rousseeuw, 1987). Lazy distances are
#' never stored, and take memory in proportion to the rows. Their sums can spread over
#' [workers][clstats-workers]. No distance may be missing or infinite.
#'
#' `x` holds a whole number for each sample. As in cluster, the result is `NA` if there is one
#' group, or as many groups as samples, and a sample that is alone in its group has the width 0.
#'
#' @name clstats-silhouette
#' @seealso [hclust()][clstats-hclust], [anosimGpu()]
#' @rawNamespace S3method(cluster::silhouette, numeric, silhouette_of_groups)
#' @examplesIf nrow(listContexts()) > 0 && requireNamespace("cluster", quietly = TRUE)
#' \donttest{
#' widths <- cluster::silhouette(as.integer(iris$Species), distLazy(iris[1:4]))
#' summary(widths)$clus.avg.widths
#' }
NULL

# cluster's generic dispatches on the groups, so this is its method for all numbers.
silhouette_of_groups <- function(x, dist, dmatrix, ...) {
  d <- if (!missing(dist)) dist else if (!missing(dmatrix)) dmatrix
  if (!is_array(d)) {
    return(NextMethod())
  }
  d <- as_distances(d, "dist")
  check_one_each(length(x), "x", d, "dist")
  if (!all(is.finite(x) & x == round(x))) {
    abort("argument", "`x` must hold a whole number for each sample, and no NA.")
  }
  codes <- sort(unique(as.vector(x)))
  if (length(codes) < 2L || length(codes) == length(x)) {
    return(NA)
  }
  found <- silhouette_widths(d, match(x, codes))
  call <- match.call()
  call[[1L]] <- quote(silhouette.default)
  structure(
    cbind(cluster = as.vector(x), neighbor = codes[found$neighbour], sil_width = found$width),
    codes = if (any(codes != seq_along(codes))) codes,
    Ordered = FALSE, call = call, class = "silhouette"
  )
}

# `groups` count from 1.
silhouette_widths <- function(d, groups) {
  n <- length(groups)
  members <- split(seq_len(n), groups)
  sizes <- lengths(members, use.names = FALSE)
  own <- numeric(n)
  nearest <- rep(Inf, n)
  neighbour <- integer(n)
  report <- progress_reporter()
  on.exit(end_progress())
  done <- 0
  # The lazy distances to some groups cost in proportion to their members.
  separable <- !is.null(.Call(cpp_lazy_submatrix, d@address, NULL, NULL))
  for (batch in group_batches(sizes, separable)) {
    chosen <- unlist(members[batch], use.names = FALSE)
    weights <- indicators(if (separable) groups[chosen] else groups, batch)
    sums <- with_progress_listener(
      function(fraction) report((done + fraction * length(chosen)) / n),
      if (separable) lazy_column_product(d, chosen, weights) else product_values(d, weights)
    )
    for (k in seq_along(batch)) {
      inside <- members[[batch[[k]]]]
      means <- sums[, k] / length(inside)
      own[inside] <- if (length(inside) > 1L) sums[inside, k] / (length(inside) - 1) else 0
      check_no_missing(sum(means), "dist")
      means[inside] <- Inf
      nearer <- base::which(means < nearest)
      nearest[nearer] <- means[nearer]
      neighbour[nearer] <- batch[[k]]
    }
    done <- done + length(chosen)
    report(done / n)
  }
  width <- (nearest - own) / base::pmax(own, nearest)
  width[sizes[groups] == 1L | own == nearest] <- 0
  list(neighbour = neighbour, width = width)
}

product_values <- function(x, y) read_matrix((x %*% y)@address)

# d[, chosen] %*% weights, for lazy distances. The rows that meet the diagonal are taken apart,
# since a method need not give 0 there. They are cut out of the rest only if that repays the copy.
lazy_column_product <- function(d, chosen, weights) {
  times <- function(rows, cols) {
    product_values(wrap(.Call(cpp_lazy_submatrix, d@address, rows, cols)), weights)
  }
  if (16 * length(chosen) < nrow(d)) {
    out <- times(NULL, chosen)
  } else {
    out <- matrix(0, nrow(d), ncol(weights))
    if (length(chosen) < nrow(d)) out[-chosen, ] <- times(seq_len(nrow(d))[-chosen], chosen)
  }
  out[chosen, ] <- times(chosen, NULL)
  out
}

# Runs of groups that share a product. If the distances are `separable`, a run ends once it has a
# few cells of members, so that a large group is summed alone, inside the tiled loop.
group_batches <- function(sizes, separable) {
  most <- min(256, max(16, 2^25 %/% sum(sizes)))
  batch <- integer(length(sizes))
  first <- 1L
  held <- 0
  for (group in seq_along(sizes)) {
    if (group - first >= most || (separable && held + sizes[[group]] > 2048)) {
      first <- group
      held <- 0
    }
    held <- held + sizes[[group]]
    batch[[group]] <- first
  }
  unname(split(seq_along(sizes), batch))
}
