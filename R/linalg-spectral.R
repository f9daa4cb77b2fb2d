# The symmetric eigenproblem and the SVD, by divide and conquer (LAPACK's syevd and gesdd).

#' Eigenvalues and singular values
#'
#' As [base::eigen()] and [base::svd()]. Values come in decreasing order. The signs of vectors,
#' which are arbitrary, may differ from base R's.
#'
#' The reduction to tridiagonal or bidiagonal form, and all products of vectors, run on the device.
#' The reduced problem is solved on the host in double precision, by divide and conquer with the
#' routines of R's LAPACK. A `gpuMatrix` is copied to the device whole. With vectors, an n by n
#' matrix needs room for about 6 such matrices in `eigen()`, and 12 in `svd()`.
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

# The values, as R numbers, and the vectors of a finite working matrix, which is destroyed.
spectrum_of <- function(work, symmetric, with_vectors) {
  scale <- power_of_two_near(max_abs(work), type_of(work))
  inplace(`*`, work, 1 / scale)
  found <- .Call(cpp_spectrum, work@address, symmetric, with_vectors)
  vectors <- lapply(found[-1L], function(address) if (!is.null(address)) wrap(address))
  c(list(found[[1L]] * scale), vectors)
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
  .Call(cpp_keep_triangle, work@address, TRUE)
  found <- spectrum_of(work, TRUE, !only.values)
  list(
    values = values_as_result(found[[1L]], result),
    vectors = if (!only.values) as_result(found[[2L]], result)
  )
})

# Of a working matrix with no fewer rows than columns. A tall one is first reduced to its R.
tall_svd <- function(work, nu, nv, result) {
  n <- ncol(work)
  factored <- if (nrow(work) > n) qr.clArray(work, tol = 0)
  found <- spectrum_of(if (is.null(factored)) work else qr.R(factored), FALSE, nu + nv > 0)
  u <- if (nu > 0) leading_block(found[[2L]], n, min(nu, n))
  if (nu > 0 && !is.null(factored)) {
    top <- u
    u <- working_identity(nrow(work), nu, result)
    u[seq_len(n), seq_len(ncol(top))] <- top
    apply_q(factored, u, FALSE)
  }
  list(d = found[[1L]], u = u, v = if (nv > 0) leading_block(found[[3L]], n, nv))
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
  # Values far below the largest do not count here, so they may underflow.
  unit <- units_for(check_finite(work, "x"), result$type)
  rescale(work, 1 / unit)
  found <- if (n >= p) tall_svd(work, nu, nv, result) else tall_svd(t(work), nv, nu, result)
  vectors <- stats::setNames(found[if (n >= p) 2:3 else 3:2], c("u", "v"))[c(nu, nv) > 0]
  c(list(d = values_as_result(found$d * unit, result)), lapply(vectors, as_result, result))
})
