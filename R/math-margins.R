#' Summaries of rows and columns
#'
#' `rowSums()`, `colSums()`, `rowMeans()` and `colMeans()` run on the device, and their results stay
#' there, as in gpuR.
#'
#' `apply()` gives an R object, as in base R. It runs on the device for these functions, with these
#' further arguments:
#'
#' | `FUN` | Arguments |
#' | --- | --- |
#' | `sum`, `mean`, `prod`, `min`, `max`, `range`, `any`, `all`, `var`, `sd`, `median` | `na.rm` |
#' | `cumsum`, `cumprod`, `cummin`, `cummax` | |
#' | `sort`, `order` | `decreasing`, `na.last` |
#' | `rank` | `na.last`, and any `ties.method` but `"random"` |
#' | `quantile` | All |
#' | `mad` | All but `center` |
#'
#' With any of them, `keep = TRUE` leaves the result in the family of `X`.
#'
#' For another function or argument, `apply()` **copies the matrix to the host** and runs there. So
#' it does if `na.last = NA`, the default of `sort()`, drops a missing value, since the results may
#' then differ in length, or if one row or column is [too long to sort][clstats-order].
#'
#' @param x,X A matrix of this package.
#' @param na.rm Whether to ignore missing values.
#' @param dims Must be 1.
#' @param MARGIN,FUN,...,simplify As for [base::apply()].
#' @return A vector of the family of `x`, which is float for float input and otherwise double.
#'   `apply()` returns an R object, unless it is kept.
#' @name clstats-margins
#' @include class-definitions.R
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(airquality)
#' colMeans(x, na.rm = TRUE)
#' \donttest{
#' apply(x, 2, sd, na.rm = TRUE)
#' apply(x, 2, median, na.rm = TRUE)
#' apply(x, 2, rank, keep = TRUE)
#' }
NULL

reduce_margin <- function(x, name, margin, na.rm = FALSE) {
  address <- .Call(cpp_reduce, x@address, name, margin == 1L, na.rm) %||%
    reduce_lazy_margin(x, name, margin, na.rm)
  named_vector(address, dimnames(x)[[margin]])
}

margin_method <- function(name, margin) {
  force(name)
  force(margin)
  function(x, na.rm = FALSE, dims = 1, ...) {
    check_whole(dims, 1, 1)
    check_no_dots(...)
    reduce_margin(x, name, margin, check_flag(na.rm))
  }
}

#' @rdname clstats-margins
#' @export
setMethod("rowSums", "clMatrix", margin_method("sum", 1L))

#' @rdname clstats-margins
#' @export
setMethod("colSums", "clMatrix", margin_method("sum", 2L))

#' @rdname clstats-margins
#' @export
setMethod("rowMeans", "clMatrix", margin_method("mean", 1L))

#' @rdname clstats-margins
#' @export
setMethod("colMeans", "clMatrix", margin_method("mean", 2L))

# As sums_of_squares(), about the means. A line with an infinite value has none.
squares_about_means <- function(x, margin) {
  found <- sums_of_squares(x, margin)
  found$sums[!is.finite(found$centres)] <- NaN
  found
}

# The variance of each row or column, as R values: `scaled` times the square of `units`.
scaled_variances <- function(x, margin, na.rm) {
  counts <- reduce_margin(!is.na(x), "sum", margin)[]
  found <- squares_about_means(x, margin)
  scaled <- found$sums / (counts - 1)
  scaled[counts < if (na.rm) 2 else max(2, dim(x)[[3L - margin]])] <- NA
  list(scaled = scaled, units = found$units)
}

# "var" or "sd" of each row or column. The second may be in range where the first is not.
margin_spreads <- function(x, name, margin, na.rm) {
  found <- scaled_variances(x, margin, na.rm)
  found$units * if (name == "sd") sqrt(found$scaled) else found$scaled * found$units
}

# The dimnames of apply()'s result, if each line's has the labels `inner`. Base R names its rows
# after the other margin, if that has as many labels.
applied_labels <- function(inner, labels, margin) {
  rows <- list(inner)
  other <- labels[3L - margin]
  if (length(other[[1L]]) == length(inner)) names(rows) <- names(other)
  out <- c(rows, labels[margin] %||% list(NULL))
  if (!is.null(names(out)) || any(lengths(out) > 0L)) out
}

# What apply() gives for the function `name`.
apply_on_device <- function(x, margin, name, na.rm) {
  each <- function(reduction, of = x, skip = na.rm) reduce_margin(of, reduction, margin, skip)[]
  if (name %in% c("any", "all")) {
    truth <- to_logical(x)
    reduction <- if (name == "any") "max" else "min"
    known <- each(reduction, truth, TRUE) == 1
    known[is.na(known)] <- name == "all"
    known[!na.rm & known == (name == "all") & is.na(each(reduction, truth))] <- NA
    return(known)
  }
  out <- switch(name,
    var = ,
    sd = margin_spreads(x, name, margin, na.rm),
    range = rbind(each("min"), each("max")),
    each(name)
  )
  if (name %in% c("min", "max", "range") && na.rm && anyNA(out)) {
    warn("no non-missing values in a row or column; returning infinite extremes")
    none <- c(min = Inf, max = -Inf)[if (name == "range") 1:2 else name]
    out[is.na(out)] <- rep_len(none, length(out))[is.na(out)]
  }
  if (name == "range") dimnames(out) <- applied_labels(NULL, dimnames(x), margin)
  if (name == "sum" && is_whole(x)) integers_if_they_fit(out) else out
}

applied_reductions <- c("sum", "mean", "prod", "min", "max", "range", "any", "all", "var", "sd")

# For one of the functions that the device knows, by its name. The dot keeps that from the user's.
apply_known <- function(X, MARGIN, FUN, ..., .name, simplify, keep = FALSE) {
  keep <- check_flag(keep)
  eligible <- isTRUE(simplify) && length(X) > 0L && is_number(MARGIN) && MARGIN %in% 1:2
  if (eligible && !.name %in% applied_reductions) {
    out <- if (!is_complex(X)) apply_to_lines(X, MARGIN, .name, list(...), keep)
    if (!is.null(out)) {
      return(out)
    }
  } else if (eligible && (...length() == 0L || identical(...names(), "na.rm"))) {
    na.rm <- check_flag(c(..., FALSE)[[1L]], "na.rm")
    return(kept_if(keep, apply_on_device(X, MARGIN, .name, na.rm), X))
  }
  kept_if(keep, base::apply(X[], MARGIN, FUN, ..., simplify = simplify), X)
}

#' @rdname clstats-margins
#' @export
setMethod("apply", "clMatrix", function(X, MARGIN, FUN, ..., simplify = TRUE) {
  FUN <- with_error_class("argument", match.fun(FUN))
  name <- base_function_name(FUN, applied_reductions) %||% line_function_name(FUN)
  if (is.null(name)) {
    return(base::apply(X[], MARGIN, FUN, ..., simplify = simplify))
  }
  apply_known(X, MARGIN, FUN, ..., .name = name, simplify = simplify)
})
