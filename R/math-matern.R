#' The Matern covariance
#'
#' `maternGpu()` gives the values of `fields::Matern()`: with `x = d / range` and `nu` for the
#' smoothness, `phi * x^nu * besselK(x, nu) / (2^(nu - 1) * gamma(nu))`.
#'
#' The function is tabulated once for the smoothness, on the device, and then costs little more than
#' [exp()] for each element. Doubles are within a relative 1e-12. A smoothness of 0.5, 1.5 or 2.5
#' has a closed form. Like any element-wise function, it keeps the result of [dist()] as a triangle,
#' and that of [distLazy()] lazy.
#'
#' For any other smoothness, fields takes `x = 0` for `1e-10`, and so does this. The variance is
#' then visibly below `phi` if the smoothness is under 0.5. Unlike fields, it passes `NA` on, and
#' does not overflow for a large smoothness or distance.
#'
#' With more than one value of any parameter, the result is a [batch][clstats-batches], with a
#' member for each. The others must have as many values, or one. A batch is computed at once and
#' stored whole, so a triangle or a lazy matrix becomes a square in every member.
#'
#' @param d Distances: a matrix or vector of this package, or R values. A negative one is an error,
#'   or in a lazy matrix gives `NaN` and a warning when it is computed.
#' @param range,alpha The distance that counts as 1, or its inverse.
#' @param smoothness,nu A number above 0 and at most 10,000, under either name. The field has as
#'   many derivatives as there are positive whole numbers below it.
#' @param phi The variance.
#' @return An object like `d`, of a real type. R values give R values. In a batch, the members
#'   of an object of this package lie side by side, and R values gain a dimension.
#' @seealso [clstats-special]
#' @examplesIf nrow(listContexts()) > 0
#' sites <- vclMatrix(cbind(c(0, 1, 3), c(0, 1, 0)))
#' \donttest{
#' maternGpu(dist(sites), range = 2, smoothness = 1.3)
#' maternGpu(dist(sites), range = 1:2, smoothness = 1.5)
#' }
#' @export
maternGpu <- function(d, range = 1, smoothness = 0.5, alpha = 1 / range, nu = smoothness, phi = 1) {
  if (missing(alpha)) check_positive(range)
  alpha <- check_positive(alpha)
  nu <- check_positive(nu, 1e4, if (missing(nu)) "smoothness" else "nu")
  if (!is.numeric(phi) || length(phi) == 0L || anyNA(phi)) refuse_argument("phi", "numbers", phi)
  phi <- as.double(phi)
  if (max(length(alpha), length(nu), length(phi)) > 1L) {
    return(matern_batch(d, list(alpha = alpha, nu = nu, phi = phi)))
  }
  if (!is_array(d)) {
    if (!inherits(d, "dist")) d <- plain_values(d)
    d[] <- maternGpu(gpuVector(as.double(d)), alpha = alpha, nu = nu, phi = phi)[]
    return(d)
  }
  check_matern_parameters(alpha, nu, matern_placement(d)$type)
  closed <- nu %in% closed_smoothnesses
  third <- if (closed) nu else matern_table(nu, d)
  correlation <- withCallingHandlers(
    map_over(if (closed) "matern_closed" else "matern", d, alpha, third),
    clstats_warning = function(warning) {
      if (conditionMessage(warning) == "NaNs produced") refuse_negative_distance()
    }
  )
  if (phi == 1) correlation else phi * correlation
}

closed_smoothnesses <- c(0.5, 1.5, 2.5)

refuse_negative_distance <- function() {
  abort("argument", "`d` must hold distances, but has a negative element.")
}

check_positive <- function(x, most = Inf, name = deparse(substitute(x))) {
  if (!is.numeric(x) || length(x) == 0L || !all(is.finite(x) & x > 0 & x <= most)) {
    limit <- if (is.finite(most)) paste(" of at most", show_count(most))
    refuse_argument(name, paste0("finite, positive numbers", limit), x)
  }
  as.double(x)
}

# The place of `d`, and the type that it is computed in.
matern_placement <- function(d) {
  facts <- describe(d@address)
  facts$type <- common_type(facts$type, 1, facts$context)
  facts
}

# The parameters are rounded to the type, where they must become neither infinite nor 0.
check_matern_parameters <- function(alpha, nu, type) {
  most <- if (type == "float") 1e38 else Inf
  least <- if (type == "float") 1e-37 else 1e-307
  if (any(alpha > most)) {
    abort("argument", sprintf("A range of %g is too small for type %s.", 1 / max(alpha), type))
  }
  if (any(nu < least)) {
    abort("argument", sprintf("A smoothness of %g is too small for type %s.", min(nu), type))
  }
}

# A member for each set of `parameters`.
matern_batch <- function(d, parameters) {
  count <- max(lengths(parameters))
  if (!all(lengths(parameters) %in% c(1L, count))) {
    abort("shape", sprintf(
      "The range, smoothness and variance have lengths %s, but each must have 1 or %s.",
      paste(lengths(parameters), collapse = ", "), show_count(count)
    ))
  }
  if (!is_array(d)) {
    d <- plain_values(d)
    values <- as.matrix(matern_batch(gpuVector(as.double(d)), parameters))
    labels <- if (is.null(dim(d))) list(names(d)) else dimnames(d)
    return(array(values, c(dim(d) %||% length(d), count), if (any(lengths(labels) > 0L)) labels))
  }
  result <- matern_placement(d)
  check_matern_parameters(parameters$alpha, parameters$nu, result$type)
  if (result$lazy) flattened(d) # Stores it, or refuses it before the long scans.
  if (any(d < 0, na.rm = TRUE)) refuse_negative_distance()
  tabulated <- !all(parameters$nu %in% closed_smoothnesses)
  nearest <- if (tabulated) min(ifelse(d > 0, d, Inf), Inf, na.rm = TRUE) else 0
  farthest <- if (tabulated) max(d, 0, na.rm = TRUE) else Inf
  each <- lapply(parameters, rep_len, count)
  wrap(.Call(cpp_matern_batch, d@address, nearest, farthest, each$alpha, each$nu, each$phi, result))
}

# The coefficients that inst/kernels/elementwise/functions/matern.cl lays out.
matern_coefficients <- 4480L

# The table for this smoothness, in the type that `d` is computed in. It does not decide the family
# of the result, so it is in that of `d`.
matern_table <- function(nu, d) {
  facts <- matern_placement(d)
  make <- if (facts$on_device) vclVector else gpuVector
  places <- make(0:matern_coefficients, type = facts$type, ctx_id = facts$context)
  map_over("matern_table", places, nu, map_over("matern_value", places, nu))
}
