# A matrix with centred and scaled columns, as an operator: products apply the centres and scales,
# so that a sparse or lazy matrix, or one that the device has no room for, is never copied.

# TRUE, FALSE or finite R numbers.
check_column_values <- function(given, x, name = deparse(substitute(given))) {
  force(name)
  given <- as_r_value(given)
  if (is.logical(given) && length(given) == 1L) {
    return(check_flag(given, name))
  }
  if (!is.numeric(given) || length(given) != ncol(x) || !all(is.finite(given))) {
    wanted <- sprintf("TRUE, FALSE or %s finite numbers, one for each column", show_count(ncol(x)))
    refuse_argument(name, wanted, given)
  }
  as.double(given)
}

# The `centres` and `scales` of scale(), or NULL for none. The scales include a `unit` that keeps
# the squares of the result in range. They are infinite for the columns that centring makes zero,
# which would otherwise leave the rounding of their centres in each product.
column_standards <- function(x, center, scale) {
  sparse <- is_sparse(x)
  means <- if (sparse) .Call(cpp_sparse_moments, x@address, NULL)
  if (sparse) check_finite(means, "x") else largest <- check_finite(x, "x")
  measured <- isTRUE(center)
  if (measured) center <- means %||% column_means(x, largest)
  centres <- if (!isFALSE(center)) center
  if (!sparse && !is.null(centres)) {
    constants <- column_constants(x, centres)
    if (measured) centres <- base::ifelse(is.na(constants), centres, constants)
  }
  lengths <- if (sparse) {
    .Call(cpp_sparse_moments, x@address, centres %||% numeric(ncol(x)))
  } else if (!isFALSE(scale)) {
    found <- sums_of_squares(x, 2L, if (!is.null(centres)) as_operand_like(centres, x))
    sqrt(found$sums) * found$units
  } else {
    max(largest, abs(centres %||% 0))
  }
  scales <- if (isTRUE(scale)) lengths / sqrt(max(1, nrow(x) - 1)) else if (!isFALSE(scale)) scale
  check_scales(scales, x, isTRUE(scale), centres)
  size <- max(lengths / abs(scales %||% 1))
  if (!is.finite(size)) abort("nonfinite", "`x` has columns whose lengths overflow.")
  unit <- units_for(size, widest_real(x))
  if (unit != 1) scales <- (scales %||% rep(1, ncol(x))) * unit
  if (!is.null(centres)) {
    vanish <- base::which(centres != 0 & if (sparse) lengths == 0 else constants == centres)
    if (length(vanish) > 0L) scales <- replace(scales %||% rep(1, ncol(x)), vanish, Inf)
  }
  list(centres = centres, scales = scales, unit = unit)
}

# The value of each constant column, and NA for the others. It takes a pass over x only if some
# column begins and ends with one value, other than zero, that is near its centre.
column_constants <- function(x, centres) {
  ends <- x[c(1, nrow(x)), , drop = FALSE]
  first <- as.double(ends[1L, ])
  constant <- first == ends[2L, ] & abs(first - centres) < 1e-4 * abs(centres)
  if (any(constant)) {
    constant <- constant & eagerly(colSums, sweep(x, 2L, first, "!="))[] == 0
  }
  replace(first, !constant, NA)
}

column_means <- function(x, largest) {
  unit <- units_for(largest, type_of(x))
  unit * as.double(reduce_margin(if (unit == 1) x else x / unit, "mean", 2L))
}

# The spread of a constant column may be the rounding of its mean.
check_scales <- function(scales, x, measured, centres) {
  least <- if (measured) 2 * machine_epsilon(type_of(x)) * abs(centres %||% 0) else 0
  flat <- base::which(abs(as.double(scales)) <= least)
  if (length(flat) > 0L) {
    abort("argument", sprintf(
      "cannot rescale a constant/zero column to unit variance: %s of them, the first being %s.",
      show_count(length(flat)), paste("column", show_count(flat[[1L]]))
    ), columns = flat)
  }
}

standardise <- function(x, by) {
  if (!is.null(by$centres)) x <- eagerly(sweep, x, 2L, by$centres)
  if (is.null(by$scales)) x else sweep(x, 2L, by$scales, "/")
}

# scale(x, center, scale) / unit, or its transpose if it `is_wide`: an operator of `long` rows and
# `short` columns. `forward()` multiplies blocks of up to `width` columns by it, and `backward()` by
# its transpose. `gram()` gives its cross-product, or NULL if that is not worth storing. They take
# and give matrices in `place`.
standardised_operator <- function(x, center, scale, width) {
  sparse <- is_sparse(x)
  if (!sparse) x <- for_many_products(x)
  by <- column_standards(x, center, scale)
  unit <- by$unit
  is_wide <- nrow(x) < ncol(x)
  sides <- as.double(sort(dim(x)))
  density <- if (sparse) compressed_bytes(x) / 12 / prod(sides) else 1
  # A product by compressed rows does about a fifteenth of the terms in the same time.
  wants_gram <- sides[[1L]] <= width * max(lanczos_blocks + 1, 64 * min(1, 15 * density))
  facts <- describe(x@address)
  if (sparse) {
    x <- for_many_products(x)
    if (!wants_gram) x <- t(for_many_products(t(x)))
  } else if (facts$on_device && !facts$lazy && working_placement(x, length(x))$on_device) {
    # Centres that are far larger than the spread would cancel in products.
    x <- standardise(as_type(x, widest_real(x)), by)
    synchronize(x)
    by <- list()
  }
  width <- min(width, sides[[1L]])
  place <- iteration_placement(x, lanczos_numbers(sides[[1L]], width) + 3 * width * sides[[2L]])
  products <- standardised_products(x, by, place)
  list(
    unit = unit, is_wide = is_wide, short = sides[[1L]], long = sides[[2L]], place = place,
    forward = products[[1L + is_wide]], backward = products[[2L - is_wide]],
    gram = function() {
      if (wants_gram && working_placement(x, 2 * sides[[1L]]^2)$on_device) {
        gram <- standardised_gram(x, by, is_wide, placement(place$context, TRUE, place$type))
        if (has_iteration_room(x)) gram else in_placement(gram, place)
      }
    }
  )
}

# Functions that multiply by the standardised x, and by its transpose.
standardised_products <- function(x, by, place) {
  centres <- if (!is.null(by$centres)) placed(by$centres, place)
  ones <- if (!is.null(centres)) placed(rep(1, nrow(x)), place)
  scaled <- function(v) if (is.null(by$scales)) v else v / by$scales
  less_centres <- function(product, along, across, block) {
    product <- in_placement(product, place)
    if (is.null(centres)) product else gemm(along, crossprod(across, block), product, -1, 1)
  }
  list(
    function(v) {
      v <- scaled(v)
      less_centres(x %*% v, ones, centres, v)
    },
    function(u) scaled(less_centres(crossprod(x, u), centres, ones, u))
  )
}

# Of the shorter side. Each block of the longer is standardised first, so that nothing cancels.
standardised_gram <- function(x, by, is_wide, place) {
  facts <- describe(x@address)
  if (length(c(by$centres, by$scales)) == 0L && !facts$lazy && facts$type == place$type) {
    return(in_placement(if (is_wide) tcrossprod(x) else crossprod(x), place))
  }
  gram <- wrap(.Call(cpp_construct, 0, min(dim(x)), min(dim(x)), place))
  column <- function(values) if (!is.null(values)) placed(values, place)@address
  .Call(cpp_add_gram, x@address, is_wide, column(by$centres), column(by$scales), gram@address)
  gram
}
