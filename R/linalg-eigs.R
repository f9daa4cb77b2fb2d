#' A few eigenvalues of a symmetric matrix
#'
#' `eigsGpu()` finds `k` eigenvalues at an end of the spectrum, and their vectors, as `eigs_sym()`
#' of the RSpectra package does. It only multiplies `x` by a few dozen columns at a time, so a
#' [lazy][distLazy()] or [sparse][clstats-sparse] matrix is not stored.
#'
#' The method is block Lanczos with thick restarts. A block has room for all `k` vectors, so every
#' copy of a repeated value is found. It stops when the residual `x %*% v - value * v` of each pair
#' has a length of at most `tol` times the largest absolute eigenvalue, and as far as rounding
#' allows at most `min(1000 * tol, 0.001)` times its own. If 1,000 products do not reach that, it
#' warns with the residual. A small residual does not prove that no eigenvalue lies further out, so
#' with a `tol` above `1e-10` the search goes on until one would have shown.
#'
#' A matrix of a few hundred rows is solved whole, by [eigen()][clstats-spectral]. So is one of up
#' to 8,192 rows that converges slowly, if the device has room.
#'
#' The work is in double precision wherever the device has that. It uses no random numbers, so
#' results repeat with or without [set.seed()]. The largest element of each vector is positive.
#'
#' @param x A symmetric matrix of finite numbers: an R matrix, a sparse one of the Matrix package,
#'   or one of this package, which may be lazy.
#' @param k The number of eigenvalues, up to the number of rows.
#' @param which `"LM"` for those of the largest magnitude, `"LA"` for the largest and `"SA"` for the
#'   smallest. `"BE"` takes half from each end, and an odd one from the top. `"SM"`, for the
#'   smallest magnitude, stores the matrix and finds all its eigenvalues.
#' @param tol The largest relative residual. Without double precision the default is `1e-5`.
#' @return A list of R values, as from RSpectra.
#'   \item{values}{The eigenvalues, in decreasing order.}
#'   \item{vectors}{A matrix with a column for each.}
#'   \item{nconv}{How many have converged.}
#'   \item{niter, nops}{The number of products with blocks, and of the columns in them.}
#' @seealso [svdsGpu()], [`cmdscale()`][clstats-cmdscale]
#' @examplesIf nrow(listContexts()) > 0
#' \donttest{
#' # The leading functions of a Gaussian kernel, which is never stored.
#' kernel <- exp(-distLazy(scale(quakes[, 1:2]))^2)
#' eigsGpu(kernel, 3)$values
#' }
#' @export
eigsGpu <- function(x, k, which = "LM", tol = 1e-10) {
  which <- check_choice(which, names(eigenvalue_priorities))
  x <- as_operator(x)
  n <- check_square(x)
  k <- check_vector_count(k, x)
  tol <- check_tolerance(tol, missing(tol), x)
  facts <- describe(x@address)
  # Computing lazy distances costs more than multiplying them by a wide block.
  width <- lanczos_width(k, if (facts$lazy && !is_sparse(x)) 64 else 32)
  x <- for_many_products(x)
  place <- iteration_placement(x, lanczos_numbers(n, min(width, n)))
  multiply <- function(block) {
    product <- in_placement(x %*% block, place)
    check_finite(product, "x")
    product
  }
  if (!facts$triangle) check_symmetric_operator(multiply, fixed_noise(n, place)(4), facts$type)
  priority <- eigenvalue_priorities[[which]]
  found <- if (which == "SM") {
    solve_stored(multiply, n, k, place, priority, width)
  } else {
    lanczos(multiply, n, k, place, tol, search_margin(n, tol), priority = priority, width = width)
  }
  ranking <- base::order(found$values, decreasing = TRUE)
  vectors <- read_matrix(found$vectors@address)[, ranking, drop = FALSE]
  list(
    values = found$values[ranking], vectors = vectors * rep(leading_signs(vectors), each = n),
    nconv = as.integer(k - sum(found$residuals > tol)), niter = as.integer(found$products),
    nops = as.integer(found$products * min(width, n))
  )
}

# Of values in decreasing order. The highest are wanted.
eigenvalue_priorities <- list(
  LM = abs, LA = identity, SA = `-`,
  BE = function(values) -base::pmin(seq_along(values), rev(seq_along(values)) + 0.5),
  SM = function(values) -abs(values)
)

# Any real matrix as one of this package, without names. It is only read.
as_operator <- function(x) {
  if (is_complex(x)) abort("type", "`x` must be real, not complex.")
  if (!is_sparse_matrix(x) && !inherits(x, "dist")) x <- check_values(x, "x")
  if (length(dim(x)) != 2L && !inherits(x, "dist")) refuse_argument("x", "a matrix", x, "type")
  x <- as_table(x)
  check_not_empty(x)
  x
}

# It is checked before the first product, which may be long. The vectors pass through R.
check_vector_count <- function(k, x) {
  if (missing(k)) abort("argument", "`k` is missing: give the number of values to find.")
  k <- check_whole(k, 1, min(dim(x)))
  what <- sprintf("Keeping %s vectors of length %s", show_count(k), show_count(min(dim(x))))
  .Call(cpp_require_host_memory, 8 * k * min(dim(x)), what, "Choose a smaller `k`.")
  k
}

check_tolerance <- function(tol, is_default, x) {
  if (!is_number(tol) || tol <= 0 || tol >= 1) {
    refuse_argument("tol", "a number between 0 and 1", tol)
  }
  if (is_default && widest_real(x) == "float") 1e-5 else as.double(tol)
}

# x on the device, in the type and layout that products read, if there is room.
for_many_products <- function(x) {
  facts <- describe(x@address)
  if (!has_iteration_room(x)) {
    x
  } else if (is_sparse(x)) {
    with_rows_held(x)
  } else if (facts$on_device && !facts$triangle && facts$type == widest_real(x)) {
    x
  } else {
    for_products(x)
  }
}

# A new matrix, or a copy of it if it lies elsewhere.
in_placement <- function(x, place) {
  there <- identical(describe(x@address)[c("on_device", "type")], place[c("on_device", "type")])
  if (there) set_metadata(x, "dimnames", NULL) else wrap(copy_of(x@address, place))
}

# For random columns z, t(z) %*% x %*% z is symmetric only if x is. That costs one product.
check_symmetric_operator <- function(multiply, noise, type) {
  product <- multiply(noise)
  product <- product / power_of_two_near(max_abs(product), type_of(product))
  form <- read_matrix(crossprod(noise, product)@address)
  share <- if ("float" %in% c(type, type_of(product))) 1e-4 else 1e-10
  if (max(abs(form - t(form))) > share * sqrt(sum(product^2))) {
    abort("argument", "`x` is not symmetric. For its singular values, use svdsGpu().")
  }
}

# Of the largest element in each column.
leading_signs <- function(vectors) {
  vapply(seq_len(ncol(vectors)), function(j) {
    along <- vectors[, j]
    if (along[[base::which.max(abs(along))]] < 0) -1 else 1
  }, 0)
}
