#' Classical multidimensional scaling
#'
#' `cmdscale()` finds principal coordinates from the result of [dist()] or [distLazy()]. It has the
#' arguments and the result of [stats::cmdscale()], to which it passes ordinary R objects, but not
#' its limit of 46,340 rows. To use the device for an R `"dist"` object, give `gpuMatrix(d)`.
#'
#' Only the `k` largest eigenvalues are found, by a block Lanczos method that multiplies the squared
#' distances by a few dozen columns at a time. Lazy distances are never stored, and take memory in
#' proportion to the rows, unless a function of them such as `d + 1` has lost the zero diagonal.
#' Negative eigenvalues, however large, do not displace positive ones.
#'
#' The method stops when the residual of each eigenvector is at most 1e-10 of the largest absolute
#' eigenvalue: 1e-7 for float distances, and 1e-5 on a device without double precision. It is also
#' at most a thousandth of its own eigenvalue, as far as rounding allows. It warns if that takes
#' more than 1,000 products. It uses no random numbers. The sign of an axis is arbitrary: here its
#' largest coordinate is positive.
#'
#' @section What needs the whole matrix:
#' The elements `eig` and `GOF` of the list are made from all the eigenvalues. So `list. = TRUE`,
#' which `eig`, `add` and `x.ret` imply, stores the square on the device and calls
#' [eigen()][clstats-spectral], in time that grows as the cube of the rows. `add` calls it several
#' times. Without them, `colSums(points^2)` gives the first `k` eigenvalues.
#'
#' @param d The result of [dist()] or [distLazy()], an element-wise function of one, or another
#'   symmetric matrix with a zero diagonal. No distance may be missing or infinite. Any other matrix
#'   of this package goes to [stats::cmdscale()] on the host, with a message.
#' @param k The number of axes, from 1 to one less than the rows.
#' @param eig Whether to return all the eigenvalues.
#' @param add Whether to add to the distances the least constant that makes them Euclidean
#'   (Cailliez, 1983).
#' @param x.ret Whether to return the doubly centred squared distances.
#' @param list. Whether to return a list.
#' @return An R matrix with a column for each of the first `k` eigenvalues that is positive. With
#'   `list.`, a list of those `points`, `eig`, `x`, the constant `ac`, and `GOF`: the sum of the `k`
#'   eigenvalues as a share of all the absolute ones, and of all the positive ones.
#' @seealso [permanovaGpu()], `vignette("communities", package = "clstats")`
#' @name clstats-cmdscale
#' @eval mask_aliases("cmdscale")
#' @usage
#' cmdscale(d, k = 2, eig = FALSE, add = FALSE, x.ret = FALSE,
#'          list. = eig || add || x.ret)
#' @include class-definitions.R compat-masks.R
#' @examplesIf nrow(listContexts()) > 0
#' \donttest{
#' points <- cmdscale(distLazy(scale(quakes), method = "manhattan"))
#' plot(points, asp = 1)
#' cmdscale(gpuMatrix(eurodist), eig = TRUE)$GOF
#' }
NULL

principal_coordinates <- function(d, k = 2, eig = FALSE, add = FALSE, x.ret = FALSE,
                                  list. = eig || add || x.ret) { # nolint: object_name_linter.
  eig <- check_flag(eig)
  add <- check_flag(add)
  x.ret <- check_flag(x.ret)
  as_list <- check_flag(list.)
  if (!describe(d@address)$triangle && !is_hollow_square(d)) {
    inform_host_fallback("`d` is not symmetric with a zero diagonal")
    return(with_error_class("argument", stats::cmdscale(d[], k, eig, add, x.ret, as_list)))
  }
  d <- as_distances(d)
  if (nrow(d) < 2L) abort("shape", "`d` must hold the distances of at least two samples.")
  k <- check_whole(if (is_number(k)) trunc(k) else k, 1, nrow(d) - 1, "k")
  labels <- rownames(d)
  constant <- if (add) additive_constant(d) else 0
  if (add) d <- as_distances(wrap(copy_of((d + constant)@address, result_placement(d))))
  # This comes first, because it may be refused.
  square <- if (as_list) doubly_centred(d^2)

  axes <- leading_axes(d, k)
  positive <- axes$values > 0
  if (!all(positive)) warn(sprintf("only %d of the first %d eigenvalues are > 0", sum(positive), k))
  points <- read_matrix(axes$vectors@address)[, positive, drop = FALSE]
  points <- points * rep(leading_signs(points) * sqrt(axes$values[positive]), each = nrow(points))
  dimnames(points) <- list(labels, NULL)
  if (!as_list) {
    return(points)
  }
  spectrum <- rev(eigen(square, symmetric = TRUE, only.values = TRUE)$values[]) / -2
  list(
    points = points, eig = if (eig) spectrum, x = if (x.ret) read_matrix(square@address),
    ac = constant,
    GOF = sum(axes$values[positive]) / c(sum(abs(spectrum)), sum(spectrum[spectrum > 0]))
  )
}

mask("cmdscale", "d", principal_coordinates, "stats", "cmdscale")

is_hollow_square <- function(d) is_symmetric_square(d) && isTRUE(all(diag(d)[] == 0))

# The largest eigenpairs of Gower's matrix, -J d^2 J / 2, where J centres columns.
leading_axes <- function(d, k) {
  n <- nrow(d)
  # Computing lazy distances costs more than multiplying them by a wide block.
  width <- lanczos_width(k, if (describe(d@address)$lazy) 64 else 32)
  squares <- for_products(d^2)
  place <- working_placement(d, lanczos_numbers(n, width))
  ones <- placed(rep(1, n), place)
  centred <- function(x, by) {
    x <- wrap(copy_of(x@address, place))
    sums <- crossprod(ones, x)
    check_no_missing(sums[], "d")
    gemm(ones, sums, x, alpha = -by / n, beta = by)
  }
  tol <- if (place$type == "float") 1e-5 else if (type_of(d) == "float") 1e-7 else 1e-10
  lanczos(function(x) centred(squares %*% centred(x, 1), -0.5), n, k, place, tol, width = width)
}

# J x J, on the device.
doubly_centred <- function(x) {
  n <- nrow(x)
  place <- placement(describe(x@address)$context, TRUE, widest_real(x))
  out <- working_copy(x, place)
  ones <- placed(rep(1, n), place)
  sums <- out %*% ones
  check_no_missing(sums[], "d")
  gemm(sums, ones, out, alpha = -1 / n, beta = 1, transB = TRUE)
  gemm(ones, crossprod(ones, out), out, alpha = -1 / n, beta = 1)
}

# The least c for which d + c is Euclidean, that is, for which J (d^2 + 2 c d) J - c^2 J has no
# positive eigenvalue. Each step takes the worst eigenvector, and solves its quadratic form for c.
# That never overshoots, and converges quadratically (safeguarded iteration).
additive_constant <- function(d) {
  d <- as_type(d, widest_real(d))
  squares <- doubly_centred(d^2)
  plain <- doubly_centred(d)
  constant <- max(0, -min(d))
  rounding <- 64 * machine_epsilon(type_of(d))
  for (step in 1:100) {
    found <- eagerly(eigen, squares + 2 * constant * plain, symmetric = TRUE)
    values <- found$values[]
    if (values[[1L]] - constant^2 <= rounding * max(abs(values))) break
    worst <- view_of(found$vectors, 1, nrow(d), 1, 1)
    form <- function(x) eagerly(crossprod, worst, x %*% worst)[][[1L]]
    half <- form(plain)
    root <- half + sqrt(half^2 + form(squares))
    if (!isTRUE(root > constant)) break
    constant <- root
  }
  constant
}
