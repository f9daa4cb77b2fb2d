# Factorisations in double: at 8192 on a GPU, and at an eighth of that on a CPU device.
source("bench/ratios.R")
set.seed(1)
n <- if (on_gpu) 8192L else 1024L
a <- vclMatrix(rnorm(n * n), n)
definite <- tcrossprod(a) + n * identity_matrix(n)

measure("chol", definite, chol, function(r, x) ratio(crossprod(r) - x, norm(x)))

side <- vclMatrix(a[, 1L])
measure("solve, one right side,", a, function(x) solve(x, side), function(found, x) {
  ratio(x %*% found - side, norm(x) * norm(found))
})

small <- deepcopy(block(a, 1, 1000, 1, 1000))
measure("inverse", small, solve, function(found, x) {
  ratio(x %*% found - identity_matrix(1000), norm(x) * norm(found))
})

measure("qr", a, qr, function(found, x) {
  q <- qr.Q(found)
  c(departure(q), ratio(q %*% qr.R(found) - x, norm(x)))
})
