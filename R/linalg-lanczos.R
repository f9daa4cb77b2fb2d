# Extreme eigenpairs of a symmetric operator, by the block Lanczos method with full
# reorthogonalisation and thick restarts (Wu and Simon, 2000). The basis and the products are on the
# device, and the smallest projected problems on the host.

lanczos_blocks <- 6L # In the basis, of which a restart keeps two.

# Up to this order, an operator is stored and solved whole once the iteration has cost as much.
largest_stored_operator <- 8192

# The width of a block: `k` and a few more, as a multiple of `step`. Every copy of a repeated
# eigenvalue is found, since a block has room for all that are wanted.
lanczos_width <- function(k, step = 32) step * ceiling((k + 8) / step)

# The numbers that the iteration keeps, for an operator of order `n`.
lanczos_numbers <- function(n, width) (lanczos_blocks + 5) * width * n

# R's collector frees the device's temporaries, and a collection takes as long as streaming many
# megabytes. So with less room than this, an iteration keeps nothing on the device.
least_iteration_room <- 2^25

has_iteration_room <- function(x) {
  .Call(cpp_has_room, describe(x@address)$context, 0, least_iteration_room)
}

# Where an iteration on x keeps its `count` numbers.
iteration_placement <- function(x, count) {
  working_placement(x, if (has_iteration_room(x)) count else Inf)
}

# `multiply(x)` gives the operator of order `n` times x, as a new matrix of the placement `place`,
# which x has too. The `k` eigenvalues with the highest `priority()` are sought, until the norm of
# each residual is at most `margin` times its bound from residual_bounds().
#
# Returns what block_lanczos() does, with the relative `residuals`, and warns if one is above `tol`.
lanczos <- function(multiply, n, k, place, tol, margin = 1, ...) {
  allowed <- function(values, norm) margin * residual_bounds(values, norm, tol)
  found <- block_lanczos(multiply, n, k, place, allowed, ...)
  bounds <- residual_bounds(found$values / found$norm, 1, tol, rounding_of(place))
  found$residuals <- tol * found$misfits / bounds
  warn_unconverged("eigenvectors", found$products, max(found$residuals), tol)
  found
}

# A residual may be `tol` times the operator's norm. That says nothing of a value far below the
# norm, so it must also be small beside its own value, unless it is within `rounding` of the norm.
# The error of a value that stands apart goes with the square of its residual.
residual_bounds <- function(values, norm, tol, rounding = 0) {
  base::pmin(tol * norm, base::pmax(min(1000 * tol, 1e-3) * abs(values), rounding * norm))
}

# A small residual shows that some eigenvalue is near, but not that it is the extreme one. One that
# lies a distance further out adds only that distance over sqrt(n) to the residual of a random
# start. So a loose tolerance is tightened by this factor.
search_margin <- function(n, tol) max(0.1 / sqrt(n), min(1, 1e-10 / tol))

warn_unconverged <- function(what, products, residual, tol) {
  if (residual > tol) {
    warn(sprintf(
      "The %s have not converged in %s product%s: the residual is %.2g, not %.2g.",
      what, show_count(products), if (products == 1) "" else "s", residual, tol
    ))
  }
}

# `allowed(values, norm)` bounds the residuals, as far as rounding lets it. If products are `cheap`
# beside the projected problem, which suits only an operator without negative eigenvalues, the start
# is filtered, and after that the problem is solved only when the basis is full.
#
# Returns the `values`, the `vectors` in `place`, the operator's `norm`, the residuals' lengths as
# shares of that (`misfits`), the number of `products` with blocks, and whether it has `converged`
# within `most_products`.
block_lanczos <- function(multiply, n, k, place, allowed, priority = identity,
                          width = lanczos_width(k), cheap = FALSE, most_products = 1000L) {
  capacity <- lanczos_blocks * width
  if (n < capacity + width) {
    return(solve_stored(multiply, n, k, place, priority, width))
  }
  progress <- iteration_progress()
  on.exit(end_progress())
  basis <- wrap(.Call(cpp_construct, 0, n, capacity, place))
  columns <- function(first, last) view_of(basis, 1, n, first, last)
  projected <- matrix(0, capacity, capacity)
  noise <- fixed_noise(n, place)
  newest <- if (cheap) {
    progress$during(filtered_start(multiply, n, k, place, allowed, width, noise))
  } else {
    orthonormalise(noise(width), NULL, noise)
  }
  used <- 0
  for (products in seq_len(most_products)) {
    last <- used + seq_len(width)
    used <- used + width
    overwrite(columns(last[[1L]], used), newest)
    rest <- progress$during(multiply(newest))
    # A power of two keeps the squares of any operator in range.
    if (products == 1L) unit <- power_of_two_near(max_abs(rest), place$type)
    rest <- rest / unit
    known <- columns(1, used)
    projected[last, seq_len(used)] <- t(read_matrix(project_out(rest, known)@address))
    if (!cheap || used == capacity || products %in% c(1L, most_products)) {
      ritz <- ritz_pairs(projected[seq_len(used), seq_len(used)], priority, place)
      values <- ritz$values[seq_len(k)]
      misfits <- column_lengths(rest %*% ritz$vectors[last, seq_len(k), drop = FALSE])
      norm <- max(abs(ritz$values), 2^-100)
      bounds <- base::pmax(allowed(unit * values, unit * norm) / unit, rounding_of(place) * norm)
      converged <- all(misfits <= bounds) && (!identical(priority, abs) || is_other_end_lower(
        ritz$values, k, n, products, bounds[[k]],
        function(j) column_lengths(rest %*% ritz$vectors[last, j, drop = FALSE])
      ))
      if (converged || products == most_products) break
      progress$reach(log(max(misfits) / norm) / log(min(bounds) / norm))
      if (products * width >= n && can_store_operator(n, place)) {
        return(solve_stored(multiply, n, k, place, priority, width, products))
      }
    }
    newest <- orthonormalise(rest, known, noise)
    if (used == capacity) {
      kept <- seq_len(2 * width)
      used <- length(kept)
      overwrite(columns(1, used), known %*% ritz$vectors[, kept])
      projected[] <- 0
      projected[cbind(kept, kept)] <- ritz$values[kept]
    }
  }
  list(
    values = unit * values, vectors = known %*% ritz$vectors[, seq_len(k), drop = FALSE],
    norm = unit * norm, misfits = misfits / norm, products = products, converged = converged
  )
}

# For Ritz values in decreasing order of magnitude: whether the end of the spectrum that is opposite
# to value `k` can be taken to hide no larger one. It can if the steps so far would have amplified
# that out of the start (Kuczynski and Wozniakowski, 1992), or if the residual there would show it.
is_other_end_lower <- function(values, k, n, products, bound, misfit_of) {
  others <- -sign(values[[k]]) * values[-seq_len(k)]
  gap <- abs(values[[k]]) - max(others)
  growth <- cosh((products - 1) * acosh(1 + 2 * gap / diff(range(others))))
  isTRUE(growth >= 10 * sqrt(n)) ||
    misfit_of(k + base::which.max(others)) <= max(bound, 0.1 * gap / sqrt(n))
}

# The relative residual that can be told from rounding.
rounding_of <- function(place) 32 * machine_epsilon(place$type)

can_store_operator <- function(n, place) n <= largest_stored_operator && has_eigen_room(n, place)

has_eigen_room <- function(n, place) .Call(cpp_has_room, place$context, 8 * n^2, 48 * n^2 + 2^20)

# As block_lanczos(), from all the eigenpairs. The operator is multiplied by the identity.
solve_stored <- function(multiply, n, k, place, priority, width, products = 0) {
  operator <- wrap(.Call(cpp_construct, 0, n, n, place))
  for (first in seq(1, n, by = width)) {
    chosen <- first:min(first + width - 1, n)
    ones <- placed(indicators(seq_len(n), chosen), place)
    overwrite(view_of(operator, 1, n, first, max(chosen)), multiply(ones))
  }
  ritz <- ritz_pairs(operator, priority, place, k)
  list(
    values = ritz$values, vectors = placed(ritz$vectors, place),
    norm = max(abs(ritz$values), 2^-100), misfits = numeric(k),
    products = products + ceiling(n / width), converged = TRUE
  )
}

# The first `count` in the order of priority, as R values, from the lower triangle of a matrix.
ritz_pairs <- function(projected, priority, place, count = nrow(projected)) {
  n <- nrow(projected)
  on_gpu <- all_devices()[[place$context]]$kind != "cpu"
  if (n > largest_stored_operator || (n > (if (on_gpu) 256 else 512) && has_eigen_room(n, place))) {
    work <- working_copy(as_operand_like(projected, placed(0, place)), place)
    found <- symmetric_eigen(work, TRUE)
  } else {
    found <- base::eigen(as_r_value(projected), symmetric = TRUE)
  }
  ranking <- base::order(priority(found$values), decreasing = TRUE)[seq_len(count)]
  list(values = found$values[ranking], vectors = found$vectors[, ranking, drop = FALSE])
}

# One bar for an iteration of unknown length. A step that runs `during()` takes a part of what is
# left, and `reach()` moves it on to a share that the residuals suggest.
iteration_progress <- function() {
  report <- progress_reporter()
  done <- 0.001
  list(
    during = function(step) {
      before <- done
      done <<- before + (1 - before) / 32
      report(before)
      with_progress_listener(function(fraction) report(before + fraction * (done - before)), step)
    },
    reach = function(share) done <<- max(done, min(share, 0.95), na.rm = TRUE)
  )
}

overwrite <- function(view, values) {
  .Call(cpp_assign, view@address, NULL, NULL, values@address, type_of(view))
}

gram_matrix <- function(x) read_matrix(eagerly(crossprod, x)@address)

column_lengths <- function(x) sqrt(base::diag(gram_matrix(x)))

# Columns of zeros stay so.
unit_columns <- function(x) {
  lengths <- column_lengths(x)
  sweep(x, 2L, replace(lengths, lengths == 0, 1), "/")
}

# Takes from x, in place, its part in the span of orthonormal columns. Returns the coefficients.
project_out <- function(x, basis) {
  coefficients <- eagerly(crossprod, basis, x)
  gemm(basis, coefficients, x, alpha = -1, beta = 1)
  coefficients
}

# Orthonormal columns that are orthogonal to `basis` and span x. A round divides by the Cholesky
# factor of the Gram matrix if that is well conditioned, and otherwise scales by its eigenvectors
# (SVQB: Stathopoulos and Wu, 2002). A direction that one round cannot bring out of the rounding
# errors has been exhausted, and gives way to noise.
orthonormalise <- function(x, basis, noise) {
  place <- result_placement(x)
  epsilon <- machine_epsilon(place$type)
  for (round in 1:20) {
    if (!is.null(basis) && round > 1L) project_out(x, basis)
    gram <- gram_matrix(x)
    done <- round > 1L && sum((gram - diag(nrow(gram)))^2) < 0.25
    inverse <- if (done || round == 1L) inverse_cholesky(gram, epsilon)
    if (!is.null(inverse)) {
      x <- x %*% inverse
      if (done) {
        return(x)
      }
      next
    }
    axes <- ritz_pairs(gram, identity, place)
    sizes <- axes$values
    lost <- if (round == 1L) rep(sizes[[1L]] < epsilon^2, length(sizes)) else sizes < 16 * epsilon
    scales <- base::ifelse(lost, 0, 1 / sqrt(base::pmax(sizes, epsilon * sizes[[1L]], epsilon^3)))
    x <- x %*% (axes$vectors * rep(scales, each = length(sizes)))
    if (any(lost)) {
      spread <- diag(length(sizes))[lost, , drop = FALSE] / sqrt(nrow(x))
      gemm(noise(sum(lost)), spread, x, beta = 1)
    }
  }
  abort("convergence", "The Lanczos basis could not be kept orthogonal.")
}

# NULL if rounding would swamp it.
inverse_cholesky <- function(gram, epsilon) {
  factor <- if (max(gram) >= epsilon^2) tryCatch(base::chol(gram), error = function(error) NULL)
  inverse <- if (!is.null(factor)) base::backsolve(factor, diag(nrow(gram)))
  if (!is.null(inverse) && isTRUE(sum(factor^2) * sum(inverse^2) * epsilon < 1)) inverse
}

# A source of columns of numbers between -1 and 1. They are the same in every run, and leave R's
# generator and the streams alone.
fixed_noise <- function(rows, place) {
  drawn <- 0
  function(cols) {
    drawn <<- drawn + rows * as.double(cols)
    wrap(.Call(cpp_fixed_noise, drawn, rows, cols, place))
  }
}
