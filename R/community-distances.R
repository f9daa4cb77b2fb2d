# Distances as ordination, silhouettes and permutation tests take them: a stored or lazy triangle
# with a zero diagonal, which is only read.

# Its row names are the labels. Of R values, it is a gpuMatrix.
as_distances <- function(d, name = deparse(substitute(d)), lazy = TRUE) {
  if (is_array(d) && !is_complex(d) && describe(d@address)$triangle) {
    if (describe(d@address)$lazy) {
      if (!lazy) {
        abort("type", sprintf(
          "`%s` is lazy, but this test needs stored distances. Use dist(), not distLazy().", name
        ))
      }
      # A triangle's diagonal is constant.
      if (nrow(d) == 0L || isTRUE(d[[1L]] == 0)) {
        return(d)
      }
      d <- wrap(copy_of(d@address), dimnames = dimnames(d))
    }
    return(as_triangle(d, nrow(d), dimnames(d)))
  }
  if (!inherits(d, "dist")) {
    if (!is_symmetric_square(d)) {
      wanted <- "distances, such as dist(x), or a symmetric matrix of them"
      if (length(dim(d)) == 2L && nrow(d) != ncol(d)) {
        shape <- show_shape(list(is_matrix = TRUE, shape = dim(d)))
        abort("type", sprintf("`%s` must be %s, but it is %s.", name, wanted, shape))
      }
      refuse_argument(name, wanted, d, "type")
    }
    d <- stats::as.dist(as_r_value(d))
  }
  if (length(d) == 0L && isTRUE(attr(d, "Size") == 0)) {
    abort("shape", sprintf("`%s` holds the distances of no samples.", name))
  }
  if (!is_sound_dist(d)) {
    abort("shape", sprintf("`%s` is a \"dist\" object whose values do not fit its size.", name))
  }
  labels <- attr(d, "Labels")
  set_metadata(gpuMatrix(d), "dimnames", if (!is.null(labels)) rep(list(as.character(labels)), 2L))
}

is_symmetric_square <- function(d) {
  is_real <- if (is_array(d)) !is_complex(d) else is.numeric(d)
  is_real && length(dim(d)) == 2L && nrow(d) == ncol(d) && nrow(d) > 0L &&
    isSymmetric(base::unname(as_r_value(d)), tol = 1e-5)
}

# A stored triangle's pairs as a vector, and the reverse. Neither copies.
pairs_of <- function(d) wrap(.Call(cpp_share_pairs, d@address, 0), vector = TRUE)

as_triangle <- function(pairs, order, dimnames = NULL) {
  wrap(.Call(cpp_share_pairs, pairs@address, order), dimnames = dimnames)
}

# `values` are the distances, or sums to which every distance has contributed.
check_no_missing <- function(values, name) {
  if (!all(is.finite(values))) {
    abort("nonfinite", paste0(
      "`", name, "` has NA, NaN or infinite distances, or some so large that their sums overflow. ",
      "Look for samples that are empty, or have no observed column in common."
    ))
  }
}

check_one_each <- function(count, name, d, d_name) {
  if (count != nrow(d)) {
    abort("shape", sprintf(
      "`%s` is for %s samples, but `%s` holds the distances of %s.",
      name, show_count(count), d_name, show_count(nrow(d))
    ))
  }
}

# Where to keep `count` numbers that work with d: on its device if as much again is free there.
working_placement <- function(d, count, type = widest_real(d)) {
  context <- describe(d@address)$context
  bytes <- as.double(count) * if (type == "double") 8 else 4
  placement(context, .Call(cpp_has_room, context, bytes, bytes), type)
}

placed <- function(values, place) {
  wrap(.Call(cpp_construct, values, NROW(values), NCOL(values), place))
}

# A symmetric matrix, for many products. A triangle would be expanded anew for each, so it is
# expanded once if the device has room. A lazy one stays so.
for_products <- function(x) {
  place <- working_placement(x, length(x))
  if (place$on_device && !describe(x@address)$lazy) working_copy(x, place) else x
}

# For a worker, whose device may be smaller.
for_sending <- function(x) {
  facts <- if (is_array(x)) describe(x@address)
  if (is.null(facts) || facts$lazy || !facts$on_device) x else gpuMatrix(x)
}

# A column of zeros and ones for each of the groups `wanted`.
indicators <- function(groups, wanted) {
  column <- match(groups, wanted)
  rows <- base::which(!is.na(column))
  out <- matrix(0, length(groups), length(wanted))
  out[cbind(rows, column[rows])] <- 1
  out
}
