#' Sorting, ordering and ranking
#'
#' As [base::sort()], [base::order()] and [base::rank()], by a stable radix sort on the device. A
#' matrix counts as one long vector; [apply()][clstats-margins] takes each row or column.
#' `order()` and `rank()` mask base R's, and hand ordinary R objects over to them.
#'
#' These cases **copy to the host** and run there:
#'
#' * `sort()` with `partial` or `index.return`, and `rank()` with `ties.method = "random"`;
#' * complex numbers, and keys of `order()` that are not numbers, logicals or factors;
#' * more than `2^31 - 1` elements, or more than the device has room to sort, at 50 bytes for a
#'   double and 34 for another type;
#' * on a device without double precision, keys that are R's doubles, and the average ranks of more
#'   than `2^23` elements.
#'
#' Names are kept in host memory, so sorting a named vector brings its order there.
#'
#' @param x A matrix or vector of this package.
#' @param ... For `order()`, the keys, of which at least one is ours, and then `keep`. For `sort()`,
#'   further arguments of [sort.int()].
#' @param decreasing,na.last,ties.method As in base R.
#' @param method Makes no difference on the device.
#' @param keep Whether the result is a vector of the family of `x`, and so can stay on the device.
#' @return An R vector, or with `keep` one of this package.
#' @name clstats-order
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclVector(c(3, 1, NA, 3))
#' sort(x)
#' \donttest{
#' rank(x, na.last = "keep")
#' x[order(x, decreasing = TRUE, keep = TRUE), keep = TRUE]
#' }
NULL

ties_methods <- c("average", "first", "last", "max", "min", "random")

# The pointer of a view whose columns are the rows (1), the columns (2) or all (NULL) of x.
lines_of <- function(x, margin = NULL) {
  if (is.null(margin)) {
    return(flattened(x))
  }
  if (margin == 1L) .Call(cpp_transposed, x@address) else x@address
}

can_sort <- function(x, margin = NULL) !is_complex(x) && .Call(cpp_can_sort, lines_of(x, margin))

count_missing <- function(x) if (anyNA(x)) sum(is.na(x)) else 0L

check_na_last <- function(na.last, also = NULL) {
  if (!is.null(also) && is_word(na.last, also)) {
    return(also)
  }
  if (is.atomic(na.last) && length(na.last) == 1L && is.na(na.last)) NA else check_flag(na.last)
}

# A new matrix, as the user gets it.
matrix_result <- function(address, dimnames, keep) {
  if (keep) wrap(address, dimnames = dimnames) else read_matrix(address, dimnames)
}

# The first `count` elements of a new column, as the user gets them.
leading_elements <- function(address, count, keep, names = NULL) {
  if (count < describe(address)$rows) {
    address <- .Call(cpp_block, address, 1, count, 1, 1)
    if (keep) address <- copy_of(address)
  }
  if (keep) named_vector(address, names) else read_vector(address, names)
}

#' @rdname clstats-order
#' @export
sort.clArray <- function(x, decreasing = FALSE, na.last = NA, ..., keep = FALSE) {
  inform_square(x)
  keep <- check_flag(keep)
  if (!(...length() == 0L || identical(...names(), "method")) || !can_sort(x)) {
    return(kept_if(keep, sort(x[], decreasing = decreasing, na.last = na.last, ...), x))
  }
  if (...length() > 0L) with_error_class("argument", sort(0, ...))
  check_reader(x)
  decreasing <- check_flag(decreasing)
  na.last <- check_na_last(na.last)
  if (!is.null(names(x))) {
    return(x[order(x, na.last = na.last, decreasing = decreasing), keep = keep])
  }
  count <- length(x)
  sorted <- .Call(cpp_sort, flattened(x), decreasing, isFALSE(na.last), keep)
  drops <- is.na(na.last) && count > 0L &&
    is.na(read_vector(.Call(cpp_block, sorted, count, count, 1, 1)))
  leading_elements(sorted, if (drops) count - count_missing(x) else count, keep)
}

# A key of order() as an object of the package, or NULL if the device cannot sort by it.
as_sort_key <- function(key, context) {
  if (is.factor(key)) key <- as.integer(key)
  if (!is_array(key)) {
    if (is.object(key) || !is_storable(key) || (is.double(key) && !has_double(context))) {
      return(NULL)
    }
    key <- gpuVector(as.vector(key), type = base::typeof(key), ctx_id = context)
  }
  if (can_sort(key)) wrap(flattened(key), vector = TRUE)
}

order_on_device <- function(keys, na.last, decreasing, place, keep) {
  count <- unique(vapply(keys, length, 0))
  if (length(count) > 1L) abort("shape", "argument lengths differ")
  if (!length(decreasing) %in% c(1L, length(keys))) {
    refuse_argument("decreasing", "TRUE or FALSE, or one of those for each key", decreasing)
  }
  decreasing <- rep_len(vapply(decreasing, check_flag, NA, "decreasing"), length(keys))
  incomplete <- if (is.na(na.last)) Filter(anyNA, keys)
  if (length(incomplete) > 0L) {
    # Sorted by first, these go to the end, which is then cut off.
    dropped <- Reduce(`|`, lapply(incomplete, is.na))
    count <- count - sum(dropped)
    keys <- c(list(dropped), keys)
    decreasing <- c(FALSE, decreasing)
  }
  addresses <- lapply(keys, function(key) key@address)
  positions <- .Call(cpp_order, addresses, decreasing, isFALSE(na.last), keep && place$on_device)
  leading_elements(positions, count, keep)
}

#' @rdname clstats-order
#' @export
order <- function(..., na.last = TRUE, decreasing = FALSE, method = c("auto", "shell", "radix")) {
  given <- list(...)
  if (!any_array(given)) {
    return(base::order(..., na.last = na.last, decreasing = decreasing, method = method))
  }
  # `keep` is not an argument, because a data frame in do.call() may have a column of that name.
  has_keep <- "keep" %in% names(given) && !is_array(given[["keep"]])
  keep <- has_keep && check_flag(given[["keep"]], "keep")
  if (has_keep) given[["keep"]] <- NULL
  method <- with_error_class("argument", match.arg(method))
  ours <- unname(Filter(is_array, given))
  place <- if (!any(vapply(ours, is_complex, NA))) do.call(result_placement, ours)
  keys <- if (!is.null(place)) lapply(given, as_sort_key, place$context)
  if (is.null(keys) || any(vapply(keys, is.null, NA))) {
    settings <- list(na.last = na.last, decreasing = decreasing, method = method)
    values <- lapply(given, as_r_value)
    out <- with_error_class("argument", do.call(base::order, c(values, settings)))
    return(kept_if(keep, out, ours[[1L]]))
  }
  for (key in ours) check_reader(key)
  order_on_device(keys, check_na_last(na.last), decreasing, place, keep)
}

# The pointer of the ranks within each line, where missing values count as with na.last = TRUE,
# FALSE or "keep". NULL if the device cannot find them.
line_ranks <- function(x, margin, na.last, ties, keep, real = NULL) {
  if (ties == "random" || !can_sort(x, margin)) {
    return(NULL)
  }
  lines <- lines_of(x, margin)
  facts <- describe(lines)
  if (ties == "average" && is.null(real)) {
    real <- widest_real(x)
    if (real == "float" && facts$rows > 2^23) {
      return(NULL)
    }
  }
  type <- if (ties == "average") real else "integer"
  method <- match(ties, ties_methods)
  .Call(cpp_rank, lines, method, isFALSE(na.last), is_word(na.last, "keep"), type, keep)
}

check_ties <- function(ties) {
  if (length(ties) > 1L && setequal(ties, ties_methods)) ties <- ties[[1L]]
  check_abbreviation(ties, ties_methods, "`ties.method`")
}

#' @rdname clstats-order
#' @export
rank <- function(x, na.last = TRUE,
                 ties.method = c("average", "first", "last", "random", "max", "min"),
                 keep = FALSE) {
  if (!is_array(x)) {
    return(base::rank(x, na.last, ties.method))
  }
  inform_square(x)
  keep <- check_flag(keep)
  na.last <- check_na_last(na.last, "keep")
  ties <- check_ties(ties.method)
  ranks <- line_ranks(x, NULL, na.last, ties, keep)
  if (is.null(ranks)) {
    return(kept_if(keep, base::rank(x[], na.last, ties), x, widest_real(x)))
  }
  check_reader(x)
  if (is.na(na.last) && anyNA(x)) {
    return(named_vector(ranks, names(x))[!is.na(wrap(flattened(x), TRUE)), keep = keep])
  }
  leading_elements(ranks, length(x), keep, names(x))
}
