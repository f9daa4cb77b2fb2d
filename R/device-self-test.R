# The doctor's self-test: a large transfer and each family of kernels, against base R.

# `values`, where `x` is: in R or on the device.
placed_like <- function(x, values) {
  if (is.matrix(x)) values else vclMatrix(values, type = if (is.double(values)) type_of(x))
}

# Enough for several transfer queues to work on one buffer at once, if the memory limit allows.
large_transfer <- function(x) {
  count <- min(1e7, setting("memory_limit") / 8)
  placed_like(x, cbind(seq_len(count)))
}

# Its Cholesky factor has whole numbers, and its order is above that of a diagonal block.
definite_matrix <- function(x, order = 70L) {
  placed_like(x, crossprod(diag(order, order) + upper.tri(diag(order))))
}

# The first output of MRG31k3p from each of 128 states, which are small enough to need no modulus.
first_draws <- function(x) {
  k <- seq_len(128L)
  if (is.matrix(x)) {
    return(((2^22 + 129) * k - (2^15 + 32769) * k) / 2^31)
  }
  t(runifGpu(c(64L, 2L), vclMatrix(matrix(k, 128L, 12L)), c(64L, 2L), type_of(x)))
}

nearest_distances <- function(x) {
  if (!is.matrix(x)) {
    return(knnGpu(x, k = 1L)$nn.dist)
  }
  apply(as.matrix(stats::dist(x)) + diag(Inf, nrow(x)), 1L, min)
}

# Each runs on a plain matrix of small whole numbers, and on its copy on the device.
self_tests <- list(
  "Transfers" = function(x) x,
  "A large transfer" = large_transfer,
  "Subscripts" = function(x) x[c(131L, 2L, 7L), -2L],
  "Transposing" = function(x) t(x),
  "Arithmetic" = function(x) x * x,
  "Division" = function(x) (41 * x) / 41,
  "Sums" = function(x) colSums(x),
  "Cumulative sums" = function(x) cumsum(x),
  "Sorting" = function(x) order(x),
  "Products" = function(x) tcrossprod(x),
  "Distances" = function(x) dist(x, "manhattan"),
  "Neighbours" = nearest_distances,
  "Clustering" = function(x) hclust(dist(x, "manhattan"), "single")$height,
  "Cholesky" = function(x) chol(definite_matrix(x)),
  "Blocked Cholesky" = function(x) chol(definite_matrix(x, 800L)),
  "LU" = function(x) solve(definite_matrix(x)),
  "Blocked LU" = function(x) determinant(definite_matrix(x, 520L))$modulus,
  # If the package calls qr() by name, R CMD check takes qr.R() and its kin for S3 methods.
  "QR" = function(x) abs(as.matrix(qr.R(do.call("qr", list(x))))),
  "Eigenvalues" = function(x) eigen(definite_matrix(x))$values,
  "Random numbers" = first_draws
)

# Whole numbers must be exact, and others right to half the digits of `type`.
is_right_answer <- function(got, wanted, type) {
  slack <- if (all(wanted == round(wanted))) 0 else if (type == "double") 1e-8 else 3e-4
  length(got) == length(wanted) && isTRUE(all(abs(got - wanted) <= slack * max(abs(wanted))))
}

# "passed" or the cause of the failure, for each test. `report` gets each name and outcome at once,
# so that they are seen even if a later test hangs.
run_self_test <- function(context, tests = self_tests, report = function(name, outcome) NULL) {
  x <- matrix((seq_len(131L * 5L)^2 %% 661) %% 17, 131L)
  type <- if (has_double(context)) "double" else "float"
  values <- function(result) as.vector(as.matrix(result))
  outcomes <- vapply(seq_along(tests), function(k) {
    outcome <- tryCatch({
      on_device <- vclMatrix(x, type = type)
      got <- tests[[k]](on_device)
      agrees <- is_right_answer(values(got), values(tests[[k]](x)), type)
      if (agrees) "passed" else "The device's answer is not base R's."
    }, error = conditionMessage)
    report(names(tests)[k], outcome)
    outcome
  }, "")
  stats::setNames(outcomes, names(tests))
}
