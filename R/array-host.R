#' Functions that run on the host
#'
#' These copy a matrix or vector of this package to the host, and give base R's result for the copy:
#'
#' * `c()`, `append()`, `rep()`, `rev()`, `seq()`, `subset()` and `lengths()`;
#' * `I()`, `noquote()` and `Pair()`;
#' * `xtfrm()`, `unique()`, `duplicated()`, `anyDuplicated()`, `diff()` and `cut()`;
#' * `summary()`, `format()` and `all.equal()`;
#' * `na.omit()`, `na.exclude()` and `na.fail()`;
#' * `marginSums()`, `margin.table()` and `chisq.test()`;
#' * `ts()`, `as.ts()`, `lag()`, `time()`, `window()` and `spec.taper()`.
#'
#' `proportions()` and `prop.table()` take a margin's sums there too, but give an object of this
#' package.
#'
#' Functions of other packages usually call `as.matrix()` themselves, and then run on the host too.
#' `is.matrix()` is `FALSE` for these objects so that they do, except for [distances][dist]. Where
#' one does not, give it `x[]`. That goes for `%in%`, `sprintf()`, `lm()`, distributions beyond
#' [those of clstats][clstats-distributions], and subscripts of R objects.
#'
#' @return An R object.
#' @name clstats-host
#' @importFrom stats as.ts lag na.exclude na.fail na.omit time window
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclVector(c(3, 1, 2))
#' rev(x)
#' summary(x)
#' all.equal(x, c(3, 1, 2))
NULL

as_r_value <- function(x) if (is_array(x)) x[] else x

# A matrix that was computed on the host, as an object if it can be one. It has the family and the
# real type that an operation on the objects among `...` would give.
in_family_of <- function(values, ...) {
  if (!is.matrix(values) || !is_storable(values)) {
    return(values)
  }
  partners <- Filter(is_array, list(...))
  facts <- do.call(result_placement, partners)
  type <- if (is.double(values) && !all(vapply(partners, is_whole, NA))) facts$type
  (if (facts$on_device) vclMatrix else gpuMatrix)(values, type = type, ctx_id = facts$context)
}

# R values, or with `keep` an object of the family of x if they can be one. `real` is for doubles.
kept_if <- function(keep, values, x, real = result_placement(x)$type) {
  if (!keep || is_complex(x) || !is_storable(values) || length(dim(values)) > 2L) {
    return(values)
  }
  facts <- describe(x@address)
  make <- get(families[[1L + facts$on_device + 2L * !is.matrix(values)]])
  make(values, type = if (is.double(values)) real, ctx_id = facts$context)
}

#' @export
c.clArray <- function(...) {
  inform_square(..1)
  do.call(c, lapply(list(...), as_r_value))
}

#' @export
rep.clArray <- function(x, ...) rep(x[], ...)

# Under its usual name, R CMD check would take it for a method of rep().
#' @rawNamespace S3method(rep.int, clArray, repeat_on_host)
repeat_on_host <- function(x, times) rep.int(x[], as_r_value(times))

#' @export
#' @method rep_len clArray
rep_len.clArray <- function(x, length.out) { # nolint: object_name_linter.
  rep_len(x[], as_r_value(length.out))
}

#' @export
seq.clArray <- function(...) do.call(seq, lapply(list(...), as_r_value))

#' @export
#' @method lengths clArray
lengths.clArray <- function(x, use.names = TRUE) { # nolint: object_name_linter.
  lengths(x[], use.names)
}

#' @export
subset.clArray <- function(x, subset = TRUE, select, ...) {
  # `select` stays an expression, in which base R takes the columns' names for their numbers.
  arguments <- list(x[], as_r_value(subset), ...)
  if (!missing(select)) arguments["select"] <- list(substitute(select))
  do.call(base::subset, arguments, envir = parent.frame())
}

#' @export
rev.clArray <- function(x) rev(x[])

#' @export
xtfrm.clArray <- function(x) xtfrm(x[])

#' @export
cut.clArray <- function(x, ...) cut(x[], ...)

#' @export
format.clArray <- function(x, ...) format(x[], ...)

#' @export
na.omit.clArray <- function(object, ...) na.omit(object[], ...)

#' @export
na.exclude.clArray <- function(object, ...) na.exclude(object[], ...)

#' @export
na.fail.clArray <- function(object, ...) na.fail(object[], ...)

#' @export
as.ts.clArray <- function(x, ...) as.ts(x[], ...)

#' @export
lag.clArray <- function(x, ...) lag(x[], ...)

#' @export
time.clArray <- function(x, ...) time(x[], ...)

#' @export
window.clArray <- function(x, ...) window(x[], ...)

#' @export
anyDuplicated.clArray <- function(x, incomparables = FALSE, ...) {
  anyDuplicated(x[], incomparables, ...)
}

#' @export
unique.clArray <- function(x, incomparables = FALSE, ...) {
  refuse_asker(sys.parent(), list(base = c("rowsum.default", "rowsum.data.frame")))
  unique(x[], incomparables, ...)
}

#' @export
duplicated.clArray <- function(x, incomparables = FALSE, ...) duplicated(x[], incomparables, ...)

#' @export
diff.clArray <- function(x, ...) diff(x[], ...)

#' @export
summary.clArray <- function(object, ...) {
  inform_square(object)
  summary(object[], ...)
}

#' @export
#' @method all.equal clArray
all.equal.clArray <- function(target, current, ...) {
  eagerly(all.equal, target[], as_r_value(current), ...)
}
