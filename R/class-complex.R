# The complex classes, in planar storage: a real matrix for each of the two parts.

#' Complex matrices
#'
#' [gpuMatrix()] and [vclMatrix()] make a complex matrix from complex data, or when `type` is
#' `"dcomplex"` (two doubles; the classes' prefix is `z`) or `"fcomplex"` (two floats; `c`). The
#' virtual class `clComplex` covers all four classes. There are no complex vectors or views.
#'
#' A complex matrix can be read with `[`, `[[`, `as.matrix()`, `as.vector()` and `as.complex()`. It
#' has `dim()`, `length()`, `dimnames()` and `typeof()`, and can be printed, saved and given to
#' [deepcopy()]. `is.complex()` takes no methods and so is `FALSE` for it: use
#' `inherits(x, "clComplex")`. These run on the device:
#'
#' * `+`, `-`, `*`, `/` and `%*%`. The other operand may be real or complex, and of this package or
#'   of R. Division overflows only if its result does.
#' * `Re()`, `Im()`, `Mod()`, `Arg()`, `Conj()` and `t()`.
#'
#' Other operations on the device, and assignment to elements, are errors of class
#' `clstats_error_type`.
#'
#' `%*%` is made of real products. Where a factor is not finite, a part of the result may therefore
#' be `NaN` where base R's is infinite, or the other way round.
#'
#' @param x,z A complex matrix of this package. `z` may also be a real matrix or vector, and then
#'   the result is real, as in base R.
#' @return `Re()`, `Im()`, `Mod()` and `Arg()` give a new real matrix. The others give a complex
#'   one, even where a factor of `%*%` is a vector.
#' @name clstats-complex
#' @aliases clComplex-class cgpuMatrix-class zgpuMatrix-class cvclMatrix-class zvclMatrix-class
#'   typeof,clComplex-method Ops,clComplex,missing-method
#' @include class-definitions.R array-attributes.R
#' @exportClass clComplex cgpuMatrix zgpuMatrix cvclMatrix zvclMatrix
#' @examplesIf nrow(listContexts()) > 0
#' z <- vclMatrix(c(1 + 2i, 3i, -1, 2 - 1i), 2, 2)
#' z %*% Conj(t(z))
#' \donttest{
#' (z / (1 + 1i))[1, ]
#' Mod(z)
#' }
NULL

# By the type of their parts.
complex_types <- c(float = "fcomplex", double = "dcomplex")

complex_class <- function(part_type, family) paste0(c(float = "c", double = "z")[part_type], family)

setClass("clComplex", contains = c("clMatrix", "VIRTUAL"))

local({
  for (family in c("gpuMatrix", "vclMatrix")) {
    for (class in complex_class(names(complex_types), family)) {
      setClass(class, contains = c("clComplex", family), where = topenv())
    }
  }
})

is_complex <- function(x) is.complex(x) || (isS4(x) && inherits(x, "clComplex"))

# Takes over two new real matrices of one placement, shape and dimnames. They never reach a user.
join_parts <- function(re, im) {
  facts <- describe(re@address)
  family <- if (facts$on_device) "vclMatrix" else "gpuMatrix"
  prototype <- new_prototype(complex_class(facts$type, family), facts$context)
  .Call(cpp_wrap_complex, prototype, list(parts = list(re = re, im = im)))
}

# `re` and `im` of any operand. A real one has no `im`.
parts_of <- function(x) {
  if (is.complex(x)) {
    return(list(re = Re(x), im = Im(x)))
  }
  if (!is_complex(x)) {
    return(list(re = x))
  }
  # An object without parts is refused by native code, which says why.
  metadata(x, "parts") %||% describe(x@address)
}

real_part <- function(x) parts_of(x)$re

on_both_parts <- function(x, f) do.call(join_parts, lapply(parts_of(x), f))

wants_complex <- function(data, type) {
  is_complex(data) || (is_string(type) && type %in% c(complex_types, "complex"))
}

part_type <- function(type) {
  if (is_word(type, "complex")) {
    warn("`type = \"complex\"` is taken as \"dcomplex\".")
    return("double")
  }
  if (!is_string(type) || !type %in% complex_types) {
    refuse_argument("type", "\"fcomplex\" or \"dcomplex\" for complex data", type, "type")
  }
  names(complex_types)[complex_types == type]
}

# `make(values, type)` constructs a real matrix.
new_complex <- function(data, type, make) {
  type <- if (!is.null(type)) part_type(type)
  parts <- parts_of(data)
  with_unique_warnings({
    re <- make(parts$re, type)
    im <- if (is.null(parts$im)) {
      wrap(.Call(cpp_construct, 0, nrow(re), ncol(re), describe(re@address)), FALSE, dimnames(re))
    } else {
      make(parts$im, type)
    }
  })
  join_parts(re, im)
}

# Applies a reader of real matrices to both parts.
read_complex <- function(x, read) {
  parts <- lapply(parts_of(x), read)
  `attributes<-`(complex(real = parts$re, imaginary = parts$im), attributes(parts$re))
}

#' @export
`[.clComplex` <- function(x, ..., keep = FALSE) {
  if (!check_flag(keep)) {
    return(read_complex(x, function(part) part[...]))
  }
  on_both_parts(x, function(part) {
    kept <- part[..., keep = TRUE]
    if (is_vector(kept)) {
      abort("type", "There are no complex vectors: use two subscripts and `drop = FALSE`.")
    }
    kept
  })
}

#' @export
`[[.clComplex` <- function(x, ...) read_complex(x, function(part) part[[...]])

#' @export
as.matrix.clComplex <- function(x, ...) x[]

#' @export
as.vector.clComplex <- function(x, mode = "any") as.vector(read_complex(x, as.vector), mode)

#' @export
as.complex.clComplex <- function(x, ...) read_complex(x, as.vector)

#' @export
dim.clComplex <- function(x) dim(real_part(x))

#' @export
length.clComplex <- function(x) length(real_part(x))

#' @export
dimnames.clComplex <- function(x) dimnames(real_part(x))

#' @export
`dimnames<-.clComplex` <- function(x, value) {
  labels <- check_dimnames(value, dim(x))
  x <- write_target(x)
  for (part in parts_of(x)) set_metadata(part, "dimnames", labels)
  successor(x)
}

#' @export
is.numeric.clComplex <- function(x) FALSE

setMethod("typeof", "clComplex", function(x) complex_types[[type_of(real_part(x))]])
