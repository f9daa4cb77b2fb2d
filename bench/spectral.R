# eigen() and svd() in double, with vectors: up to 4096 on a GPU, and to 512 on a CPU device.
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
}
