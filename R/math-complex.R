# Arithmetic on complex matrices. A product is four real gemm calls (the 4M method).

#' @rdname clstats-complex
#' @include class-complex.R math-arith.R
#' @export
t.clComplex <- function(x) on_both_parts(x, t)

#' @rdname clstats-complex
#' @export
Complex.clComplex <- function(z) {
  parts <- parts_of(z)
  switch(.Generic,
    Re = deepcopy(parts$re),
    Im = deepcopy(parts$im),
    Conj = join_parts(deepcopy(parts$re), -parts$im),
    map_parts(.Generic, z, 0)[[1L]]
  )
}

#' @rdname clstats-complex
#' @export
Complex.clArray <- function(z) {
  z <- as_type(z, result_placement(z)$type)
  switch(.Generic,
    Im = map_over("replace", z, TRUE, 0),
    Mod = abs(z),
    Arg = ifelse(is.na(z), z, pi * as_type(z < 0, type_of(z))),
    deepcopy(z)
  )
}

setMethod("Ops", c("clComplex", "missing"), function(e1, e2) {
  on_both_parts(e1, get(.Generic, baseenv()))
})

# The parts of the result of a function of src/elementwise/complex.cpp.
map_parts <- function(name, x, y) {
  x <- parts_of(x)
  y <- parts_of(y)
  operands <- gather_operands(list(x$re, x$im %||% FALSE, y$re, y$im %||% FALSE))
  template <- recycled_template(operands$each[[1L]], operands$each[[3L]])
  if (!template$is_matrix) {
    abort("type", "The result would be a complex vector, but only matrices can be complex.")
  }
  shape <- template$shape
  out <- .Call(cpp_complex_map, name, operands$addresses, operands$type, shape[[1L]], shape[[2L]])
  lapply(out, wrap, dimnames = template$labels)
}

complex_operator <- function(name, x, y) {
  if (!name %in% c("+", "-", "*", "/")) {
    abort("type", sprintf("`%s` does not take complex numbers here: only + - * / do.", name))
  }
  do.call(join_parts, map_parts(name, x, y))
}

complex_product <- function(x, y) {
  x <- parts_of(x)
  y <- parts_of(y)
  re <- gemm(x$re, y$re)
  if (is.null(x$im) || is.null(y$im)) {
    return(join_parts(re, gemm(x$im %||% x$re, y$im %||% y$re)))
  }
  join_parts(
    gemm(x$im, y$im, re, alpha = -1, beta = 1), gemm(x$im, y$re, gemm(x$re, y$im), beta = 1)
  )
}
