# The shapes of batches: how operands are cut into members, and how results are laid out and named.

is_stack <- function(x) length(dim(x)) == 3L

stack_count <- function(x) if (is_stack(x)) dim(x)[[3L]]

stack_names <- function(x, margin) if (is_stack(x)) dimnames(x)[[margin]]

batch_values <- function(x, name) {
  if (is.list(x) && !is.object(x)) {
    abort("type", sprintf("`%s` is a list. Make a batch of matrices with simplify2array().", name))
  }
  check_values(x, name)
}

# A batch starts with its `address` and the `count` of its members, which native code reads. Only an
# array has a count before with_members() gives it one, and a member's `shape`.
as_batch <- function(x, name, partner = NULL) {
  count <- stack_count(x)
  if (!is_array(x)) {
    x <- batch_values(x, name)
    if (length(dim(x)) > 3L) {
      abort("shape", sprintf("`%s` has %d dimensions, but a batch has 3.", name, length(dim(x))))
    }
    dim(x) <- c(NROW(x), prod(dim(x)[-1L]))
    x <- if (is_array(partner)) as_operand_like(x, partner) else gpuMatrix(x)
  }
  if (is_complex(x)) abort("type", sprintf("`%s` must be real, not complex.", name))
  check_not_empty(x, name)
  list(address = x@address, count = count, object = x, extents = extents(x))
}

with_members <- function(batch, count, name) {
  cols <- batch$extents[[2L]]
  if (!is.null(batch$count) && batch$count != count) {
    abort("shape", sprintf("`%s` has %.0f members, not %.0f.", name, batch$count, count))
  }
  if (cols %% count != 0) {
    abort("shape", sprintf(
      "The %.0f columns of `%s` do not make %.0f members. %s", cols, name, count,
      "For one matrix to serve every member, give it as an array of one member."
    ))
  }
  batch$count <- count
  batch$shape <- c(batch$extents[[1L]], cols / count)
  batch
}

# The order and the number of the members.
square_members <- function(x, name) {
  check_not_empty(x, name)
  n <- NROW(x)
  count <- length(x) / n / n
  if (length(dim(x)) > 3L || count != (stack_count(x) %||% floor(count))) {
    shape <- paste(sprintf("%.0f", dim(x) %||% c(n, 1)), collapse = " x ")
    abort("shape", sprintf("`%s` (%s) must be a batch of square matrices.", name, shape))
  }
  c(n, count)
}

square_batch <- function(x, name, partner = NULL) {
  x <- batch_values(x, name)
  count <- square_members(x, name)[[2L]]
  with_members(as_batch(x, name, partner), count, name)
}

common_count <- function(x, y, names) {
  if (x$count != y$count && min(x$count, y$count) > 1) {
    abort("shape", sprintf(
      "`%s` has %.0f members, but `%s` has %.0f.", names[[1L]], x$count, names[[2L]], y$count
    ))
  }
  max(x$count, y$count)
}

# The count of an array, and 1 for a single column, which serves every member. Otherwise NULL.
evident_count <- function(batch) batch$count %||% if (batch$extents[[2L]] == 1) 1

right_sides <- function(x, name, left) {
  right <- as_batch(x, name, left$object)
  if (right$extents[[1L]] != left$shape[[1L]]) {
    abort("shape", sprintf(
      "`%s` has %.0f rows, but %.0f are needed.", name, right$extents[[1L]], left$shape[[1L]]
    ))
  }
  right <- with_members(right, evident_count(right) %||% left$count, name)
  common_count(left, right, c(if (name == "b") "a" else "r", name))
  right
}

# The numbers of members of gemmBatch()'s factors.
factor_counts <- function(left, right, transA, transB, batch) {
  if (!is.null(batch)) {
    if (!length(batch) %in% 1:2) refuse_argument("batch", "one or two whole numbers", batch)
    counts <- vapply(rep_len(batch, 2L), check_whole, 0, 1, 2^53, "batch")
    single <- vapply(list(left, right), function(x) isTRUE(evident_count(x) == 1), NA)
    if (length(batch) == 1L && !all(single)) counts[single] <- 1
    return(counts)
  }
  # Where one factor's rows are the inner dimension, that is also the width of the other's members.
  widths <- function(outer, inner) {
    count <- outer$extents[[2L]] / inner$extents[[1L]]
    if (count == floor(count)) count else 1
  }
  first <- evident_count(left) %||% if (!transA && !transB) widths(left, right)
  second <- evident_count(right) %||% if (transA && transB) widths(right, left)
  if (is.null(first) && is.null(right$count) && !(transA && transB)) {
    abort("argument", "`batch` must be given, since the shapes do not tell the number of members.")
  }
  c(first %||% second, second %||% first)
}

# A result of `count` members is of the sort of `like`. Either that or `other` may name them, and
# `rows` and `cols` are the names within each.
batch_like <- function(address, count, like, other = NULL, rows = NULL, cols = NULL) {
  out <- wrap(address)
  if (is_array(like)) {
    return(out)
  }
  values <- as.matrix(out)
  members <- Find(function(x) length(x) == count, lapply(list(like, other), stack_names, 3L))
  if (is_stack(like)) {
    dim(values) <- c(nrow(values), ncol(values) / count, count)
    return(with_labels(values, list(rows, cols, members)))
  }
  with_labels(values, list(rows, if (ncol(values) == count) members))
}

with_labels <- function(values, labels) {
  if (any(lengths(labels) > 0L)) dimnames(values) <- labels
  values
}
