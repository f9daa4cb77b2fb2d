#' Join rows or columns
#'
#' `cbind()` and `rbind()` work as in base R. Like [subscripts][clstats-indexing], they move values
#' where these live: on the device, or for a `gpuMatrix` in host memory.
#'
#' @param ... Matrices and vectors, of this package or of R.
#' @param deparse.level As for [base::cbind()].
#' @return A matrix of this package, on the device if any argument is. With a data frame among the
#'   arguments, a data frame.
#' @name clstats-binding
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(1:4, 2, 2)
#' cbind(one = 1L, x)
#' \donttest{
#' rbind(x, colSums(x))
#' }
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
bind_extents <- function(inputs, margin) {
  matrices <- vapply(inputs, `[[`, NA, "is_matrix")
  length_of <- function(input) input$shape[[if (input$is_matrix) 3L - margin else 1L]]
  lengths <- vapply(inputs, length_of, 0)
  shared <- if (any(matrices)) lengths[matrices][[1L]] else max(lengths)
  unit <- margin_names[[3L - margin]]
  if (any(lengths[matrices] != shared)) {
    abort("shape", sprintf(
      "number of %s of matrices must match (see arg %d)",
      unit, base::which(matrices & lengths != shared)[[1L]]
    ))
  }
  uneven <- !matrices & lengths > 0 & (lengths > shared | shared %% lengths != 0)
  if (any(uneven)) {
    warn(sprintf(
      "number of %s of result is not a multiple of vector length (arg %d)",
      unit, base::which(uneven)[[1L]]
    ))
  }
  counts <- vapply(inputs, function(input) if (input$is_matrix) input$shape[[margin]] else 1, 0)
  counts[!matrices & lengths == 0 & any(lengths > 0)] <- 0
  list(shared = shared, counts = counts, matrices = matrices, fits = lengths == shared)
}

bind_dimnames <- function(inputs, sizes, argument_names, margin) {
  own <- lapply(seq_along(inputs), function(k) {
    named <- sizes$counts[[k]] > 0 && nzchar(argument_names[[k]])
    if (sizes$matrices[[k]]) inputs[[k]]$labels[[margin]] else if (named) argument_names[[k]]
  })
  joined <- unlist(Map(function(labels, count) rep_len(labels %||% "", count), own, sizes$counts))
  along <- function(input) input$labels[[if (input$is_matrix) 3L - margin else 1L]]
  offered <- lapply(inputs, along)
  # As in base R, a longer vector with names silences the other vectors, unless a matrix has names.
  counts <- lengths(offered)
  named <- any(counts[sizes$matrices] > 0L) || max(counts) == sizes$shared
  shared <- if (named) Find(Negate(is.null), offered[sizes$fits])
  list(if (any(lengths(own) > 0L)) joined, shared)[if (margin == 1L) 1:2 else 2:1]
}

# Joins rows (margin 1) or columns (margin 2).
bind <- function(values, argument_names, margin) {
  if (any(vapply(values, is.data.frame, NA))) {
    return(do.call(c("rbind", "cbind")[[margin]], lapply(values, as_r_value)))
  }
  operands <- gather_operands(values, "...")
  sizes <- bind_extents(operands$each, margin)
  shape <- rep(sizes$shared, 2L)
  shape[[margin]] <- check_whole(sum(sizes$counts), name = "the joined extent", kind = "shape")
  facts <- lapply(operands$addresses, describe)
  contexts <- unique(vapply(facts, `[[`, 0, "context"))
  if (length(contexts) > 1L) {
    abort("context", sprintf(
      "The objects belong to contexts %d and %d. Copy them to one, with `ctx_id`.",
      contexts[[1L]], contexts[[2L]]
    ))
  }
  on_device <- any(vapply(facts, `[[`, NA, "on_device"))
  target <- placement(facts[[1L]]$context, on_device, operands$type)
  out <- .Call(cpp_construct, NA, shape[[1L]], shape[[2L]], target)

  ends <- cumsum(sizes$counts)
  for (k in base::which(sizes$counts * sizes$shared > 0)) {
    bounds <- list(c(1, sizes$shared), c(1, sizes$shared))
    bounds[[margin]] <- c(ends[[k]] - sizes$counts[[k]] + 1, ends[[k]])
    at <- unlist(bounds)
    part <- .Call(cpp_block, out, at[[1L]], at[[2L]], at[[3L]], at[[4L]])
    .Call(cpp_assign, part, NULL, NULL, operands$addresses[[k]], operands$type)
  }
  labels <- bind_dimnames(operands$each, sizes, argument_names, margin)
  wrap(out, dimnames = check_dimnames(labels, shape))
}

# Some versions of R keep `deparse.level` in the generic's frame, and do not pass it on.
deparse_level <- function(given, generic_frame) {
  get0("deparse.level", generic_frame, inherits = FALSE, ifnotfound = given)
}

#' @rdname clstats-binding
#' @export
cbind.clArray <- function(..., deparse.level = 1) {
  level <- deparse_level(deparse.level, parent.frame())
  bind(list(...), argument_labels(substitute(list(...)), level), 2L)
}

#' @rdname clstats-binding
#' @export
rbind.clArray <- function(..., deparse.level = 1) {
  level <- deparse_level(deparse.level, parent.frame())
  bind(list(...), argument_labels(substitute(list(...)), level), 1L)
}
