#' Weighted means and covariances, and Mahalanobis distances
#'
#' As [stats::weighted.mean()], [stats::cov.wt()] and [stats::mahalanobis()], on the device. A `cov`
#' that is an R matrix is inverted by R.
#'
#' @param x A matrix or vector of this package. For `mahalanobis()` a vector is one row. R values
#'   will do if `wt`, `center` or `cov` is ours, in `cov.wt()` and `mahalanobis()`. For R values,
#'   `weighted.mean()` runs on the host.
#' @param w,wt,center,cov R values or objects of this package, with their meanings in base R.
#' @param na.rm,cor,method,inverted As in base R.
#' @param ... For `mahalanobis()`, arguments of [solve()], and `keep = TRUE` for a result of the
#'   family of `x`.
#' @return `weighted.mean()` gives an R number, and `mahalanobis()` an R vector unless it is kept.
#'   `cov.wt()` gives base R's list, in which `cov` and `cor` are matrices of this package. Its
#'   `wt` is a vector of this package if it was given as one.
#' @name clstats-weighted
#' @eval mask_aliases("weighted")
#' @aliases weighted.mean.clArray
#' @include class-definitions.R compat-masks.R
#' @importFrom stats weighted.mean
#' @usage
#' \method{weighted.mean}{clArray}(x, w, ..., na.rm = FALSE)
#'
#' cov.wt(x, wt = rep(1/nrow(x), nrow(x)), cor = FALSE, center = TRUE,
#'        method = c("unbiased", "ML"))
#'
#' mahalanobis(x, center, cov, inverted = FALSE, ...)
#' @examplesIf nrow(listContexts()) > 0
#' weighted.mean(vclVector(c(1, 2, 4)), 3:1)
#' \donttest{
#' x <- vclMatrix(trees)
#' found <- cov.wt(x, trees$Height)
#' head(mahalanobis(x, found$center, found$cov))
#' }
NULL

# All the elements of an object or of R values, as a real vector to be used with `partner`.
real_vector <- function(values, partner, name = deparse(substitute(values))) {
  values <- as_operand_like(values, partner, name)
  as_type(wrap(flattened(values), vector = TRUE), result_placement(values, partner)$type)
}

#' @export
weighted.mean.clArray <- function(x, w, ..., na.rm = FALSE) {
  inform_square(x)
  na.rm <- check_flag(na.rm)
  if (missing(w)) {
    return(reduce_all(x, "mean", na.rm))
  }
  if (length(w) != length(x)) abort("shape", "'x' and 'w' must have the same length")
  w <- real_vector(near_one(w), x)
  x <- wrap(flattened(x), vector = TRUE)
  if (na.rm) w <- ifelse(is.na(x), 0, w)
  sum(ifelse(w == 0, 0, x * w)) / sum(w)
}

# Only the ratios of weights matter, and R's doubles may be out of the range of a float.
near_one <- function(weights) {
  if (!is.double(weights) || !any(is.finite(weights))) {
    return(weights)
  }
  weights / power_of_two_near(max(abs(weights[is.finite(weights)])), "double")
}

normalised_weights <- function(wt, x) {
  if (length(wt) != nrow(x)) abort("shape", "length of 'wt' must equal the number of rows in 'x'")
  weights <- real_vector(near_one(wt), x)
  total <- sum(weights)
  if (!isTRUE(total > 0 && min(weights) >= 0)) {
    abort("argument", "weights must be non-negative and not all zero")
  }
  weights / total
}

weighted_cov <- function(x, wt = rep(1 / nrow(x), nrow(x)), cor = FALSE, center = TRUE,
                         method = c("unbiased", "ML")) {
  method <- check_abbreviation(method[1L], c("unbiased", "ML"), "`method`")
  x <- check_array(as_operand_like(x, wt), "clMatrix", "x")
  x <- as_type(x, result_placement(x)$type)
  .Call(cpp_require_storable, x@address)
  if (!all(is.finite(x))) abort("argument", "'x' must contain finite values only")
  weights <- if (missing(wt)) real_vector(wt, x) else normalised_weights(wt, x)
  center <- as_r_value(center)
  if (is.logical(center)) {
    center <- if (check_flag(center)) eagerly(colSums, x * weights)[] else 0
  } else if (length(center) != ncol(x)) {
    abort("shape", "length of 'center' must equal the number of columns in 'x'")
  }
  products <- eagerly(crossprod, sweep(x, 2L, center) * sqrt(weights))
  if (method == "unbiased") products <- products / (1 - sum(weights^2))
  out <- list(cov = products, center = center, n.obs = nrow(x))
  if (!missing(wt)) out$wt <- if (is_array(wt)) weights else wt / sum(wt)
  if (check_flag(cor)) {
    scales <- 1 / sqrt(diag(products))
    out$cor <- eagerly(sweep, products * scales, 2L, scales, "*")
  }
  out
}
mask("cov.wt", c("x", "wt"), weighted_cov, "stats", "weighted")

precision_matrix <- function(cov, inverted, ..., keep) {
  cov <- if (is_array(cov)) as_column(cov) else as.matrix(plain_values(cov))
  if (check_flag(inverted)) cov else with_error_class("argument", solve(cov, ...))
}

squared_mahalanobis <- function(x, center, cov, inverted = FALSE, ...) {
  keep <- check_flag(list(...)[["keep"]] %||% FALSE, "keep")
  x <- as_operand_like(x, Find(is_array, list(center, cov)))
  if (is_vector(x)) x <- wrap(.Call(cpp_reshaped, x@address, 1, length(x)))
  x <- as_type(x, result_placement(x)$type)
  if (length(dim(cov)) == 2L && any(dim(cov) != ncol(x))) {
    abort("shape", sprintf(
      "`x` has %s columns but `cov` is %s.",
      show_count(ncol(x)), paste(show_count(dim(cov)), collapse = " x ")
    ))
  }
  precision <- precision_matrix(cov, inverted, ...)
  if (!isFALSE(center)) x <- sweep(x, 2L, center)
  terms <- (x %*% precision) * x
  out <- rowSums(terms)
  if (keep) out else out[]
}
mask("mahalanobis", c("x", "center", "cov"), squared_mahalanobis, "stats", "weighted")
