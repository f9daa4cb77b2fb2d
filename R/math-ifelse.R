#' Choose between values, element by element
#'
#' These work as in base R, on the device, and leave their arguments as they are. `pmax()`, `pmin()`
#' and `ifelse()` mask base R's, and hand ordinary R objects over to them. [replace()] is base R's.
#'
#' The result of `ifelse()` has the type that holds both `yes` and `no`, whatever the values of
#' `test`. It is an R object, made on the host, if `test` is one or if `yes` or `no` is not numeric.
#'
#' @param ...,yes,no Matrices or vectors of this package, or R values.
#' @param na.rm Whether to ignore missing values.
#' @param test Decides between `yes` and `no`, and gives the result its shape.
#' @return A matrix or vector of this package.
#' @name clstats-choosing
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(c(-1, 2, NA, -4), 2, 2)
#' pmax(x, 0)
#' ifelse(x > 0, x, -x)
#' \donttest{
#' replace(x, is.na(x), 0)
#' }
NULL

any_array <- function(values) any(vapply(values, is_array, NA))

pmin_or_pmax <- function(name, values, na.rm) {
  na.rm <- check_flag(na.rm)
  if (length(values) == 1L) {
    return(deepcopy(values[[1L]]))
  }
  operands <- gather_operands(values, "...")
  sizes <- vapply(operands$each, function(operand) prod(operand$shape), 0)
  size <- if (any(sizes == 0)) 0 else max(sizes)
  if (size > 0 && any(size %% sizes != 0)) warn("an argument will be fractionally recycled")
  template <- operands$each[[1L]]
  if (sizes[[1L]] != size) template <- list(shape = c(size, 1), is_matrix = FALSE)

  skip <- address_of(na.rm, describe(operands$addresses[[1L]])$context)
  so_far <- operands$addresses[[1L]]
  for (other in operands$addresses[-1L]) {
    out <- map_like(name, list(addresses = list(so_far, other, skip)), template, operands$type)
    so_far <- out@address
  }
  out
}

#' @rdname clstats-choosing
#' @export
pmax <- function(..., na.rm = FALSE) {
  if (!any_array(list(...))) {
    return(base::pmax(..., na.rm = na.rm))
  }
  pmin_or_pmax("pmax", list(...), na.rm)
}

#' @rdname clstats-choosing
#' @export
pmin <- function(..., na.rm = FALSE) {
  if (!any_array(list(...))) {
    return(base::pmin(..., na.rm = na.rm))
  }
  pmin_or_pmax("pmin", list(...), na.rm)
}

#' @rdname clstats-choosing
#' @export
ifelse <- function(test, yes, no) {
  if (!is_array(test)) {
    # `yes` and `no` stay lazy.
    return(base::ifelse(test, as_r_value(yes), as_r_value(no)))
  }
  if (!is_storable(yes) || !is_storable(no)) {
    return(base::ifelse(test[], as_r_value(yes), as_r_value(no)))
  }
  or_na <- function(values) if (length(values) == 0L) NA else values
  map_over("ifelse", to_logical(test), or_na(yes), or_na(no))
}
