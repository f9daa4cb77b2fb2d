# Products, distances and factorisations.

sizes_of <- function(call) lapply(mget(operands_of(call), case$host), sizes)

# A sum of n products, in any order, is within n units of the sum of their sizes.
product_step <- function(call, terms, ...) {
  step(call, ..., ulps = terms + 2, size = eval(call, sizes_of(call), baseenv()))
}

recipes$product <- function(x) {
  name <- pick(c("%*%", "crossprod", "tcrossprod"))
  x <- as_matrix(x)
  first <- chance(0.5)
  transposed <- c(name == "crossprod", name == "tcrossprod")
  summed <- base::ifelse(transposed, 1:2, 2:1)[if (first) 1:2 else 2:1]
  terms <- shape_of(x)[[summed[[1L]]]]
  shape <- replace(rep(random_extent(), 2L), summed[[2L]], mostly(terms))
  y <- if (name == "%*%" || chance(0.8)) partner(if (chance(0.7)) shape else mostly(terms))
  # Base R takes any vector as conformable with an extent of 0.
  lax <- !is.null(y) && !is.matrix(host(y)) && any(shape_of(x) == 0L) && length(host(y)) != terms
  if (lax || !is_moderate(x, y)) {
    return(NULL)
  }
  call <- as.call(c(as.name(name), if (first) c(x, y) else c(y, x)))
  like <- call
  if (!is.null(y) && is_object(y) && !is.matrix(host(y))) {
    # With a vector of the package that is summed over, the result is a vector.
    if (length(host(y)) == 1L || terms == 1L || name == "tcrossprod" && first) {
      return(NULL)
    }
    like <- bquote((function(p) structure(c(p), names = dimnames(p)[[.(2L - first)]]))(.(call)))
  }
  product_step(call, max(shape_of(x)), like = like)
}

recipes$outer <- function(x) {
  if (is.matrix(host(x)) || length(host(x)) > 130L) {
    return(NULL)
  }
  operation <- random_operation(x, random_extent())
  both <- sample(c(x, operation$y))
  name <- operation$name
  if (chance(0.4) || name == "*") {
    if (is_moderate(both)) product_step(as.call(c(quote(`%o%`), both)), 0)
  } else if (is_judgeable(name, x, operation$y)) {
    step(as.call(c(quote(outer), both, name)), ulps = operator_ulps(name, both))
  }
}

recipes$norm <- function(x) {
  x <- as_matrix(x)
  if (is_moderate(x) && !anyNA(host(x))) {
    step(call("norm", x, pick(c("O", "I", "F", "M"))), object = FALSE, ulps = 4 + length(host(x)))
  }
}

# The bound is the one that ?dist promises.
recipes$dist <- function(x) {
  if (!is_moderate(x) || NROW(host(x)) > 140L) {
    return(NULL)
  }
  method <- pick(c("euclidean", "manhattan", "maximum"), c(4, 1, 1))
  labels <- rownames(as.matrix(host(x)))
  like <- bquote(structure(as.matrix(dist(.(x), .(method))), dimnames = .(list(labels, labels))))
  type <- real_type(c(x))
  step(call("dist", x, method), like = like, ulps = tolerance_for(type) / epsilon[[type]])
}

recipes$inner <- function(x) {
  if (is.matrix(host(x)) || length(host(x)) < 2L) {
    return(NULL)
  }
  both <- sample(c(x, partner(length(host(x)))))
  if (is_moderate(both)) {
    call <- as.call(c(as.name(pick(c("%*%", "crossprod"))), both))
    product_step(call, length(host(x)), object = FALSE, type = real_type(both))
  }
}

# Its factors may be x itself, or views that overlap it.
recipes$gemm <- function(x) {
  x <- as_matrix(x)
  shape <- shape_of(x)
  terms <- if (chance(0.5)) shape[[1L]] else random_extent()
  flips <- c(chance(0.5), chance(0.5))
  transpose_if <- function(extents, flip) if (flip) rev(extents) else extents
  a <- partner(transpose_if(c(shape[[1L]], terms), flips[[1L]]))
  b <- partner(transpose_if(c(terms, shape[[2L]]), flips[[2L]]))
  if (!is_moderate(x, a, b)) {
    return(NULL)
  }
  alpha <- pick(c(1, -0.5, 3))
  beta <- pick(c(0, 1, 2))
  factors <- Map(function(one, flip) if (flip) call("t", one) else one, c(a, b), flips)
  value <- bquote(.(alpha) * .(factors[[1L]]) %*% .(factors[[2L]]))
  if (beta != 0) value <- bquote(.(value) + .(beta) * .(x))
  write_step(
    call("gemm", a, b, x, alpha, beta, flips[[1L]], flips[[2L]]), x, bquote(.(x)[] <- .(value)),
    ulps = terms + 4, size = abs(eval(value, sizes_of(value), baseenv())) + 4 * sizes(host(x))
  )
}

recipes$distance <- function(x) {
  x <- as_matrix(x)
  y <- partner(c(random_extent(), ncol(host(x))))
  if (!is_moderate(x, y) || nrow(host(x)) > 140L) {
    return(NULL)
  }
  method <- pick(c("euclidean", "manhattan", "canberra", "binary"), c(4, 1, 1, 1))
  # stats::dist() also looks within x and y, and may warn of that.
  if (method == "binary" && any(is.infinite(c(host(x), host(y))))) method <- "euclidean"
  like <- bquote(structure(
    as.matrix(dist(rbind(.(x), .(y)), .(method)))[
      seq_len(nrow(.(x))), nrow(.(x)) + seq_len(nrow(.(y))),
      drop = FALSE
    ],
    dimnames = list(rownames(.(x)), rownames(.(y)))
  ))
  type <- unrounded_type(c(x, y))
  ulps <- tolerance_for(type) / epsilon[[type]]
  step(call("distance", x, y, method), like = like, type = type, ulps = ulps)
}

# What depends on no choice of signs. A backward stable method errs by a few units for each row.
recipes$factorise <- function(x) {
  x <- as_matrix(x)
  a <- host(x)
  if (length(a) == 0L || max(dim(a)) > 65L || !all(is.finite(a)) || !is_moderate(x)) {
    return(NULL)
  }
  ulps <- 8 * max(dim(a))
  size <- sqrt(sum(a^2))
  switch(pick(1:4),
    step(bquote(svd(.(x))$d), ulps = ulps, size = size),
    step(bquote(eigen(.(x), symmetric = TRUE)$values), ulps = ulps, size = size),
    step(call("norm", x, "2"), object = FALSE, ulps = ulps, size = size),
    # Not base R's factor, which without pivoting may underflow to NaN for equal columns.
    step(
      bquote(crossprod(qr.R(qr(.(x), tol = 0)))),
      like = call("crossprod", x), ulps = ulps, size = size^2
    )
  )
}

condition_of <- function(x) 1 / base::rcond(host(x) + 0)

# The error of a solution is within its order times the condition number, times its largest element.
solution_step <- function(call, condition, ...) {
  order <- nrow(host(call[[2L]]))
  step(call, ..., ulps = 4 * order * condition, size = max(abs(eval(call, case$host))))
}

recipes$solve <- function(x) {
  a <- host(x)
  if (!is.matrix(a) || nrow(a) != ncol(a) || length(a) == 0L || !all(is.finite(a))) {
    return(NULL)
  }
  b <- if (chance(0.7)) partner(c(mostly(nrow(a)), if (chance(0.6)) pick(1:3)))
  condition <- condition_of(x)
  if (!is_moderate(x, b) || condition > 1e3 || (!is.null(b) && !all(is.finite(host(b))))) {
    return(NULL)
  }
  if (is.null(b) && chance(0.5)) {
    return(if (nrow(a) <= 7L) solution_step(call("det", x), condition, object = FALSE))
  }
  solution_step(as.call(c(quote(solve), x, b)), condition, object = is.null(b) || is_object(b))
}

recipes$triangular <- function(x) {
  a <- host(x)
  if (!is.matrix(a) || length(a) == 0L || ncol(a) > 65L || !all(is.finite(a)) || !is_moderate(x)) {
    return(NULL)
  }
  square <- product_step(call("crossprod", x), nrow(a))
  condition <- condition_of(square)
  b <- partner(c(ncol(a), if (chance(0.5)) pick(1:3)))
  if (condition > 1e3 || !is_moderate(square, b) || !all(is.finite(host(b)))) {
    return(NULL)
  }
  r <- solution_step(call("chol", square), condition)
  flip <- chance(0.5)
  switch(pick(1:4),
    solution_step(call("chol2inv", r), condition),
    batch_step(square, r, condition, flip),
    solution_step(call("backsolve", r, b, transpose = flip), condition, object = is_object(b)),
    solution_step(call("cov2cor", square), 1)
  )
}

# A batch of two members, made of a positive definite matrix and its Cholesky factor.
batch_step <- function(square, r, condition, flip) {
  both <- function(first, second) bquote(unname(cbind(.(first), .(second))))
  forms <- pick(list(
    list(
      bquote(cholBatch(.(both(square, bquote(4L * .(square)))))),
      both(call("chol", square), bquote(2 * chol(.(square))))
    ),
    list(call("solveBatch", both(square, r)), both(call("solve", square), call("solve", r))),
    list(
      call("backsolveBatch", both(r, square), both(square, r), flip),
      both(
        call("backsolve", r, square, transpose = flip),
        call("backsolve", square, r, transpose = flip)
      )
    ),
    list(
      call("gemmBatch", both(r, square), both(square, r)),
      both(call("%*%", r, square), call("%*%", square, r))
    ),
    list(call("diagBatch", both(square, r)), both(call("diag", square), call("diag", r)))
  ))
  size <- max(abs(eval(forms[[2L]], case$host)))
  step(forms[[1L]], forms[[2L]], ulps = 4 * nrow(host(r)) * condition, size = size)
}
