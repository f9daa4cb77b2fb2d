#' The largest singular values: principal components of long or sparse data
#'
#' `svdsGpu()` finds the `k` largest singular values of `scale(x, center, scale)` and their vectors,
#' as `svds()` of the RSpectra package does. A [sparse matrix][clstats-sparse] stays sparse, however
#' it is centred. With `center = TRUE`, `v` holds the principal axes, and
#' `sweep(u, 2, d, "*")` the scores.
#'
#' The solver of [eigsGpu()] runs on the cross-product of the shorter side. That is stored if it is
#' small and repays its making. Each result is then refined against `x` itself, until
#' `t(x) %*% u - d * v` and `x %*% v - d * u` have lengths of at most `tol` times the largest value,
#' and as far as rounding allows at most `min(1000 * tol, 0.001)` times their own. Values too small
#' to show in the cross-product are found by deflating the larger ones. As from [svd()], one that is
#' far below the largest is right to within the rounding of the largest. If those bounds are not
#' reached, it warns with the residual. Repeated and zero values are found, with orthonormal
#' vectors.
#'
#' A matrix that is sparse or lazy, or that the device has no room to copy, is centred inside the
#' products. A column whose mean is a million times its spread may then keep the residual above
#' `tol`.
#'
#' The work is in double precision wherever the device has that. It uses no random numbers, so
#' results repeat with or without [set.seed()]. The sign of a pair of vectors is arbitrary.
#'
#' @param x A matrix or data frame of finite numbers, a sparse matrix of the Matrix package, or a
#'   matrix of this package, which may be lazy.
#' @param k The number of singular values, up to the shorter side of `x`.
#' @param nu,nv The numbers of left and right vectors to return, up to `k`.
#' @param center,scale As for [scale()]: `TRUE`, `FALSE` or a value for each column. So
#'   `scale = TRUE` gives centred columns a standard deviation of 1, as in [prcomp()], where
#'   RSpectra gives them a length of 1.
#' @inheritParams eigsGpu
#' @return A list of R values, as from RSpectra.
#'   \item{d}{The singular values, in decreasing order.}
#'   \item{u, v}{Matrices with `nu` and `nv` columns, or `NULL` for none.}
#'   \item{niter, nops}{The number of products with blocks, and of the columns in them.}
#' @seealso [`svd()`][clstats-spectral] for all the values, and
#'   `vignette("sparse-counts", package = "clstats")`
#' @examplesIf nrow(listContexts()) > 0
#' \donttest{
#' found <- svdsGpu(USArrests, 2, center = TRUE, scale = TRUE)
#' found$d / sqrt(nrow(USArrests) - 1)
#' head(sweep(found$u, 2, found$d, "*"))
#' }
#' @export
svdsGpu <- function(x, k, nu = k, nv = k, center = FALSE, scale = FALSE, tol = 1e-10) {
  x <- as_operator(x)
  k <- check_vector_count(k, x)
  counts <- c(u = check_whole(nu, 0, k), v = check_whole(nv, 0, k))
  tol <- check_tolerance(tol, missing(tol), x)
  center <- check_column_values(center, x)
  scale <- check_column_values(scale, x)
  width <- lanczos_width(k)
  a <- standardised_operator(x, center, scale, width)
  found <- leading_triplets(a, k, tol, width)
  warn_unconverged("singular vectors", found$products, found$residual, tol)

  signs <- leading_signs(read_matrix(found$short@address))
  sides <- stats::setNames(found[c("long", "short")], if (a$is_wide) c("v", "u") else c("u", "v"))
  vectors <- lapply(c(u = "u", v = "v"), function(side) {
    wanted <- seq_len(counts[[side]])
    if (length(wanted) > 0L) {
      leading <- leading_columns(sides[[side]], length(wanted))
      signed <- sweep(leading, 2L, signs[wanted], "*")
      read_matrix(signed@address)
    }
  })
  c(list(d = a$unit * found$d), vectors, list(
    niter = as.integer(found$products), nops = as.integer(found$products * min(width, a$short))
  ))
}

# The `k` leading triplets of an operator as from standardised_operator(): the values `d`, and the
# vectors of the `long` and the `short` side. With them come the largest relative `residual`, and
# the number of `products`.
#
# Squaring hides the values that are far below the largest. So those that pass are locked, and the
# rest are sought again without them.
leading_triplets <- function(a, k, tol, width) {
  noise <- fixed_noise(a$short, a$place)
  found <- NULL
  locked <- products <- 0
  margin <- search_margin(a$short, tol)
  rounding <- rounding_of(a$place)
  repeat {
    kept <- if (locked > 0) lapply(found[c("long", "short")], leading_columns, locked)
    gram <- if (locked == 0) a$gram()
    square <- deflated_square(a, kept)
    multiply <- function(v) {
      products <<- products + 1
      if (is.null(gram)) square(v) else in_placement(gram %*% v, a$place)
    }
    # A residual of the cross-product is that of the triplet, times its value.
    allowed <- function(values, norm) {
      d <- sqrt(base::pmax(values, 0))
      largest <- max(sqrt(norm), found$d)
      d * base::pmax(margin / 2 * residual_bounds(d, largest, tol), rounding / 8 * largest)
    }
    pairs <- block_lanczos(
      multiply, a$short, k - locked, a$place, allowed, width = width, cheap = !is.null(gram)
    )
    vectors <- pairs$vectors
    if (locked > 0) vectors <- cbind(kept$short, orthonormalise(vectors, kept$short, noise))
    found <- refined_triplets(a, vectors)
    passed <- sum(cumprod(triplet_residuals(found, tol, rounding) <= tol))
    if (passed == k || passed <= locked || !pairs$converged) break
    locked <- passed
  }
  # What deflation does not lower may be the rounding of long sums.
  residuals <- triplet_residuals(found, tol, rounding * max(1, sqrt(a$long) / 8))
  c(found, residual = max(residuals), products = products)
}

# On a scale that makes `tol` the bound of each.
triplet_residuals <- function(found, tol, rounding) {
  norm <- max(found$d, found$misfits, 2^-500)
  tol * (found$misfits / norm) / residual_bounds(found$d / norm, 1, tol, rounding)
}

leading_columns <- function(x, count) leading_block(x, nrow(x), count)

# Multiplies by the cross-product of the operator, less the triplets whose vectors are `kept`.
deflated_square <- function(a, kept) {
  without <- function(x, side) {
    if (!is.null(kept)) project_out(x, kept[[side]])
    x
  }
  function(v) {
    if (!is.null(kept)) v <- without(deepcopy(v), "short")
    without(a$backward(without(a$forward(v), "long")), "short")
  }
}

# The best triplets whose short vectors lie in the span of orthonormal columns (Rayleigh and Ritz).
refined_triplets <- function(a, short) {
  images <- a$forward(short)
  long <- orthonormalise(unit_columns(images), NULL, fixed_noise(a$long, a$place))
  small <- base::svd(read_matrix(crossprod(long, images)@address))
  long <- long %*% small$u
  short <- short %*% small$v
  misfits <- column_lengths(a$backward(long) - sweep(short, 2L, small$d, "*"))
  list(d = small$d, long = long, short = short, misfits = misfits)
}
