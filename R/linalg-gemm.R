# General and symmetric matrix products (BLAS's gemm and syrk), and the transpose.

#' Matrix products and transposes
#'
#' `%*%`, `crossprod()`, `tcrossprod()` and `t()` run on the device. Either factor may be an R
#' matrix or vector. Transposed factors are read in place, so `crossprod(x, y)` is quicker than
#' `t(x) %*% y`, and `crossprod(x)` computes only one triangle. A `gpuMatrix` is split into blocks
#' that fit the device.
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

# An operand with its op(). A vector is stored as a column, and is transposed to make a row.
gemm_operand <- function(operand, transposed) {
  margins <- if (transposed) 2:1 else 1:2
  list(
    address = operand$address, transposed = transposed, shape = operand$shape[margins],
    labels = if (operand$is_matrix) operand$labels[margins]
  )
}

# The gemm operands of op(x) op(y). A vector is tried as a row or a column, as base R tries it.
orient_operands <- function(operands, transposed) {
  x <- operands$each[[1L]]
  y <- operands$each[[2L]]
  x_flips <- if (y$is_matrix) c(TRUE, transposed[[1L]]) else !transposed[[2L]]
  y_flips <- if (transposed[[2L]]) !x$is_matrix || x$shape[[1L]] != 1 else c(FALSE, TRUE)
  for (flip_x in if (x$is_matrix) transposed[[1L]] else x_flips) {
    for (flip_y in if (y$is_matrix) transposed[[2L]] else y_flips) {
      a <- gemm_operand(x, flip_x)
      b <- gemm_operand(y, flip_y)
      if (a$shape[[2L]] == b$shape[[1L]]) {
        return(list(a = a, b = b, shape = c(a$shape[[1L]], b$shape[[2L]])))
      }
    }
  }
  x$shape <- gemm_operand(x, x$is_matrix && transposed[[1L]])$shape
  y$shape <- gemm_operand(y, y$is_matrix && transposed[[2L]])$shape
  refuse_shapes("non-conformable arguments", x, y)
}

gemm_new <- function(operands, oriented, alpha = 1) {
  a <- oriented$a
  b <- oriented$b
  address <- .Call(
    cpp_product, a$address, a$transposed, b$address, b$transposed, operands$type, alpha
  )
  labels <- c(a$labels[1L] %||% list(NULL), b$labels[2L] %||% list(NULL))
  wrap(address, dimnames = if (any(lengths(labels) > 0L)) labels)
}

# NULL unless both are our matrices, without names, and conform.
gemm_fast_path <- function(x, y, transposed, alpha = 1) {
  .Call(cpp_product_bare, x, transposed[[1L]], y, transposed[[2L]], alpha)
}

matmul <- function(x, y, transposed) {
  gemm_fast_path(x, y, transposed) %||% matmul_general(x, y, transposed)
}

matmul_general <- function(x, y, transposed) {
  operands <- gather_operands(list(x, y), c("x", "y"))
  vectors <- !c(operands$each[[1L]]$is_matrix, operands$each[[2L]]$is_matrix)
  oriented <- orient_operands(operands, transposed)
  out <- gemm_new(operands, oriented)
  summed <- vectors & c(oriented$a$transposed, !oriented$b$transposed)
  if (all(summed)) {
    return(out[])
  }
  if (all(vectors) || !any(summed & c(is_vector(x), is_vector(y)))) {
    return(out)
  }
  named_vector(flattened(out), dimnames(out)[[base::which(!summed)]])
}

set_pair_methods("%*%", function(x, y) {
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
  inherit_distances(out, list(x@address))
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
  transposed <- c(check_flag(transA), check_flag(transB))
  out <- if (is.null(C)) gemm_fast_path(A, B, transposed, alpha)
  if (!is.null(out)) {
    return(out)
  }
  operands <- gather_operands(c(list(A, B), if (!is.null(C)) list(C)), c("A", "B"))
  oriented <- orient_operands(operands, transposed)
  if (is.null(C)) {
    return(gemm_new(operands, oriented, alpha))
  }
  if (!identical(extents(C), oriented$shape)) {
    product <- list(shape = oriented$shape, is_matrix = TRUE)
    refuse_shapes("`C` and the product differ in shape", operands$each[[3L]], product)
  }
  .Call(
    cpp_gemm, oriented$a$address, oriented$a$transposed, oriented$b$address, oriented$b$transposed,
    operands$type, alpha, C@address, beta
  )
  rewrap(C)
}
