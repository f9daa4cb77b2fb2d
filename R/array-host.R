#' Functions that run on the host
#'
#' `c()`, `rep()`, `rev()`, `sort()`, `order()`, `unique()`, `duplicated()`, `diff()`, `cut()`,
#' `median()`, `quantile()`, `summary()`, `format()`, `na.omit()` and `all.equal()` copy a matrix or
#' vector of this package to the host, and give base R's result for the copy.
#'
#' Functions of other packages usually call `as.matrix()` themselves, and then run on the host too.
#' `is.matrix()` is `FALSE` for these objects so that they do. Where one does not, give it `x[]`.
#' That goes for `%in%`, `sprintf()`, `lm()`, distributions such as `dnorm()`, and subscripts of R
#' objects.
#'
#' @return An R object.
#' @name clstats-host
#' @importFrom stats median na.omit quantile
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclVector(c(3, 1, 2))
#' sort(x)
#' quantile(x)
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

#' @export
c.clArray <- function(...) do.call(c, lapply(list(...), as_r_value))

#' @export
rep.clArray <- function(x, ...) rep(x[], ...)

#' @export
rev.clArray <- function(x) rev(x[])

#' @export
sort.clArray <- function(x, decreasing = FALSE, ...) sort(x[], decreasing = decreasing, ...)

#' @export
xtfrm.clArray <- function(x) xtfrm(x[])

#' @export
cut.clArray <- function(x, ...) cut(x[], ...)

#' @export
format.clArray <- function(x, ...) format(x[], ...)

#' @export
na.omit.clArray <- function(object, ...) na.omit(object[], ...)

#' @export
unique.clArray <- function(x, incomparables = FALSE, ...) unique(x[], incomparables, ...)

#' @export
duplicated.clArray <- function(x, incomparables = FALSE, ...) duplicated(x[], incomparables, ...)

#' @export
diff.clArray <- function(x, ...) diff(x[], ...)

#' @export
median.clArray <- function(x, na.rm = FALSE, ...) median(x[], na.rm = na.rm, ...)

#' @export
quantile.clArray <- function(x, ...) quantile(x[], ...)

#' @export
summary.clArray <- function(object, ...) summary(object[], ...)

#' @export
#' @method all.equal clArray
all.equal.clArray <- function(target, current, ...) all.equal(target[], as_r_value(current), ...)
