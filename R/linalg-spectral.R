# The symmetric eigenproblem and the SVD, by divide and conquer (LAPACK's syevd and gesdd).

#' Eigenvalues and singular values
#'
#' As [base::eigen()] and [base::svd()]. Values come in decreasing order. The signs of vectors,
#' which are arbitrary, may differ from base R's.
#'
#' The reduction to tridiagonal or bidiagonal form, and all products of vectors, run on the device.
#' The reduced problem is solved in double precision, by divide and conquer. A GPU with double
#' precision finds the values of a large one, and otherwise R's LAPACK does so on the host. A
#' `gpuMatrix` is copied to the device whole. With vectors, an n by n matrix needs room for about 6
#' such matrices in `eigen()`, and 12 in `svd()`.
#'
#' As in LAPACK, a value's error is a small multiple of the precision times the largest value. If
#' the columns are in order of decreasing size, `svd(x, 0, 0)` also keeps the digits of small
#' values, down to about 1e-230 of the largest, or 1e-24 in float.
#'
#' For a matrix that is not symmetric, `eigen()` gives base R's result, as R objects, computed on
#' the host and with a message.
#'
#' @param x A matrix of this package.
#' @param symmetric Whether only the lower triangle is to be read. By default `x` is tested.
#' @param only.values,nu,nv,EISPACK,LINPACK,tol,... As in base R.
#' @param object A matrix of this package.
#' @return `eigen()` gives a list of `values` and `vectors`, and `svd()` one of `d`, `u` and `v`,
#'   all objects of this package. Missing or infinite values are an error of class
#'   `clstats_error_nonfinite`.
#' @name clstats-spectral
#' @aliases eigen svd
#' @include class-definitions.R
#' @examplesIf nrow(listContexts()) > 0
#' \donttest{
#' x <- vclMatrix(scale(USArrests))
#' eigen(cov(x))$values
#' svd(x, nu = 0)
#' }
NULL

# The unit for a matrix with this largest value. A reduction passes over the columns whose squares
# may underflow, so the matrix is made as large as its own sum of squares safely allows.
reduction_unit <- function(largest, type) {
  limit <- exponent_limit(type)
  power_of_two_near(max(largest / 2^(limit %/% 3), 2^-limit), type)
}

# Divides a working matrix by that unit, and returns it.
normalise <- function(work, largest) {
  unit <- reduction_unit(largest, type_of(work))
  rescale(work, 1 / unit)
  unit
}

#' @rdname clstats-spectral
#' @export
isSymmetric.clMatrix <- function(object, tol = NULL, ...) {
  named_alike <- isFALSE(list(...)$check.attributes) ||
    identical(rownames(object), colnames(object))
  if (nrow(object) != ncol(object) || !named_alike) {
    return(FALSE)
  }
  is_symmetric(object, tol %||% (100 * machine_epsilon(type_of(object))))
}

# The test of all.equal(): the mean relative difference among the elements that differ.
is_symmetric <- function(x, tol) {
  other <- t(x)
  differs <- x != other
  if (anyNA(differs) && any(is.na(x) != is.na(other))) {
    return(FALSE)
  }
  if (!any(differs, na.rm = TRUE)) {
    return(TRUE)
  }
  sizes <- lapply(list(x * 1 - other, x), function(values) ifelse(differs, abs(values), 0))
  totals <- vapply(sizes, sum, 0, na.rm = TRUE)
  if (is.infinite(totals[[2L]])) totals <- vapply(sizes, mean, 0, na.rm = TRUE)
  isTRUE(totals[[1L]] <= tol * totals[[2L]])
}

#' @rdname clstats-spectral
#' @export
setMethod("eigen", "clMatrix", function(x, symmetric, only.values = FALSE, EISPACK = FALSE) {
  check_square(x)
  check_not_empty(x)
  only.values <- check_flag(only.values)
  result <- result_placement(x)
  work <- working_copy(x, result)
  check_finite(work, "x")
  if (missing(symmetric)) symmetric <- is_symmetric(work, 100 * machine_epsilon(result$type))
  if (!check_flag(symmetric)) {
    inform_host_fallback("The matrix is not symmetric")
    return(base::eigen(x[], FALSE, only.values))
  }
  found <- symmetric_eigen(work, !only.values)
  list(
    values = values_as_result(found$values, result),
    vectors = if (!only.values) as_result(found$vectors, result)
  )
})

# From the lower triangle of a working matrix, which is destroyed. The values are R's.
symmetric_eigen <- function(work, with_vectors) {
  .Call(cpp_keep_triangle, work@address, TRUE)
  unit <- normalise(work, max_abs(work))
  found <- .Call(cpp_eigen, work@address, with_vectors)
  list(values = found[[1L]] * unit, vectors = if (with_vectors) wrap(found[[2L]]))
}

# Of `unit` times a working matrix that is normalised, and is destroyed.
svd_of_normalised <- function(work, unit, nu, nv, result) {
  found <- if (extents(work)[[1L]] >= extents(work)[[2L]]) {
    .Call(cpp_svd, work@address, nu, nv > 0)
  } else {
    .Call(cpp_svd, t(work)@address, nv, nu > 0)[c(1L, 3L, 2L)]
  }
  leading <- function(address, count) {
    vectors <- wrap(address)
    if (count < ncol(vectors)) vectors <- leading_block(vectors, nrow(vectors), count)
    as_result(vectors, result)
  }
  c(
    list(d = values_as_result(found[[1L]] * unit, result)),
    if (nu > 0) list(u = leading(found[[2L]], nu)),
    if (nv > 0) list(v = leading(found[[3L]], nv))
  )
}

#' @rdname clstats-spectral
#' @export
setMethod("svd", "clArray", function(x, nu = min(n, p), nv = min(n, p), LINPACK = FALSE) {
  check_not_empty(x)
  n <- extents(x)[[1L]]
  p <- extents(x)[[2L]]
  nu <- min(check_whole(nu), n)
  nv <- min(check_whole(nv), p)
  result <- result_placement(x)
  work <- working_copy(x, result)
  unit <- normalise(work, check_finite(work, "x"))
  svd_of_normalised(work, unit, nu, nv, result)
})
