# Between S4 objects and the external pointers that native code takes and returns.

# Always from the pointer: slots go stale when an object is restored or its type is widened.
describe <- function(address) {
  facts <- .Call(cpp_describe, address)
  list(
    context = facts[[3L]], on_device = facts[[4L]] == 1, type = element_types[[facts[[5L]]]],
    rows = facts[[1L]], cols = facts[[2L]], triangle = facts[[6L]] == 1,
    as_restored = facts[[7L]] == 1, has_views = facts[[8L]] > 1, deferred = facts[[9L]] > 0,
    lazy = facts[[9L]] == 2
  )
}

# Where values are to live and in what type. The start of a description serves as one.
placement <- function(context, on_device, type) {
  list(context = context, on_device = on_device, type = type)
}

# Rows and columns. A vector is one column.
extents <- function(x) .Call(cpp_describe, x@address)[1:2]

is_array <- function(x) inherits(x, "clArray")

is_vector <- function(x) inherits(x, "clVector")

new_prototype <- function(class, context) {
  device <- all_devices()[[context]]
  new(class,
    .context_index = as.integer(context), .platform_index = device$platform,
    .platform = all_platforms()[[device$platform]]$name, .device_index = 1L, .device = device$name
  )
}

# Called by native code.
prototype_for <- function(address, vector, view) {
  facts <- describe(address)
  family <- families[[1 + facts$on_device + 2 * vector]]
  new_prototype(class_name(facts$type, family, view), facts$context)
}

wrap <- function(address, vector = FALSE, dimnames = NULL, view = FALSE) {
  object <- .Call(cpp_wrap, address, vector, view)
  if (!is.null(dimnames)) set_metadata(object, "dimnames", dimnames)
  object
}

# What a replacement method returns in the place of x; see src/r/wrapping.h. It must go straight
# to the caller, because a variable that held it could make it count as shared.
successor <- function(x, like = x) .Call(cpp_successor, x, like)

retyped_successor <- function(x) .Call(cpp_retyped_successor, x, is_vector(x), is_view(x))

# A further reference to x, with the class of its present type.
rewrap <- function(x) {
  .Call(cpp_mark_shared, x)
  retyped_successor(x)
}

named_vector <- function(address, names) {
  wrap(address, vector = TRUE, dimnames = if (!is.null(names)) list(names, NULL))
}

is_view <- function(x) endsWith(class(x), "Block") || endsWith(class(x), "Slice")

# Metadata are shared by all references to an object, and saved with it:
#   dimnames  for a vector, list(names, NULL)
#   dist      the attributes that as.dist() gives to a result of dist(), or of arithmetic on one
#   parts     the two real matrices of a complex one
metadata <- function(x, name) .Call(cpp_metadata, x@address)[[name]]

set_metadata <- function(x, name, value) {
  entries <- as.list(.Call(cpp_metadata, x@address))
  entries[[name]] <- value
  .Call(cpp_set_metadata, x@address, entries)
  x
}

# The pointer of an object, or of R values as they are, in host memory of this context.
address_of <- function(x, context) {
  if (isS4(x)) {
    return(x@address)
  }
  shape <- if (is.matrix(x)) dim(x) else c(length(x), 1L)
  .Call(cpp_borrow, x, shape[[1L]], shape[[2L]], context)
}

# R gives a length as an integer where it can.
as_count <- function(n) if (all(n <= .Machine$integer.max)) as.integer(n) else n

# In the same place and type, or in those of the placement `as`.
copy_of <- function(address, as = facts) {
  facts <- describe(address)
  .Call(cpp_construct, address, facts$rows, facts$cols, as)
}
