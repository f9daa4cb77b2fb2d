#' Arithmetic, comparison and mathematical functions
#'
#' The operators of the groups [Ops] and the functions of the group [Math] run on the device, and
#' follow base R on `NA`, recycling, names, integer overflow and empty input. So do `is.na()`,
#' `is.nan()`, `is.finite()` and `is.infinite()`. Either operand may be an R vector, matrix or data
#' frame, or an object of the Matrix package, which is made dense.
#'
#' `inplace()` writes its result over an operand, and so needs no new memory.
#'
#' @section Types:
#' Mixed operands are widened, in the order logical, integer, float, double. R's own doubles do not
#' widen a float object, so `x * 2` stays float. `/`, `^` and the mathematical functions of integers
#' give double, except for `abs()`, `cumsum()`, `cummax()` and `cummin()`. The result is on the
#' device if any operand is.
#'
#' `+`, `-`, `*`, `/` and `sqrt()` of doubles give the bits of base R. Other functions may differ in
#' the last few, by as much as OpenCL allows the driver. Near its roots `digamma()` has a small
#' absolute error, not a small relative one. Where `NA` meets `NaN`, the result may be either.
#'
#' @section Fusion:
#' A chain of element-wise calls runs as one kernel when its result is first needed, together with a
#' sum, an extreme or a product with a vector that ends it. So `sum((x - 1)^2 * exp(-x))` reads `x`
#' once and stores nothing. Values, warnings and errors are those of running each call by itself,
#' and later changes to an operand do not reach the result. Only time and memory differ, so call
#' [synchronize()] inside a timing. A shortage of memory may show when a result is first used.
#'
#' A call that may warn, such as `sqrt()`, `log()` or a sum of integers, runs at once, with the
#' chain before it, unless its operand is known to be safe, as in `sqrt(abs(x))` or `log(1 +
#' exp(x))`. A chain gets a kernel of its own, which takes up to a second to compile, only once its
#' size or its repetition repays that. Its scalars may then change freely.
#'
#' @param x,y Matrices or vectors of this package, or R values.
#' @param f An arithmetic operator, or a function of the group [Math] other than the cumulative
#'   ones.
#' @param ... `base` for [log()], and `digits` for [round()] and [signif()].
#' @return A matrix or vector of this package. `inplace()` changes and returns `x`, or `y` if `x` is
#'   an R value.
#' @name clstats-arithmetic
#' @aliases Ops,clArray,clArray-method Ops,clArray,ANY-method Ops,ANY,clArray-method
#'   Ops,clArray,missing-method
#' @include class-definitions.R class-generics.R
#' @exportMethod Ops
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(c(1, 4, NA, 16), 2, 2)
#' sqrt(x) + c(10, 20)
#' \donttest{
#' x > 2 & !is.na(x)
#' cumsum(vclVector(1:5))
#' }
#'
#' inplace(`*`, x, 10)
NULL

# Dispatch defines it in a method's frame.
utils::globalVariables(".Generic")

# Here, in Math, in Summary and in `%*%`, the usual case calls no other R function. A few such calls
# take as long as a kernel's launch.
set_pair_methods("Ops", function(e1, e2) {
  out <- .Call(cpp_operator, .Generic, list(e1, e2), "operand")
  if (is.null(out)) complex_operator(.Generic, e1, e2) else out
})

setMethod("Ops", c("clArray", "missing"), function(e1, e2) {
  name <- switch(.Generic,
    "-" = "negate",
    "+" = "same",
    abort("argument", sprintf("`%s` needs two operands.", .Generic))
  )
  map_over(name, e1)
})

#' @export
`!.clArray` <- function(x) map_over("!", x)

#' @export
is.na.clArray <- function(x) map_over("is.na", x)

#' @export
is.nan.clArray <- function(x) map_over("is.nan", x)

#' @export
is.finite.clArray <- function(x) map_over("is.finite", x)

#' @export
is.infinite.clArray <- function(x) map_over("is.infinite", x)

# The native function for a member of the group Math, and its second operand if it has one.
math_call <- function(name, ...) {
  switch(name,
    log = (function(base = NULL) if (is.null(base)) list("log") else list("log_base", base))(...),
    round = (function(digits = 0) list("round", digits))(...),
    signif = (function(digits = 6) list("signif", digits))(...),
    {
      check_no_dots(...)
      list(name)
    }
  )
}

#' @rdname clstats-arithmetic
#' @export
Math.clArray <- function(x, ...) {
  switch(.Generic,
    cumsum = ,
    cumprod = ,
    cummin = ,
    cummax = return(prefix_scan(x, substring(.Generic, 4L))),
    round = ,
    signif = NULL,
    if (nargs() == 1L) {
      return(.Call(cpp_map, .Generic, list(x), "operand", FALSE))
    }
  )
  call <- math_call(.Generic, ...)
  if (length(call) == 1L) map_over(call[[1L]], x) else map_pair(call[[1L]], x, call[[2L]])
}

prefix_scan <- function(x, reduction) {
  labels <- if (is_vector(x)) metadata(x, "dimnames")
  out <- wrap(.Call(cpp_scan, x@address, reduction), TRUE, labels)
  if (reduction == "sum" && type_of(out) == "integer" && anyNA(out)) {
    # A sum that has overflowed stays NA.
    first <- eagerly(which.max, is.na(out))
    if (!is.na(x[[first]])) warn("integer overflow in 'cumsum'; use 'cumsum(x + 0)'")
    rest <- slice(out, first, length(out))
    rest[] <- NA
  }
  out
}

inplace_operators <- getGroupMembers("Arith")
inplace_functions <- c(
  grep("^cum", getGroupMembers("Math"), value = TRUE, invert = TRUE), "round", "signif", "-"
)

#' @rdname clstats-arithmetic
#' @export
inplace <- function(f, x, y) {
  f <- with_error_class("argument", match.fun(f))
  name <- base_function_name(f, if (missing(y)) inplace_functions else inplace_operators)
  if (is.null(name)) {
    abort("argument", paste(
      "`f` must be an arithmetic operator with `x` and `y`,",
      "or a mathematical function such as exp with `x` alone."
    ))
  }
  if (missing(y)) {
    call <- if (name == "-") list("negate") else math_call(name)
    return(rewrap(do.call(map_into, c(list(check_array(x), call[[1L]], x), call[-1L]))))
  }
  target <- if (is_array(y) && !is_array(x)) y else check_array(x)
  operands <- gather_operands(list(x, y), c("x", "y"))$each
  if (prod(recycled_template(operands[[1L]], operands[[2L]])$shape) != length(target)) {
    refuse_shapes("the result does not fit the object", operands[[1L]], operands[[2L]])
  }
  out <- rewrap(map_into(target, name, x, y))
  if (inherits(x, "clMatrix") && inherits(y, "clMatrix")) invisible(out) else out
}
