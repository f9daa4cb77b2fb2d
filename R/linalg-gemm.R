# General and symmetric matrix products (BLAS's gemm and syrk), and the transpose.

#' Matrix products and transposes
#'
#' `%*%`, `crossprod()`, `tcrossprod()` and `t()` run on the device. Either factor may be an R
#' matrix or vector. Transposed factors are read in place, so `crossprod(x, y)` is quicker than
#' `t(x) %*% y`, and `crossprod(x)` computes only one triangle. A `gpuMatrix` is split into blocks
#' that fit the device. In the first three, one factor may be a [sparse matrix][clstats-sparse].
#'
#' On some graphics cards, a product of floats gives `NaN` where base R's gives `NA`.
#'
#' `gemm()` gives `alpha op(A) op(B) + beta C`, where `op` transposes or not.
#'
#' @section Accuracy:
#' Let `k` be the inner dimension, and `u` be `2^-53` for doubles or `2^-24` for floats. An element
#' of `x %*% y` is off by at most about `k * u` times that element of `abs(x) %*% abs(y)`, as in
#' base R, and usually by far less, barring underflow and overflow. Products of whole numbers are
#' exact while that element is below `1 / u`.
#'
#' On NVIDIA cards of compute capability 8.0 and later, products run on the int8 tensor cores where
#' that is faster. These serve an element only if its error is proved to be at most `sqrt(k) * u`
#' times the same element, and leave the others to ordinary sums. A long inner dimension may be cut
#' into parts, which are judged apart. So the last bits of a product may depend on its size, the
#' memory limit and the other rows. `options(clstats.narrow = "none")` turns this off.
#'
#' @param x,y,A,B Matrices or vectors of this package, or R values. A vector is taken as a row or a
#'   column, as in base R.
#' @param C A matrix of this package to overwrite, or `NULL` for a new one. It may be a view, and
#'   may overlap `A` or `B`. With `beta = 0` its values are not read, so `NaN` in them does no harm.
#' @param alpha,beta Numbers. Without `C`, `beta` must be 0.
#' @param transA,transB Whether to transpose `A` or `B`.
#' @param ... Must be empty.
#' @return A matrix of this package: float if the factors are, and otherwise double. As in gpuR, the
#'   product of a matrix and a `gpuVector` or `vclVector` is such a vector, and the inner product of
#'   two vectors is a 1 by 1 R matrix.
#' @seealso [outer()][clstats-outer]
#' @name clstats-products
#' @eval method_aliases(c("%*%", "crossprod", "tcrossprod"))
#' @include class-definitions.R class-generics.R
#' @exportMethod "%*%" crossprod tcrossprod
#' @usage
#' \S4method{\%*\%}{clArray,ANY}(x, y)
#'
#' \S4method{crossprod}{clArray,ANY}(x, y = NULL, ...)
#'
#' \S4method{tcrossprod}{clArray,ANY}(x, y = NULL, ...)
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(scale(USArrests))
#' crossprod(x) / 49
#' x %*% c(1, 1, 0, 0)
#'
#' total <- vclMatrix(0, 4, 4)
#' gemm(x, x, total, alpha = 1 / 49, beta = 1, transA = TRUE)
NULL

# Called by native code. Each side is a list of one, or NULL.
product_labels <- function(rows, cols) {
  labels <- c(rows %||% list(NULL), cols %||% list(NULL))
  if (any(lengths(labels) > 0L)) labels
}

matmul <- function(x, y, transposed) {
  if (is_sparse_matrix(x)) x <- sparse_operand(x, y)
  if (is_sparse_matrix(y)) y <- sparse_operand(y, x)
  .Call(cpp_product, list(x, y), c("x", "y"), transposed[[1L]], transposed[[2L]], 1, TRUE)
}

set_pair_methods("%*%", function(x, y) {
  out <- .Call(cpp_plain_product, list(x, y), c("x", "y"))
  if (!is.null(out)) {
    return(out)
  }
  if (is_complex(x) || is_complex(y)) complex_product(x, y) else matmul(x, y, c(FALSE, FALSE))
})

set_pair_methods("crossprod", function(x, y = NULL, ...) {
  check_no_dots(...)
  matmul(x, y %||% x, c(TRUE, FALSE))
})

set_pair_methods("tcrossprod", function(x, y = NULL, ...) {
  check_no_dots(...)
  matmul(x, y %||% x, c(FALSE, TRUE))
})

#' @rdname clstats-products
#' @export
t.clArray <- function(x) {
  out <- wrap(.Call(cpp_transpose, x@address), dimnames = metadata(x, "dimnames")[2:1])
  if (is_distances(x)) set_metadata(out, "dist", metadata(x, "dist")) else out
}

#' @rdname clstats-products
#' @export
gemm <- function(A, B, C = NULL, alpha = 1, beta = 0, transA = FALSE, transB = FALSE) {
  alpha <- check_scalar(alpha)
  beta <- check_scalar(beta)
  if (!is.null(C)) {
    check_array(C)
  } else if (beta != 0) {
    abort("argument", "`beta` must be 0 without `C`.")
  } else if (!is_array(B)) {
    check_array(A)
  }
  transA <- check_flag(transA)
  transB <- check_flag(transB)
  if (is.null(C)) {
    return(.Call(cpp_product, list(A, B), c("A", "B"), transA, transB, alpha, FALSE))
  }
  .Call(cpp_gemm, list(A, B, C), c("A", "B"), transA, transB, alpha, beta)
  rewrap(C)
}
