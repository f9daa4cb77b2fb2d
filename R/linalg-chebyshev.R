# A start for the Lanczos solver, by subspace iteration with Chebyshev filters (Rutishauser, 1970).
# It takes more products than Lanczos's method but far smaller projected problems, which suits a
# small stored matrix. It often leaves the solver nothing to do but to check.

filter_rounds <- 10L
highest_filter_degree <- 40

# An orthonormal block near the leading eigenvectors of an operator without negative eigenvalues.
# The arguments are those of block_lanczos(), and its source of noise.
filtered_start <- function(multiply, n, k, place, allowed, width, noise) {
  epsilon <- machine_epsilon(place$type)
  x <- multiply(noise(width))
  x <- orthonormalise(x / power_of_two_near(max_abs(x), place$type), NULL, noise)
  for (round in seq_len(filter_rounds)) {
    image <- multiply(x)
    ritz <- ritz_pairs(crossprod(x, image), identity, place)
    norm <- ritz$values[[1L]]
    if (norm <= 0) break
    x <- x %*% ritz$vectors
    image <- image %*% (ritz$vectors / norm)
    values <- ritz$values / norm
    misfits <- column_lengths(image - sweep(x, 2L, values, "*"))
    bounds <- base::pmax(allowed(ritz$values[seq_len(k)], norm) / norm, rounding_of(place))
    if (all(misfits[seq_len(k)] <= bounds)) break

    # The filter damps what lies below the block's last value.
    cut <- max(values[[width]], epsilon)
    if (round > 1L && values[[k]] < 1.0005 * cut) break # A cluster is wider than the block.
    # An error towards a large eigenvector grows fastest, and must not swamp the other columns.
    errors <- base::pmin(1, base::pmax(misfits / base::pmax(values, cut), epsilon))
    growth <- acosh(2 * base::pmax(values / cut, 1) - 1)
    degree <- min(-log(errors * sqrt(epsilon)) / growth, highest_filter_degree, 4^round)
    previous <- x
    x <- image * (2 / cut) - x
    for (step in seq_len(max(1, floor(degree)) - 1)) {
      following <- multiply(x) * (4 / cut / norm) - 2 * x - previous
      previous <- x
      x <- following
    }
    x <- orthonormalise(unit_columns(x), NULL, noise)
  }
  x
}
