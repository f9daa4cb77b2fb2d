# eigen() and svd() in double: up to 4096 on a GPU, and to 512 on a CPU device.
source("bench/ratios.R")
set.seed(1)

for (n in if (on_gpu) c(1000L, 4096L) else c(125L, 512L)) {
  a <- vclMatrix(rnorm(n * n), n)
  definite <- tcrossprod(a) + n * identity_matrix(n)

  measure("eigen", definite, function(x) eigen(x, TRUE), function(found, x) {
    v <- found$vectors
    c(departure(v), ratio(tcrossprod(sweep(v, 2L, found$values, "*"), v) - x, norm(x)))
  })

  measure("svd", a, svd, function(found, x) {
    product <- tcrossprod(sweep(found$u, 2L, found$d, "*"), found$v)
    c(departure(found$u), departure(found$v), ratio(product - x, norm(x)))
  })

  # The squares of the values add up to those of the elements.
  of_squares <- function(found, x) abs(sum(found^2) / sum(x^2) - 1) / n / .Machine$double.eps
  measure("eigen, values only,", definite, function(x) eigen(x, TRUE, TRUE)$values, of_squares)
  measure("svd, values only,", a, function(x) svd(x, 0L, 0L)$d, of_squares)
}
