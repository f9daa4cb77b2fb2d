# Factorisations in double: at 8192 and 4096 on a GPU, and at an eighth of that on a CPU device.
source("bench/common.R")
set.seed(1)
n <- if (on_gpu) 8192L else 1024L
a <- vclMatrix(rnorm(n * n), n)
definite <- tcrossprod(a) + n * identity_matrix(n)
corner <- function(x) deepcopy(block(x, 1, n / 2, 1, n / 2))

# LAPACK's test ratios, which its own suite accepts below 30.
ratio <- function(error, scale = 1) norm(error) / scale / (nrow(error) * .Machine$double.eps)
departure <- function(q) ratio(crossprod(q) - identity_matrix(ncol(q)))

measure <- function(name, x, job, ratios) {
  name <- paste(name, nrow(x))
  if (is_wanted(name)) {
    time <- seconds(function() job(x), 3L)
    worst <- max(ratios(job(x), x))
    stopifnot(worst < 30)
    report(name, time, sprintf("test ratio %.2f", worst))
  }
}

measure("chol", definite, chol, function(r, x) ratio(crossprod(r) - x, norm(x)))

side <- vclMatrix(a[, 1L])
measure("solve, one right side,", a, function(x) solve(x, side), function(found, x) {
  ratio(x %*% found - side, norm(x) * norm(found))
})

measure("qr", a, qr, function(found, x) {
  q <- qr.Q(found)
  c(departure(q), ratio(q %*% qr.R(found) - x, norm(x)))
})

measure("eigen", corner(definite), function(x) eigen(x, TRUE), function(found, x) {
  v <- found$vectors
  c(departure(v), ratio(tcrossprod(sweep(v, 2L, found$values, "*"), v) - x, norm(x)))
})

measure("svd", corner(a), svd, function(found, x) {
  product <- tcrossprod(sweep(found$u, 2L, found$d, "*"), found$v)
  c(departure(found$u), departure(found$v), ratio(product - x, norm(x)))
})
