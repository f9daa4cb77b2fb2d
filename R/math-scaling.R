# Scaling by powers of two, which is exact, so that sums of squares neither overflow nor underflow.
#
# Most data need none. So a sum is first tried as it is, and only if it proves to be out of range is
# each line (a row or a column) divided by a unit near its largest value.

# The exponent of the largest power of two whose inverse `type` holds too, with a margin.
exponent_limit <- function(type) if (type == "float") 120 else 1000

power_of_two_near <- function(size, type) {
  most <- exponent_limit(type)
  exponent <- base::pmax(-most, base::pmin(most, floor(log2(size))))
  2^replace(exponent, size %in% 0, 0)
}

# The units for lines whose largest values have these sizes: 1 where that will do, and otherwise a
# power of four, so that its root is exact too.
units_for <- function(sizes, type) {
  exponent <- log2(power_of_two_near(sizes, type))
  ordinary <- !is.finite(sizes) | abs(exponent) <= exponent_limit(type) / 6
  4^replace(exponent %/% 2, ordinary, 0)
}

line_sizes <- function(x, margin) {
  extreme <- function(name) abs(as.double(reduce_margin(x, name, margin, TRUE)))
  base::pmax(extreme("min"), extreme("max"))
}

line_units <- function(x, margin = 2L) units_for(line_sizes(x, margin), type_of(x))

# A matrix with a unit for each line, or a vector with one for each element.
in_units <- function(x, units, margin = 2L) {
  if (all(units == 1)) {
    return(x)
  }
  factors <- as_operand_like(1 / units, x)
  x * if (is_vector(x)) factors else broadcast(factors, margin, dim(x))
}

# Whether no such sum of products, computed in `type`, overflowed or lost digits to underflow.
sums_in_range <- function(sums, type) {
  sizes <- if (length(sums) > 0L) range(abs(sums))
  all(is.finite(sizes) & sizes >= 2^(-exponent_limit(type) / 2))
}

# The `deviations` of each line from its centre, and the `sums` of their squares without NA and NaN,
# both in `units`. `centres` is a vector, NULL for none, or TRUE for the means.
sums_of_squares <- function(x, margin, centres = TRUE) {
  given <- if (is_array(centres)) centres
  measure <- function(units) {
    deviations <- in_units(x, units, margin)
    middles <- if (isTRUE(centres)) {
      reduce_margin(deviations, "mean", margin, TRUE)
    } else if (!is.null(given)) {
      in_units(given, units)
    }
    if (!is.null(middles)) deviations <- deviations - broadcast(middles, margin, dim(x))
    sums <- reduce_margin(deviations^2, "sum", margin, TRUE)
    list(
      deviations = deviations, sums = sums[], type = type_of(sums), units = units,
      centres = if (!is.null(middles)) middles[] * units
    )
  }
  out <- measure(rep(1, dim(x)[[margin]]))
  if (sums_in_range(out$sums, out$type)) {
    return(out)
  }
  sizes <- base::pmax(line_sizes(x, margin), abs(as.double(given %||% 0)))
  units <- units_for(sizes, if (is_whole(x)) "double" else type_of(x))
  if (all(units == 1)) out else measure(units)
}

# A unit that moves a matrix with this largest value away from either end of its range, so that a
# factorisation has room for growth and for rounding. The step is short and stops before the
# smallest value would lose a digit, since a determinant or a solution may depend on that one.
headroom_unit <- function(x, largest = max_abs(x)) {
  limit <- exponent_limit(type_of(x))
  exponent <- log2(largest)
  if (!is.finite(exponent) || abs(exponent) < 0.8 * limit) {
    return(1)
  }
  if (exponent < 0) {
    return(2^(-limit / 5))
  }
  smallest <- min(ifelse(x == 0, Inf, abs(x)))
  2^max(0, min(limit / 5, floor(log2(smallest)) + limit))
}

# Multiplies a working matrix in place.
rescale <- function(work, factor) if (factor == 1) work else inplace(`*`, work, factor)

# What `change` makes of a working matrix, for a change that is linear.
with_headroom <- function(work, change, largest = max_abs(work)) {
  unit <- headroom_unit(work, largest)
  rescale(change(rescale(work, 1 / unit)), unit)
}
