# What the factorisations share. They work on a copy on the device, and give results the family of
# their arguments.

# The real type and the place of a result from these objects.
result_placement <- function(...) {
  facts <- lapply(list(...), function(x) describe(x@address))
  context <- facts[[1L]]$context
  types <- vapply(facts, `[[`, "", "type")
  whole <- if (has_double(context)) "double" else "float"
  type <- if ("double" %in% types) "double" else if ("float" %in% types) "float" else whole
  placement(context, any(vapply(facts, `[[`, NA, "on_device")), type)
}

# A new vclMatrix, without names, that native code may overwrite. A vector is one column.
working_copy <- function(x, result) {
  result$on_device <- TRUE
  out <- copy_of(x@address, result)
  # A copy of a triangle is one, until it passes the write gate.
  if (describe(out)$triangle) .Call(cpp_assign, out, integer(), NULL, out, result$type)
  wrap(out)
}

# x, or a copy of it that is on the device and real, to be read only.
to_device <- function(x, result) {
  facts <- describe(x@address)
  if (facts$on_device && facts$type == result$type) x else working_copy(x, result)
}

# x, or a copy of it in this type, to be read only.
as_type <- function(x, type) {
  facts <- describe(x@address)
  if (facts$type == type) {
    return(x)
  }
  facts$type <- type
  wrap(copy_of(x@address, facts), is_vector(x), metadata(x, "dimnames"))
}

working_identity <- function(rows, cols, result) {
  out <- wrap(.Call(cpp_construct, 0, rows, cols, placement(result$context, TRUE, result$type)))
  diag(out) <- 1
  out
}

# Hands over a working matrix, or a view of one.
as_result <- function(work, result, dimnames = NULL, vector = FALSE) {
  address <- if (result$on_device && !is_view(work)) work@address else copy_of(work@address, result)
  wrap(address, vector, check_dimnames(dimnames, extents(work)))
}

values_as_result <- function(values, result) {
  wrap(.Call(cpp_construct, values, length(values), 1, result), vector = TRUE)
}

# A solution is of the sort of its right side: a vector or a matrix, and R values for R values.
as_result_like <- function(work, result, rhs, dimnames = NULL) {
  out <- as_result(work, result, dimnames, vector = length(dim(rhs)) < 2L)
  if (is_array(rhs)) out else out[]
}

# A view of the first rows and columns, which may be none.
leading_block <- function(x, rows, cols = extents(x)[[2L]]) {
  wrap(.Call(cpp_block, x@address, 1, rows, 1, cols), view = TRUE)
}

check_square <- function(x, name = deparse(substitute(x))) {
  shape <- extents(x)
  if (shape[[1L]] != shape[[2L]]) {
    abort("shape", sprintf("'%s' (%.0f x %.0f) must be square", name, shape[[1L]], shape[[2L]]))
  }
  shape[[1L]]
}

check_not_empty <- function(x, name = deparse(substitute(x))) {
  if (length(x) == 0L) abort("shape", sprintf("a dimension of '%s' is zero", name))
}

max_abs <- function(x) if (length(x) == 0L) 0 else max(abs(as.double(range(x))))

# Returns the largest absolute value.
check_finite <- function(x, name = deparse(substitute(x))) {
  largest <- max_abs(x)
  if (!is.finite(largest)) abort("nonfinite", sprintf("infinite or missing values in '%s'", name))
  largest
}

machine_epsilon <- function(type) if (type == "float") 2^-23 else .Machine$double.eps

trsm <- function(triangle, work, lower, transposed = FALSE, unit = FALSE) {
  .Call(cpp_solve_triangle, triangle@address, lower, transposed, unit, work@address)
  work
}

# For what has no algorithm on the device.
inform_host_fallback <- function(what) {
  inform(paste0(what, ", so base R computes the result on the host."))
}
