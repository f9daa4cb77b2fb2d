#' Outer products
#'
#' As [base::outer()] and `%o%`. They run on the device for vectors and a `FUN` that is an operator,
#' `pmax` or `pmin`, and otherwise **on the host**.
#'
#' @param X,Y Vectors or matrices of this package. One of them may be R values.
#' @param FUN,... As in base R.
#' @return A matrix of this package. A result that is not a numeric or logical matrix is an R array.
#' @name clstats-outer
#' @eval method_aliases(c("%o%", "outer"))
#' @include class-definitions.R class-generics.R
#' @exportMethod "%o%" outer
#' @usage \S4method{outer}{clArray,ANY}(X, Y, FUN = "*", ...)
#' @examplesIf nrow(listContexts()) > 0
#' vclVector(1:3) %o% 1:2
#' outer(vclVector(1:3), 1:2, ">")
NULL

outer_product <- function(X, Y, FUN = "*", ...) {
  multiplies <- is_word(FUN, "*")
  FUN <- with_error_class("argument", match.fun(FUN))
  is_plain_vector <- function(x) is_storable(x) && length(dim(x)) < 2L
  if (!is_plain_vector(X) || !is_plain_vector(Y) || !is_operator(FUN)) {
    out <- base::outer(as_r_value(X), as_r_value(Y), if (multiplies) "*" else FUN, ...)
    return(in_family_of(out, X, Y))
  }
  X <- as_operand_like(X, Y)
  Y <- as_operand_like(Y, X)
  shape <- c(length(X), length(Y))
  out <- if (multiplies) {
    tcrossprod(X, Y, ...)
  } else {
    FUN(broadcast(X, 1L, shape), broadcast(Y, 2L, shape), ...)
  }
  dimnames(out) <- list(names(X), names(Y))
  out
}

set_pair_methods("outer", outer_product)
set_pair_methods("%o%", function(X, Y) outer_product(X, Y))
