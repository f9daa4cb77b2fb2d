# Fused expressions, triangles and lazy distance matrices, and the cost of small and first calls.
source("bench/common.R")
set.seed(1)
near <- function(a, b) isTRUE(all.equal(c(a), c(b), tolerance = 1e-11))

# `job` gives an R value, or an object that is finished inside the clock.
measure <- function(name, job, is_right, reps = 11L, brief = TRUE, settings = list()) {
  if (!is_wanted(name)) {
    return(invisible())
  }
  with_options(settings, {
    time <- seconds(job, reps, brief)
    gc()
    before <- clstats:::usage(reset = TRUE)$in_use
    result <- finished(job)
    stopifnot(is_right(result))
    report(name, time, sprintf("%.0f MB more", (clstats:::usage()$peak - before) / 1e6))
  })
}

if (any(vapply(c("fused: Matern", "fused: sum", "fused: scale", "fused: host"), is_wanted, NA))) {
  n <- if (on_gpu) 8192L else 4096L
  a <- normals(n, n)
  last <- a[, n]
  matern <- function(a) (1 + sqrt(5) * abs(a) + 5 * a^2 / 3) * exp(-sqrt(5) * abs(a))
  measure("fused: Matern 5/2", function() matern(a), function(z) near(z[, n], matern(last)))
  measure(
    "fused: sum((a - 1)^2 * exp(-a))", function() sum((a - 1)^2 * exp(-a)),
    function(z) near(z, sum(colSums((a - 1)^2 * exp(-a))[]))
  )
  measure("fused: scale", function() scale(a), function(z) near(z[, n], scale(last)))
  g <- gpuMatrix(a)
  measure(
    "fused: host, exp(g) * g + 1", function() exp(g) * g + 1,
    function(z) near(z[, n], exp(last) * last + 1), 5L, FALSE
  )
  rm(a, g)
}

if (any(vapply(paste("triangle:", c("reading", "max", "mean", "rowSums", "exp")), is_wanted, NA))) {
  n <- if (on_gpu) 50000L else 10000L
  d <- dist(normals(n, 3L))
  last <- d[, n]
  same <- normals(n / 2, n - 1L)
  measure("triangle: reading as much, by sum()", function() sum(same), is.finite)
  rm(same)
  if (!on_gpu) measure("triangle: max(as.dist(d))", function() max(as.dist(d)), is.finite, 3L)
  suppressMessages({
    measure("triangle: max", function() max(d), function(z) z >= max(last))
    measure("triangle: mean", function() mean(d), function(z) near(z, mean(rowMeans(d))))
  })
  measure("triangle: rowSums", function() rowSums(d), function(z) near(z[n], sum(last)))
  w <- runif(n)
  measure("triangle: exp(-d^2) %*% w", function() exp(-d^2) %*% w, function(z) {
    near(z[n], sum(exp(-last^2) * w))
  })
  rm(d)
}

lazy <- function(name, rows, cols, job, of_last_row, ...) {
  name <- sprintf("lazy: %s, %d x %d", name, rows, cols)
  if (is_wanted(name)) {
    x <- normals(rows, cols)
    w <- vclVector(runif(rows))
    squares <- colSums((t(x[]) - x[rows, ])^2)
    measure(
      name, function() job(x, w), function(z) near(z[rows], of_last_row(squares, w[])),
      reps = if (rows > 5e5) 1L else 3L, brief = FALSE, ...
    )
  }
}
many <- if (on_gpu) 200000L else 10000L
lazy(
  "Gaussian kernel", many, 3L, function(x, w) exp(-distLazy(x, method = "sqEuclidean")) %*% w,
  function(squares, w) sum(exp(-squares) * w)
)
lazy(
  "16 products", many, 3L, function(x, w) exp(-distLazy(x)) %*% outer(w, 1:16),
  function(squares, w) sum(exp(-sqrt(squares)) * w)
)
for (cols in c(32L, 33L, 512L, 513L)) {
  lazy("sums", many %/% 4L, cols, function(x, w) rowSums(distLazy(x)), function(squares, w) {
    sum(sqrt(squares))
  })
}
lazy(
  "count within r", if (on_gpu) 1000000L else 20000L, 50L, function(x, w) rowSums(distLazy(x) < 8),
  function(squares, w) sum(squares < 64)
)

# Each result is finished, so that every call launches a kernel.
if (is_wanted("small")) {
  a <- vclMatrix(runif(25), 5L)
  b <- runif(5)
  v <- vclVector(b)
  # The longest vector that is sent without waiting, and the next.
  b512 <- runif(512)
  b513 <- runif(513)
  a512 <- vclMatrix(1, 5L, 512L)
  a513 <- vclMatrix(1, 5L, 513L)
  calls <- 2000L
  small <- alist(a * 2, a + a, sqrt(a), a %*% b, a %*% v, sum(a), a512 %*% b512, a513 %*% b513)
  for (call in small) {
    job <- as.function(list(bquote(for (k in seq_len(calls)) .(call))))
    time <- with_options(list(clstats.fusion = "never"), seconds(job, 5L))
    cat(sprintf("%-52s %10.1f us a call\n", paste("small:", deparse(call)), 1e6 * time / calls))
  }
}

first_runs <- list(
  "first: logistic regression by IRLS" = quote({
    x <- vclMatrix(cbind(1, matrix(rnorm(5000 * 9), 5000)))
    y <- vclVector(as.double(runif(5000) < 0.4))
    beta <- vclVector(numeric(10))
    for (step in 1:6) {
      eta <- x %*% beta
      mu <- 1 / (1 + exp(-eta))
      w <- mu * (1 - mu)
      z <- eta + (y - mu) / w
      beta <- solve(crossprod(x, x * w), crossprod(x, w * z))
      deviance <- -2 * sum(y * log(mu) + (1 - y) * log(1 - mu))
    }
    beta[]
  }),
  "first: prcomp" = quote(prcomp(vclMatrix(matrix(rnorm(2000 * 50), 2000)), scale. = TRUE))
)
for (name in Filter(is_wanted, names(first_runs))) {
  report(name, as.numeric(in_fresh_r(bquote({
    library(clstats)
    set.seed(1)
    cat(system.time(.(first_runs[[name]]))[["elapsed"]])
  }))))
}
