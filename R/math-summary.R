# Reductions over all elements. Sums use compensated summation.

#' Summaries of all elements
#'
#' `sum()`, `prod()`, `min()`, `max()`, `range()`, `any()`, `all()`, `mean()`, `anyNA()`, `which()`,
#' `which.min()` and `which.max()` run on the device and return R values, as base R would. Sums keep
#' what each addition loses, so their error does not grow with the number of elements.
#'
#' R looks for a method only in the first argument: write `max(x, 0)`, not `max(0, x)`.
#'
#' @param ... Matrices or vectors of this package, and R values.
#' @param x A matrix or vector of this package. For `which()` it must be logical.
#' @param na.rm,arr.ind,useNames As in base R.
#' @param trim As for [mean()]. A trimmed mean is computed on the host.
#' @return An R value.
#' @name clstats-summaries
#' @include class-definitions.R
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(airquality)
#' range(x, na.rm = TRUE)
#' mean(is.na(x))
#' which(x > 330, arr.ind = TRUE)
#' which.max(x)
NULL

reduce_all <- function(x, name, na.rm = FALSE) {
  .Call(cpp_reduce_all, x@address, name, na.rm) %||% reduce_lazy_all(x, name, na.rm)
}

integers_if_they_fit <- function(values) {
  if (all(abs(values) <= .Machine$integer.max, na.rm = TRUE)) storage.mode(values) <- "integer"
  values
}

# A few R values whose summary is that of x.
partial_summary <- function(x, generic, na.rm) {
  extreme <- function(name, of = x, skip = na.rm) {
    value <- reduce_all(of, name, skip)
    if (length(x) == 0L || (skip && is.na(value))) value[0L] else value
  }
  values <- switch(generic,
    sum = ,
    prod = reduce_all(x, generic, na.rm),
    min = ,
    max = extreme(generic),
    range = c(extreme("min"), extreme("max")),
    {
      name <- if (generic == "any") "max" else "min"
      if (!is_whole(x) && length(x) > 0L) warn("coercing argument of type 'double' to logical")
      truth <- to_logical(x)
      return(as.logical(c(extreme(name, truth, TRUE), extreme(name, truth))))
    }
  )
  if (is_whole(x) && generic != "prod") integers_if_they_fit(values) else values
}

#' @rdname clstats-summaries
#' @export
Summary.clArray <- function(..., na.rm = FALSE) {
  values <- list(...)
  value <- .Call(cpp_real_summary, .Generic, values, na.rm)
  if (!is.null(value)) {
    return(value)
  }
  na.rm <- check_flag(na.rm)
  if (.Generic %in% c("sum", "prod", "min", "range")) inform_square(..1)
  if (length(values) == 1L && .Generic %in% c("sum", "prod", "min", "max")) {
    value <- partial_summary(..1, .Generic, na.rm)
    return(if (length(value) == 1L) value else do.call(.Generic, list(value)))
  }
  finite <- .Generic == "range" && isTRUE(values[["finite"]])
  own <- vapply(values, is_array, NA)
  values[own] <- lapply(values[own], function(x) {
    if (finite) x <- ifelse(is.finite(x), x, NA)
    partial_summary(x, .Generic, na.rm || finite)
  })
  if (!na.rm || !.Generic %in% c("sum", "prod")) {
    return(do.call(.Generic, c(values, na.rm = na.rm)))
  }
  # Inf - Inf is NaN even with na.rm.
  do.call(.Generic, c(values[own], if (!all(own)) do.call(.Generic, c(values[!own], na.rm = TRUE))))
}

#' @rdname clstats-summaries
#' @export
mean.clArray <- function(x, trim = 0, na.rm = FALSE, ...) {
  inform_square(x)
  if (!identical(as.double(trim), 0)) {
    return(mean(x[], trim = trim, na.rm = na.rm))
  }
  reduce_all(x, "mean", check_flag(na.rm))
}

#' @export
anyNA.clArray <- function(x, recursive = FALSE) length(x) > 0L && is.na(reduce_all(x, "max"))

named_positions <- function(x, positions) {
  positions <- if (length(x) > .Machine$integer.max) positions else as.integer(positions)
  names(positions) <- names(x)[positions]
  positions
}

extreme_position <- function(x, name) {
  position <- reduce_all(x, name, TRUE)
  if (is.na(position)) integer() else named_positions(x, position)
}

#' @rdname clstats-summaries
#' @export
setMethod("which.min", "clArray", function(x) extreme_position(x, "which.min"))

#' @rdname clstats-summaries
#' @export
setMethod("which.max", "clArray", function(x) extreme_position(x, "which.max"))

#' @rdname clstats-summaries
#' @export
setMethod("which", "clArray", function(x, arr.ind = FALSE, useNames = TRUE) {
  if (type_of(x) != "logical") abort("type", "argument to 'which' is not logical")
  positions <- named_positions(x, .Call(cpp_which, x@address, FALSE))
  if (check_flag(arr.ind) && !is_vector(x)) {
    return(arrayInd(positions, dim(x), dimnames(x), useNames = check_flag(useNames)))
  }
  positions
})
