# Matrix products: at 8192 on a GPU, and at 2048 beside R's BLAS on a CPU device.
source("bench/common.R")
set.seed(1)
n <- if (on_gpu) 8192L else 2048L
x <- matrix(rnorm(n * n), n)

# Errors of some elements of op(a) op(b), in units of the sum of their terms' sizes. R's sum() has
# extended precision.
product_errors <- function(product, a, b, trans_a, trans_b,
                           sum_of = function(at, u, v) product[at]) {
  at <- vapply(dim(product), function(extent) c(sample(extent, 19L, TRUE), extent), integer(20L))
  vapply(1:20, function(k) {
    u <- if (trans_a) a[, at[k, 1L]] else a[at[k, 1L], ]
    v <- if (trans_b) b[at[k, 2L], ] else b[, at[k, 2L]]
    abs(sum_of(at[k, , drop = FALSE], u, v) - sum(u * v)) / sum(abs(u * v))
  }, 0)
}

to_float <- function(x) readBin(writeBin(x, raw(), size = 4L), "double", length(x), size = 4L)

plain_float_sum <- function(at, u, v) {
  Reduce(function(total, term) to_float(total + term), to_float(u * v))
}

measure <- function(name, a, b = a, trans_a = FALSE, trans_b = FALSE, calls = 1L, ...) {
  if (!is_wanted(name)) {
    return(invisible())
  }
  job <- function() gemm(a, b, transA = trans_a, transB = trans_b)
  with_options(list(...), {
    time <- seconds(function() for (call in seq_len(calls)) job(), brief = on_gpu) / calls
    clstats:::usage(reset = TRUE)
    product <- job()
  })
  errors <- function(...) {
    set.seed(2)
    sqrt(mean(product_errors(product, a, b, trans_a, trans_b, ...)^2))
  }
  error <- errors()
  limit <- if (typeof(a) == "float") 2 * errors(plain_float_sum) else 1e-14
  stopifnot(error <= limit)
  depth <- dim(a)[[if (trans_a) 1L else 2L]]
  report(name, time, sprintf(
    "%7.3f TFLOP/s; error %.1e (limit %.1e); %s", 2e-12 * length(product) * depth / time, error,
    limit, path_taken()
  ))
}

for (side in c(n, n - 1L)) {
  a <- vclMatrix(x[seq_len(side), seq_len(side)])
  b <- a + 1e-3
  for (case in c("NN", "NT", "TN", "TT")) {
    transposed <- strsplit(case, "")[[1L]] == "T"
    measure(paste("gemm", side, "double", case), a, b, transposed[[1L]], transposed[[2L]])
  }
}
a <- vclMatrix(x)
measure(paste("gemm", n, "float"), vclMatrix(a, type = "float"))
measure(paste("crossprod", n), a, trans_a = TRUE)
measure("gemm 1024, 100 calls", vclMatrix(x[1:1024, 1:1024]), calls = 100L)

if (on_gpu) {
  both_ways <- function(name, a, b = a + 1e-3) {
    measure(name, a, b)
    measure(paste0(name, ", without int8"), a, b, clstats.narrow = "none")
  }
  # On both sides of the sizes from which int8 pays.
  for (side in c(2048L, 3072L, 3584L, 4096L)) {
    both_ways(paste("gemm", side), normals(side, side))
  }
  for (depth in c(1024L, 2048L)) {
    both_ways(paste("gemm 8192, depth", depth), normals(n, depth), normals(depth, n))
  }
  both_ways("gemm 3072 float", vclMatrix(x[1:3072, 1:3072], type = "float"))
  both_ways("guard defeated: lognormal, sd 2", exp(2 * a))
  both_ways("guard defeated: lognormal, sd 8", exp(8 * a))
  if (has_form("mma")) {
    measure("mma.sync form 8192 double", a, a + 1e-3, clstats.narrow = "mma")
    measure("mma.sync form 8192 float", vclMatrix(a, type = "float"), clstats.narrow = "mma")
  }
  measure("gemm 16384", cbind(rbind(a, t(a)), rbind(-t(a), a + 1e-3)))
  measure("tcrossprod of 10,000 x 50,000 integers", genotypes(), trans_b = TRUE)
  measure(paste("portable form", n, "double"), a, clstats.form = "portable")
  floats <- vclMatrix(a, type = "float")
  measure(paste("portable form", n, "float"), floats, clstats.form = "portable")
  measure("crossprod 1,000,000 x 100", vclMatrix(rep_len(x, 1e8), 1e6), trans_a = TRUE)
  measure("matrix times vector, 16384", cbind(rbind(a, a), rbind(a, a)), vclMatrix(x[1:16384]))
} else if (is_wanted("BLAS")) {
  time <- seconds(function() x %*% x)
  blas <- extSoftVersion()[["BLAS"]]
  report("R's BLAS", time, sprintf("%7.3f TFLOP/s; %s", 2e-12 * n^3 / time, blas))
}
