# Subscripts with `keep = TRUE`, whose result stays in the family of x.
#
# A subscript on the device is resolved there. If it proves invalid, native code gives NULL, and the
# subscript takes the way through the host, which says what is wrong with it.

# Whether `i` can be used on the device that x is on. `labels` would have to be chosen on the host.
is_device_subscript <- function(i, x, labels) {
  if (!is.null(labels) || !is_array(i) || is_complex(i)) {
    return(FALSE)
  }
  facts <- list(describe(i@address), describe(x@address))
  facts[[1L]]$on_device && facts[[2L]]$on_device && !facts[[2L]]$lazy &&
    facts[[1L]]$context == facts[[2L]]$context
}

# `subscripts` has an entry for each margin: NULL for all of it, or else the subscript in a list.
kept_submatrix <- function(x, subscripts, drop, on_device = TRUE) {
  labels <- dimnames(x)
  chosen <- list(NULL, NULL)
  for (margin in base::which(lengths(subscripts) > 0L)) {
    i <- subscripts[[margin]][[1L]]
    stays <- on_device && is_device_subscript(i, x, labels[[margin]])
    chosen[[margin]] <- if (stays) i@address else matrix_positions(x, i, margin)
  }
  address <- .Call(cpp_extract_kept, x@address, chosen[[1L]], chosen[[2L]], TRUE)
  if (is.null(address)) {
    return(kept_submatrix(x, subscripts, drop, on_device = FALSE))
  }
  shape <- .Call(cpp_describe, address)[1:2]
  labels <- select_dimnames(labels, chosen[[1L]], chosen[[2L]])
  if (!is.null(labels)) labels[shape == 0] <- list(NULL)
  if (drop && shape[[2L]] == 1 && shape[[1L]] != 1) {
    return(named_vector(address, labels[[1L]]))
  }
  out <- wrap(address, dimnames = labels)
  if (drop && shape[[1L]] == 1) drop(out) else out
}

kept_elements <- function(x, i) {
  address <- if (is_device_subscript(i, x, names(x))) {
    if (is_paired(i, x)) {
      .Call(cpp_extract_pairs, x@address, i@address)
    } else {
      .Call(cpp_extract_kept, flattened(x), i@address, NULL, FALSE)
    }
  }
  if (!is.null(address)) {
    return(named_vector(address, NULL))
  }
  positions <- vector_positions(x, i)
  named_vector(.Call(cpp_elements, x@address, positions, TRUE), names(x)[positions])
}
