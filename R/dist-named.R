#' Distances for communities, compositions, ranks and places
#'
#' Beside the methods of [stats::dist()], these names serve as the `method` of [dist()],
#' [distance()], [distLazy()], [distApply()] and [knnGpu()]. The first twelve give the values of
#' `vegan::vegdist(x, method, na.rm = TRUE)`. Below, `a` and `b` are two rows, `A` and `B` their
#' sums, and `p = a / A` and `q = b / B`.
#'
#' | Method | Definition |
#' | --- | --- |
#' | `"bray"` | `sum(abs(a - b)) / (A + B)`, the Bray-Curtis dissimilarity |
#' | `"jaccard"` | `2 * bray / (1 + bray)`. For presence and absence, give `x > 0` |
#' | `"kulczynski"` | `1 - (m / A + m / B) / 2`, where `m = sum(pmin(a, b))` |
#' | `"gower"` | `mean(abs(a - b) / r)`, where `r` is each column's range, or 1 if that is 0 |
#' | `"hellinger"` | The Euclidean distance between `sqrt(p)` and `sqrt(q)` |
#' | `"chord"` | That between the rows, scaled to length 1 |
#' | `"chisq"` | `sqrt(sum((p - q)^2 / w))`, where `w` is each column's share of the grand total |
#' | `"horn"` | `1 - 2 * sum(p * q) / (sum(p^2) + sum(q^2))` |
#' | `"morisita"` | The same with `sum(a^2 - a) / (A^2 - A)` for `sum(p^2)`, and at least 0 |
#' | `"clark"` | `sqrt(mean(((a - b) / (a + b))^2))`, over the columns that are not both 0 |
#' | `"aitchison"` | The Euclidean distance between `log(a) - mean(log(a))` and the same of `b` |
#' | `"mahalanobis"` | That between whitened rows, by the pseudo-inverse of the covariances |
#' | `"hamming"` | `sum(a != b)`: a count, not a share |
#' | `"jensen-shannon"` | `sqrt(sum(p * log(p / m) + q * log(q / m)) / 2)`; `m = (p + q) / 2` |
#' | `"spearman"` | `1 - cor(a, b, method = "spearman")` |
#' | `"haversine"` | Kilometres along a great circle, on a sphere of radius 6371.0088 km |
#'
#' `"mahalanobis"` does not depend on the columns' units, and agrees with [stats::mahalanobis()].
#' vegan drops the directions whose variance is tiny beside the largest, so it differs where the
#' columns' scales are far apart, as in `state.x77`.
#'
#' For `"haversine"`, the two columns are the longitude and the latitude, in degrees.
#'
#' With two tables, the ranges of `"gower"` are those of both. The shares of `"chisq"` and the
#' covariances of `"mahalanobis"` are those of `y`, or in [knnGpu()] of `data`.
#'
#' A formula that subtracts from 1 is accurate to about 1e-15 (double) or 1e-6 (float) in absolute
#' terms, and so is a transformed row. For `"hellinger"` and `"chord"` on data with `NA`, that holds
#' for the squared distance.
#'
#' @section Missing values and doubtful data:
#' A column in which either row is `NA` is dropped for that pair, and the sum is not scaled up for
#' it. A pair with no column left is `NA`, and so is one for which vegan gives `NaN`. `"chisq"` and
#' `"jensen-shannon"` take `A` and `B` from all the values that each row has. `"spearman"` and
#' `"haversine"` give `NA` for a row with `NA`, and `"mahalanobis"` is an error. vegan itself drops
#' no column for `"chisq"` and `"aitchison"`.
#'
#' As in vegan, negative counts and empty rows draw a warning, and so do fractions for `"morisita"`.
#' With negative values, `"gower"`, `"clark"` and `"chisq"` keep to the table, and vegan may not.
#' `"aitchison"` needs positive data, so add a pseudocount to counts.
#'
#' @name clstats-distances
#' @seealso [A function as a distance][clstats-distance-functions]
#' @examplesIf nrow(listContexts()) > 0
#' eyes <- gpuMatrix(unclass(margin.table(HairEyeColor, 1:2)))
#' as.dist(dist(eyes, "bray"))
#' \donttest{
#' places <- quakes[1:3, c("long", "lat")]
#' distance(places, places, "haversine")[]
#' }
NULL

earth_radius_km <- 6371.0088

# `pairs` is a function of two rows, or a name in the native table. `rows` gives the function that
# transforms each table first, given both, of which the reference is the last. `shortcut` gives
# another such definition for data that allow it, given a function that tests the values of all
# the tables. Zeros must pass its tests, which do not see those that a sparse table leaves out.
# `doubts` are what to warn of.
named_metrics <- function() {
  counts <- c("negative", "empty")
  euclidean_after <- function(transform) list(rows = function(...) transform, pairs = "euclidean")
  # Rows of length 1 with nothing in common tie at the root of 2, which rounding must not break.
  chord_after <- function(transform) {
    list(rows = function(...) transform, pairs = function(a, b) {
      sqrt(ifelse(sum(a * b) == 0, 2, sum((a - b)^2)))
    })
  }
  list(
    bray = list(doubts = counts, pairs = function(a, b) sum(abs(a - b)) / sum(a + b)),
    jaccard = list(doubts = counts, pairs = function(a, b) {
      2 * sum(abs(a - b)) / (sum(a + b) + sum(abs(a - b)))
    }),
    kulczynski = list(doubts = counts, pairs = function(a, b) {
      1 - (sum(pmin(a, b)) / sum(a) + sum(pmin(a, b)) / sum(b)) / 2
    }),
    gower = list(rows = range_scaler, pairs = function(a, b) mean(abs(a - b))),
    hellinger = list(
      doubts = "empty",
      pairs = function(a, b) chord_of(sum(sqrt(a * b)), sum(a), sum(b)),
      shortcut = function(all_are) {
        if (all_are(is_complete) && all_are(function(x) !any(x < 0)) && !all_are(is_binary)) {
          chord_after(root_shares)
        }
      }
    ),
    chord = list(
      doubts = "empty",
      pairs = function(a, b) chord_of(sum(a * b), sum(a^2), sum(b^2)),
      shortcut = function(all_are) {
        if (all_are(is_complete) && !all_are(is_binary)) chord_after(unit_rows)
      }
    ),
    chisq = list(
      doubts = c("negative", "absent"), rows = profile_scaler,
      pairs = function(a, b) sqrt(sum((a - b)^2)),
      shortcut = function(all_are) {
        if (all_are(is_complete)) list(rows = profile_scaler, pairs = "euclidean")
      }
    ),
    horn = list(doubts = counts, pairs = function(a, b) {
      overlap_of(a, b, sum(a^2) / sum(a), sum(b^2) / sum(b), sum(a), sum(b))
    }),
    morisita = list(doubts = c(counts, "fractions"), pairs = function(a, b) {
      repeats <- function(row) sum(row * (row - 1)) / (sum(row) - 1)
      overlap_of(a, b, repeats(a), repeats(b), sum(a), sum(b))
    }),
    clark = list(doubts = counts, pairs = function(a, b) {
      sqrt(mean(((a - b) / (a + b))^2, na.rm = TRUE))
    }),
    aitchison = list(
      rows = function(...) centred_logs,
      pairs = function(a, b) sqrt(pmax(sum((a - b)^2) - sum(a - b) * mean(a - b), 0)),
      shortcut = function(all_are) if (all_are(is_complete)) euclidean_after(centred_logs)
    ),
    mahalanobis = list(rows = whitener, pairs = "euclidean"),
    hamming = list(pairs = function(a, b) sum(a != b)),
    "jensen-shannon" = list(doubts = counts, rows = function(...) shares, pairs = function(a, b) {
      gap <- (a - b) / (a + b)
      # A share that is zero, or lost beside the other, adds nothing.
      term <- function(p, up) ifelse(p == 0 | up == -1, 0, p * log1p(up))
      sqrt(pmax(sum(term(a, gap) + term(b, -gap)) / 2, 0))
    }),
    spearman = list(rows = function(...) row_ranks, pairs = "correlation"),
    haversine = list(rows = function(...) on_unit_sphere, keeps_na = TRUE, pairs = function(a, b) {
      2 * earth_radius_km * atan(sqrt(sum((a - b)^2) / sum((a + b)^2)))
    })
  )
}

is_complete <- function(x) !anyNA(x)

# Presences have exact sums, which keep ties that a transform would break.
is_binary <- function(x) all(x == 0 | x == 1)

chord_of <- function(product, a_squares, b_squares) {
  sqrt(2 * at_least_zero(1 - product / sqrt(a_squares * b_squares)))
}

# For Morisita's and Horn's indices. `a_repeats` is Simpson's index of a, times its total.
overlap_of <- function(a, b, a_repeats, b_repeats, a_total, b_total) {
  at_least_zero(1 - 2 * sum(a * b) / (a_repeats * b_total + b_repeats * a_total))
}

at_least_zero <- function(x) symbolic_call("pmax", x, 0)

# The "sum", "min" or "max" of each row or column, without NA, as R numbers.
line_summary <- function(x, name, margin) {
  if (is_sparse(x)) sparse_summaries(x, margin)[[name]] else reduce_margin(x, name, margin, TRUE)[]
}

row_totals <- function(x) line_summary(x, "sum", 1L)

shares <- function(x) x / row_totals(x)

root_shares <- function(x) sqrt(shares(x))

unit_rows <- function(x) {
  if (is_sparse(x)) {
    rows <- sparse_summaries(x, 1L)
    return(x / base::pmax(-rows$min, rows$max) / sqrt(rows$squares))
  }
  x <- x / reduce_margin(abs(x), "max", 1L)[]
  x / sqrt(row_totals(x^2))
}

centred_logs <- function(x) {
  if (any(line_summary(x, "min", 1L) <= 0, na.rm = TRUE)) {
    abort("argument", "\"aitchison\" needs positive data. Add a pseudocount, as in x + 1.")
  }
  logs <- log(x)
  logs - reduce_margin(logs, "mean", 1L, TRUE)[]
}

row_ranks <- function(x) t(column_ranks(t(x / 1)))

on_unit_sphere <- function(x) {
  latitude <- if (ncol(x) == 2L) view_of(x, 1, nrow(x), 2, 2) / 180
  if (is.null(latitude) || any(abs(latitude) > 0.5, na.rm = TRUE)) {
    abort("argument", paste(
      "\"haversine\" needs two columns, in degrees:",
      "the longitude, and then the latitude, from -90 to 90."
    ))
  }
  longitude <- view_of(x, 1, nrow(x), 1, 1) / 180
  cbind(cospi(latitude) * cospi(longitude), cospi(latitude) * sinpi(longitude), sinpi(latitude))
}

range_scaler <- function(tables) {
  extreme <- function(name, merge) {
    each <- lapply(tables, function(x) as.double(line_summary(x, name, 2L)))
    do.call(merge, c(unname(each), na.rm = TRUE))
  }
  low <- extreme("min", pmin)
  width <- extreme("max", pmax) - low
  function(x) eagerly(sweep, sweep(x, 2L, low), 2L, replace(width, width == 0, 1), "/")
}

# Empty rows and columns become zeros.
profile_scaler <- function(tables) {
  totals <- line_summary(tables[[length(tables)]], "sum", 2L)
  weights <- (sum(totals) / replace(totals, totals == 0, Inf))^0.5
  function(x) {
    sizes <- row_totals(x)
    eagerly(sweep, x / replace(sizes, sizes == 0, 1), 2L, weights, "*")
  }
}

# The columns are standardised first, so that their units do not decide the rank.
whitener <- function(tables) {
  y <- tables[[length(tables)]]
  what <- sprintf("The covariance matrix of %s columns", show_count(ncol(y)))
  .Call(cpp_require_host_memory, 8 * ncol(y)^2, what, "Choose another `method`.")
  if (nrow(y) < 2L || !all(vapply(tables, function(x) all(is.finite(x)), NA))) {
    abort("argument", "\"mahalanobis\" needs finite values, and two rows or more for a covariance.")
  }
  centre <- reduce_margin(y, "mean", 2L)[]
  spread <- margin_spreads(y, "sd", 2L, FALSE)
  standardise <- function(x) {
    eagerly(sweep, sweep(x, 2L, centre), 2L, replace(spread, spread == 0, Inf), "/")
  }
  axes <- eagerly(eigen, eagerly(cov, standardise(y)), symmetric = TRUE)
  variances <- axes$values[]
  least <- variances[[1L]] * if (type_of(axes$vectors) == "float") 1e-5 else 1e-12
  roots <- sqrt(replace(variances, variances <= least, Inf))
  function(x) standardise(x) %*% sweep(axes$vectors, 2L, roots, "/")
}

# The plain sums are quicker, and nearly always tell.
has_empty_line <- function(x, margin) {
  if (is_sparse(x)) {
    return(any(sparse_summaries(x, margin)$nonzero == 0))
  }
  sums <- if (margin == 1L) rowSums else colSums
  has_zero <- function(of) any(sums(of, na.rm = TRUE)[] == 0, na.rm = TRUE)
  has_zero(x) && has_zero(x != 0)
}

# `values` are the tables, or for sparse ones their stored values.
warn_of_doubts <- function(doubts, tables, values, method) {
  holds <- function(of, test) any(vapply(of, function(x) any(test(x), na.rm = TRUE), NA))
  found <- vapply(doubts, function(doubt) {
    switch(doubt,
      negative = holds(tables, function(x) 0 > if (is_array(x)) line_summary(x, "min", 1L) else x),
      empty = holds(tables, function(x) has_empty_line(x, 1L)),
      absent = has_empty_line(tables[[length(tables)]], 2L),
      fractions = holds(values, function(x) x != floor(x))
    )
  }, NA)
  what <- c(
    negative = "negative entries", empty = "empty rows", absent = "empty species (columns)",
    fractions = "non-integer entries"
  )
  warn(sprintf(
    "The data have %s, so distances by \"%s\" may be meaningless.", what[doubts[found]], method
  ))
}

# As prepare_metric(), with the method still to be traced.
prepare_named <- function(method, tables) {
  definition <- named_metrics()[[method]]
  values <- given <- tables
  if (all(lengths(tables) > 0)) {
    # R matrices stay so where they can, for a process that only hands work out.
    transforms <- !is.null(definition$rows) || !is.null(definition$shortcut)
    plain <- !any_array(tables) && !any(vapply(tables, is_sparse_matrix, NA))
    if (transforms || !plain) tables <- as_matrices(tables)
    stored <- function(given, x) if (is_sparse_matrix(given)) as_operand_like(given@x, x) else x
    values <- Map(stored, given, tables)
    warn_of_doubts(definition$doubts, tables, values, method)
    if (!is.null(definition$shortcut)) {
      all_are <- function(test) all(vapply(values, test, NA))
      definition <- definition$shortcut(all_are) %||% definition
    }
    if (!is.null(definition$rows)) {
      transform <- definition$rows(tables)
      values <- tables <- lapply(tables, function(x) with_row_labels(transform(x), rownames(x)))
    }
  }
  list(
    tables = tables, values = values, pairs = definition$pairs,
    drops_missing = is.null(definition$keeps_na)
  )
}
