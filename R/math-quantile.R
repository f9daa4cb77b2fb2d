#' Medians and quantiles
#'
#' As [stats::median()], [stats::quantile()] and [stats::mad()]. The device finds the order
#' statistics that they need, by radix selection, so `x` may be of any size and is not sorted. A
#' matrix counts as one long vector; [apply()][clstats-margins] takes each row or column. `mad()`
#' masks that of stats, and hands ordinary R objects over to it. Complex numbers go **to the host**.
#'
#' @param x A matrix or vector of this package.
#' @param na.rm,probs,names,type,digits,center,constant,low,high As in base R.
#' @param ... Not used.
#' @param keep Whether the result is a vector of the family of `x`.
#' @return An R vector, or with `keep` one of this package.
#' @references Hyndman, R. J. and Fan, Y. (1996). Sample quantiles in statistical packages.
#'   *The American Statistician* 50, 361--365.
#' @name clstats-quantile
#' @importFrom stats median quantile
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclVector(precip)
#' median(x)
#' quantile(x, c(0.1, 0.9))
#' \donttest{
#' mad(x)
#' }
NULL

# Below, a line is a row (margin 1) or a column (2) of x, or all of it (NULL). A fact about lines is
# given for each, or once if it is the same for all.

line_length <- function(x, margin) if (is.null(margin)) length(x) else dim(x)[[3L - margin]]

count_present <- function(x, margin) {
  gaps <- if (is.null(margin)) {
    flattened(x) # Stores a lazy matrix, or refuses it before the long count.
    count_missing(x)
  } else if (anyNA(x)) {
    as.vector(reduce_margin(is.na(x), "sum", margin)[])
  }
  line_length(x, margin) - gaps %||% 0L
}

# Selection reads the elements again for every 16 positions, and a sort costs about two such rounds.
selected_values <- function(x, positions) {
  wanted <- sort(unique(as.double(positions)))
  values <- if (length(wanted) > 16L && can_sort(x)) {
    read_vector(.Call(cpp_order_statistics, flattened(x), positions_for(x, wanted)))
  } else {
    .Call(cpp_select, x@address, wanted)
  }
  if (is_whole(x)) storage.mode(values) <- type_of(x)
  values[match(positions, wanted)]
}

positions_for <- function(x, positions) {
  storage.mode(positions) <- "integer"
  address_of(positions, describe(x@address)$context)
}

# An R matrix of the values at `positions` of each sorted line, which has `counts` of them. There is
# a column of positions for each count. Those beyond a line's ends stand for its ends.
order_statistics <- function(x, margin, positions, counts) {
  ends <- rep(counts, each = nrow(positions))
  positions[] <- base::pmax(1, base::pmin(positions, ends))
  values <- if (!is.null(margin)) {
    read_matrix(.Call(cpp_order_statistics, lines_of(x, margin), positions_for(x, positions)))
  } else {
    cbind(selected_values(x, if (counts > 0) positions)[seq_along(positions)])
  }
  values[, counts == 0] <- NA
  values
}

# `side` chooses the low (1) or the high (2) of two middle values, instead of their mean.
line_medians <- function(x, margin, na.rm, side = 1:2, counts = count_present(x, margin)) {
  if (!na.rm) counts[counts < line_length(x, margin)] <- 0L
  middle <- rbind((counts + 1) %/% 2, counts %/% 2 + 1)[side, , drop = FALSE]
  values <- order_statistics(x, margin, middle, counts)
  if (length(side) == 1L || all(counts %% 2 == 1 | counts == 0)) {
    return(values[1L, ])
  }
  replace(base::colMeans(values), counts == 0, NA)
}

# Where the quantile lies among `n` sorted values: at the position `below`, plus a `share` of the
# way to the next.
quantile_places <- function(n, p, type) {
  # Versions of R differ in whether rounding may move a place across a jump of the first types.
  exact <- type == 7L || (type <= 3L && quantile(1:10, 1 - 0.9, type = 2) == 1)
  slack <- if (exact) 0 else 4 * .Machine$double.eps
  place <- if (type <= 3L) {
    n * p - (type == 3L) / 2
  } else if (type == 7L) {
    1 + (n - 1) * p
  } else {
    a <- c(0, 1 / 2, 0, 1, 1 / 3, 3 / 8)[[type - 3L]]
    a + p * (n + 1 - a - if (type == 4L) 1 else a)
  }
  below <- floor(place + slack)
  share <- switch(min(type, 4L),
    as.double(place > below),
    (1 + (place > below)) / 2,
    as.double(place != below | below %% 2 == 1),
    (place - below) * (abs(place - below) >= slack)
  )
  list(below = below, share = share)
}

# A row for each probability, and a column for each line.
line_quantiles <- function(x, margin, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE,
                           type = 7, digits = 7) {
  probs <- as_r_value(probs)
  type <- check_whole(type, 1, 9)
  labels <- base::names(with_error_class("argument", quantile(0, probs, FALSE, names, 7, digits)))
  counts <- count_present(x, margin)
  if (!check_flag(na.rm) && any(counts < line_length(x, margin))) {
    abort("argument", "missing values and NaN's not allowed if 'na.rm' is FALSE")
  }
  known <- !is.na(probs)
  p <- base::pmax(0, base::pmin(1, replace(probs, !known, 0)))
  places <- quantile_places(rep(counts, each = length(p)), p, type)
  below <- matrix(places$below, length(p), length(counts))
  values <- order_statistics(x, margin, rbind(below, below + 1), counts)
  out <- values[seq_along(p), , drop = FALSE]
  above <- values[length(p) + seq_along(p), , drop = FALSE]
  share <- rep_len(places$share, length(out))
  out[share == 1] <- above[share == 1]
  between <- share > 0 & share < 1 & !(out == above) %in% TRUE
  # Base R's type, which for whole numbers depends on whether any were blended.
  if (any(between) || type == 7L || !(all(known) || type %in% c(1L, 3L))) {
    storage.mode(out) <- "double"
    between <- between & !is.na(out)
    out[between] <- ((1 - share) * out + share * above)[between]
  }
  out[!known, ] <- if (is.double(out)) as.double(probs[!known]) else NA
  rownames(out) <- labels
  out
}

line_mads <- function(x, margin, center = NULL, constant = 1.4826, na.rm = FALSE, low = FALSE,
                      high = FALSE) {
  na.rm <- check_flag(na.rm)
  constant <- plain_values(as_r_value(constant), "constant")
  sides <- c(check_flag(low), check_flag(high))
  counts <- count_present(x, margin)
  if (all(sides) && any((if (na.rm) counts else line_length(x, margin)) %% 2 == 0)) {
    abort("argument", "'low' and 'high' cannot be both TRUE")
  }
  center <- center %||% line_medians(x, margin, na.rm, counts = counts)
  # The mean of two floats need not be a float.
  x <- as_type(x, widest_real(x))
  if (!is.null(margin)) center <- broadcast(as_operand_like(center, x), margin, dim(x))
  deviations <- abs(x - center)
  # An infinite centre leaves NaN, which `na.rm` does not remove.
  usable <- counts * (count_present(deviations, margin) == counts)
  side <- if (any(sides)) which(sides)[[1L]] else 1:2
  constant * line_medians(deviations, margin, na.rm, side, usable)
}

#' @rdname clstats-quantile
#' @export
median.clArray <- function(x, na.rm = FALSE, ..., keep = FALSE) {
  inform_square(x)
  if (is_complex(x)) {
    return(median(x[], na.rm = na.rm, ...))
  }
  check_reader(x)
  kept_if(check_flag(keep), line_medians(x, NULL, check_flag(na.rm)), x)
}

#' @rdname clstats-quantile
#' @export
quantile.clArray <- function(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, type = 7,
                             digits = 7, ..., keep = FALSE) {
  inform_square(x)
  if (is_complex(x)) {
    return(quantile(x[], probs, na.rm, names, type, digits, ...))
  }
  check_reader(x)
  out <- line_quantiles(x, NULL, probs, na.rm, names, type, digits)
  kept_if(check_flag(keep), stats::setNames(c(out), rownames(out)), x)
}

#' @rdname clstats-quantile
#' @export
mad <- function(x, center = median(x), constant = 1.4826, na.rm = FALSE, low = FALSE, high = FALSE,
                keep = FALSE) {
  if (!is_array(x) || is_complex(x)) {
    x <- as_r_value(x)
    if (missing(center)) {
      return(stats::mad(x, constant = constant, na.rm = na.rm, low = low, high = high))
    }
    return(stats::mad(x, center, constant, na.rm, low, high))
  }
  inform_square(x)
  given <- if (!missing(center)) center
  out <- line_mads(wrap(flattened(x), TRUE), NULL, given, constant, na.rm, low, high)
  kept_if(check_flag(keep), out, x)
}
