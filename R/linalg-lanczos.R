# Extreme eigenpairs of a symmetric operator, by the block Lanczos method with full
# reorthogonalisation and thick restarts (Wu and Simon, 2000). The basis and the products are on the
# device, and the small projected problems on the host.

lanczos_blocks <- 6L # In the basis, of which a restart keeps two.

# The width of a block: `k` and a few more, as a multiple of `step`. Every copy of a repeated
# eigenvalue is found, since a block has room for all that are wanted.
lanczos_width <- function(k, step = 32) step * ceiling((k + 8) / step)

# `multiply(x)` gives the operator of order `n` times x, as a new matrix of the placement `place`,
# which x has too. The `k` eigenvalues with the highest `priority()` are sought, until the norm of
# each residual is at most `tol` times that of the operator, and a thousandth of its own value as
# far as rounding allows. `draw(count)` gives random numbers.
#
# Returns the values, the vectors in `place`, and the largest relative residual. It warns if that is
# above `tol` after `most_products`.
lanczos <- function(multiply, n, k, place, tol, priority = identity, width = lanczos_width(k),
                    draw = fixed_noise(), most_products = 1000L) {
  capacity <- lanczos_blocks * width
  if (n < capacity + width) {
    ritz <- ritz_pairs(read_matrix(multiply(placed(diag(n), place))@address), priority)
    vectors <- placed(ritz$vectors[, seq_len(k), drop = FALSE], place)
    return(list(values = ritz$values[seq_len(k)], vectors = vectors, residual = 0))
  }
  basis <- wrap(.Call(cpp_construct, 0, n, capacity, place))
  columns <- function(first, last) view_of(basis, 1, n, first, last)
  projected <- matrix(0, capacity, capacity)
  noise <- function(cols) placed(matrix(draw(n * cols), n), place)
  newest <- orthonormalise(noise(width), NULL, noise)
  used <- 0
  for (products in seq_len(most_products)) {
    last <- used + seq_len(width)
    used <- used + width
    overwrite(columns(last[[1L]], used), newest)
    rest <- multiply(newest)
    # A power of two keeps the squares of any operator in range.
    if (products == 1L) {
      largest <- max_abs(rest)
      unit <- if (largest > 0) 2^floor(log2(largest)) else 1
    }
    rest <- rest / unit
    known <- columns(1, used)
    projected[last, seq_len(used)] <- t(project_out(rest, known))
    ritz <- ritz_pairs(projected[seq_len(used), seq_len(used)], priority)
    misfit <- rest %*% ritz$vectors[last, seq_len(k), drop = FALSE]
    misfits <- sqrt(diag(gram_matrix(misfit)))
    norm <- max(abs(ritz$values), 2^-100)
    residual <- max(misfits) / norm
    own <- 1e-3 * abs(ritz$values[seq_len(k)]) + 64 * machine_epsilon(place$type) * norm
    if ((residual <= tol && all(misfits <= own)) || products == most_products) break
    newest <- orthonormalise(rest, known, noise)
    if (used == capacity) {
      kept <- seq_len(2 * width)
      used <- length(kept)
      overwrite(columns(1, used), known %*% ritz$vectors[, kept])
      projected[] <- 0
      projected[cbind(kept, kept)] <- ritz$values[kept]
    }
  }
  if (residual > tol) {
    warn(sprintf(
      "The eigenvectors have not converged in %s products: the residual is %.2g, not %.2g.",
      show_count(products), residual, tol
    ))
  }
  list(
    values = unit * ritz$values[seq_len(k)],
    vectors = known %*% ritz$vectors[, seq_len(k), drop = FALSE], residual = residual
  )
}

overwrite <- function(view, values) {
  .Call(cpp_assign, view@address, NULL, NULL, values@address, type_of(view))
}

gram_matrix <- function(x) read_matrix(crossprod(x)@address)

# From the lower triangle, in the order of priority.
ritz_pairs <- function(projected, priority) {
  found <- base::eigen(projected, symmetric = TRUE)
  ranking <- base::order(priority(found$values), decreasing = TRUE)
  list(values = found$values[ranking], vectors = found$vectors[, ranking, drop = FALSE])
}

# Takes from x, in place, its part in the span of orthonormal columns. Returns the coefficients.
project_out <- function(x, basis) {
  coefficients <- crossprod(basis, x)
  gemm(basis, coefficients, x, alpha = -1, beta = 1)
  read_matrix(coefficients@address)
}

# Orthonormal columns that are orthogonal to `basis` and span x, which is overwritten. Each round
# scales by the eigenvectors of the Gram matrix (SVQB: Stathopoulos and Wu, 2002). A direction that
# one round cannot bring out of the rounding errors has been exhausted, and gives way to noise.
orthonormalise <- function(x, basis, noise) {
  epsilon <- machine_epsilon(type_of(x))
  for (round in 1:20) {
    if (!is.null(basis) && round > 1L) project_out(x, basis)
    gram <- base::eigen(gram_matrix(x), symmetric = TRUE)
    sizes <- gram$values
    lost <- if (round == 1L) rep(sizes[[1L]] < epsilon^2, length(sizes)) else sizes < 16 * epsilon
    scales <- base::ifelse(lost, 0, 1 / sqrt(base::pmax(sizes, epsilon * sizes[[1L]], epsilon^3)))
    x <- x %*% (gram$vectors * rep(scales, each = length(sizes)))
    if (round > 1L && all(abs(sizes - 1) < 0.5)) {
      return(x)
    }
    if (any(lost)) {
      spread <- diag(length(sizes))[lost, , drop = FALSE] / sqrt(nrow(x))
      gemm(noise(sum(lost)), spread, x, beta = 1)
    }
  }
  abort("convergence", "The Lanczos basis could not be kept orthogonal.")
}

# A source of numbers between -1 and 1 that are the same in every run, and leave R's generator and
# the streams alone: two rounds of squaring modulo a prime.
fixed_noise <- function() {
  prime <- 67108859
  reduced <- function(x) x - prime * floor(x / prime)
  drawn <- 0
  function(count) {
    positions <- drawn + seq_len(count)
    drawn <<- drawn + count
    2 * reduced((reduced(reduced(40692 * positions)^2) + floor(positions / 1021))^2) / prime - 1
  }
}
