#' Join, permute, and take diagonals
#'
#' `cbind()`, `rbind()`, `diag()` and `diag<-` work as in base R. `permute()` reorders rows, columns
#' or elements in place. Like [subscripts][clstats-indexing], they move values where these live: on
#' the device, or for a `gpuMatrix` in host memory.
#'
#' @param ... Matrices and vectors, of this package or of R.
#' @param deparse.level As for [base::cbind()].
#' @param x A matrix of this package, or for `diag()` and `permute()` a vector.
#' @param nrow,ncol,names As for [base::diag()].
#' @param value One value, or one for each element of the diagonal.
#' @param MARGIN 1 for rows or elements, and 2 for columns.
#' @param order A permutation: `x` becomes `x[order, ]` or `x[, order]`.
#' @return A matrix of this package, on the device if any argument is. `diag()` of a matrix gives a
#'   vector of this package. `diag<-` and `permute()` change `x` and return it.
#' @name clstats-rearranging
#' @include AllClasses.R
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(1:4, 2, 2)
#' cbind(one = 1L, x)
#' diag(x) <- 0L
#' permute(x, order = 2:1)
#' x
#' diag(x)
NULL

# The name that cbind() gives to each vector in the call `list(...)`.
argument_labels <- function(call, level) {
  expressions <- as.list(call)[-1L]
  labels <- names(expressions) %||% character(length(expressions))
  for (k in base::which(labels == "")) {
    if (level == 2L || (level == 1L && is.symbol(expressions[[k]]))) {
      labels[[k]] <- substr(deparse1(expressions[[k]]), 1L, 100L)
    }
  }
  labels
}

# The length that the joined rows or columns share, and how many of them each operand brings.
measure_pieces <- function(pieces, side) {
  matrices <- vapply(pieces, `[[`, NA, "is_matrix")
  length_of <- function(piece) piece$shape[[if (piece$is_matrix) 3L - side else 1L]]
  lengths <- vapply(pieces, length_of, 0)
  shared <- if (any(matrices)) lengths[matrices][[1L]] else max(lengths)
  unit <- c("columns", "rows")[[side]]
  if (any(lengths[matrices] != shared)) {
    abort("shape", sprintf(
      "number of %s of matrices must match (see arg %d)",
      unit, base::which(matrices & lengths != shared)[[1L]]
    ))
  }
  uneven <- !matrices & lengths > 0 & (lengths > shared | shared %% lengths != 0)
  if (any(uneven)) {
    caution(sprintf(
      "number of %s of result is not a multiple of vector length (arg %d)",
      unit, base::which(uneven)[[1L]]
    ))
  }
  counts <- vapply(pieces, function(piece) if (piece$is_matrix) piece$shape[[side]] else 1, 0)
  counts[!matrices & lengths == 0 & any(lengths > 0)] <- 0
  list(shared = shared, counts = counts, matrices = matrices, fits = lengths == shared)
}

bound_labels <- function(pieces, sizes, argument_names, side) {
  joined <- as.character(unlist(lapply(seq_along(pieces), function(k) {
    own <- if (sizes$matrices[[k]]) pieces[[k]]$labels[[side]] else argument_names[[k]]
    rep_len(own %||% "", sizes$counts[[k]])
  })))
  along <- function(piece) piece$labels[[if (piece$is_matrix) 3L - side else 1L]]
  shared <- Find(Negate(is.null), lapply(pieces[sizes$fits], along))
  list(if (any(nzchar(joined))) joined, shared)[if (side == 1L) 1:2 else 2:1]
}

# Joins rows (side 1) or columns (side 2).
bind <- function(values, argument_names, side) {
  if (any(vapply(values, is.data.frame, NA))) {
    return(do.call(c("rbind", "cbind")[[side]], lapply(values, as_r_value)))
  }
  operands <- gather_operands(values, "...")
  sizes <- measure_pieces(operands$each, side)
  shape <- rep(sizes$shared, 2L)
  shape[[side]] <- check_whole(sum(sizes$counts), name = "the joined extent", kind = "shape")
  facts <- lapply(operands$addresses, describe)
  contexts <- unique(vapply(facts, `[[`, 0, "context"))
  if (length(contexts) > 1L) {
    abort("context", sprintf(
      "The objects belong to contexts %d and %d. Copy them to one, with `ctx_id`.",
      contexts[[1L]], contexts[[2L]]
    ))
  }
  on_device <- any(vapply(facts, `[[`, NA, "on_device"))
  target <- kind(facts[[1L]]$context, on_device, operands$type)
  out <- .Call(cpp_construct, NA, shape[[1L]], shape[[2L]], target)

  ends <- cumsum(sizes$counts)
  for (k in base::which(sizes$counts * sizes$shared > 0)) {
    bounds <- list(c(1, sizes$shared), c(1, sizes$shared))
    bounds[[side]] <- c(ends[[k]] - sizes$counts[[k]] + 1, ends[[k]])
    at <- unlist(bounds)
    part <- .Call(cpp_block, out, at[[1L]], at[[2L]], at[[3L]], at[[4L]])
    .Call(cpp_assign, part, NULL, NULL, operands$addresses[[k]], operands$type)
  }
  `dimnames<-`(wrap(out), bound_labels(operands$each, sizes, argument_names, side))
}

# Some versions of R keep `deparse.level` in the generic's frame, and do not pass it on.
deparse_level <- function(given, generic_frame) {
  get0("deparse.level", generic_frame, inherits = FALSE, ifnotfound = given)
}

#' @rdname clstats-rearranging
#' @export
cbind.clArray <- function(..., deparse.level = 1) {
  level <- deparse_level(deparse.level, parent.frame())
  bind(list(...), argument_labels(substitute(list(...)), level), 2L)
}

#' @rdname clstats-rearranging
#' @export
rbind.clArray <- function(..., deparse.level = 1) {
  level <- deparse_level(deparse.level, parent.frame())
  bind(list(...), argument_labels(substitute(list(...)), level), 1L)
}

diagonal_positions <- function(shape) 1 + (seq_len(min(shape)) - 1) * (shape[[1L]] + 1)

#' @rdname clstats-rearranging
#' @export
setMethod("diag", "clArray", function(x = 1, nrow, ncol, names = TRUE) {
  names <- check_flag(names)
  if (is_vector(x)) {
    if (length(x) == 1L && nargs() == 1L) {
      return(in_family_of(as_error_of("argument", base::diag(x[[1L]])), x))
    }
    rows <- if (missing(nrow)) length(x) else check_whole(nrow)
    shape <- c(rows, if (missing(ncol)) rows else check_whole(ncol))
    out <- wrap(.Call(cpp_construct, FALSE, shape[[1L]], shape[[2L]], describe(x@address)))
    positions <- diagonal_positions(shape)
    if (length(x) == 0L && length(positions) > 0L) abort("shape", "'x' must have positive length")
    .Call(cpp_assign, flattened(out), positions, NULL, x@address, type_of(x))
    return(out)
  }
  if (!missing(nrow) || !missing(ncol)) {
    abort("argument", "'nrow' or 'ncol' cannot be specified when 'x' is a matrix")
  }
  positions <- diagonal_positions(dim(x))
  labels <- lapply(dimnames(x), `[`, seq_along(positions))
  named <- names && length(labels) > 0L && identical(labels[[1L]], labels[[2L]])
  named_vector(copy_of(.Call(cpp_extract, flattened(x), positions, NULL)), if (named) labels[[1L]])
})

#' @rdname clstats-rearranging
#' @export
setMethod("diag<-", "clMatrix", function(x, value) {
  positions <- diagonal_positions(dim(x))
  if (!length(value) %in% c(1L, length(positions))) {
    abort("shape", sprintf(
      "replacement diagonal has wrong length: %s values for %s elements.",
      show_count(length(value)), show_count(length(positions))
    ))
  }
  if (length(positions) > 0L) x[positions] <- value
  x
})

#' @rdname clstats-rearranging
#' @export
permute <- function(x, MARGIN = 1, order) {
  check_whole(MARGIN, 1, if (is_vector(check_array(x))) 1 else 2)
  order <- as_r_value(order)
  extent <- extents(x)[[MARGIN]]
  if (!is.numeric(order) || length(order) != extent || !setequal(order, seq_len(extent))) {
    refuse_argument("order", paste("a permutation of 1 to", show_count(extent)), order, "index")
  }
  rows <- if (MARGIN == 1) order
  cols <- if (MARGIN == 2) order
  .Call(cpp_assign, x@address, NULL, NULL, .Call(cpp_extract, x@address, rows, cols), type_of(x))
  invisible(set_note(x, "dimnames", select_dimnames(note(x, "dimnames"), rows, cols)))
}
