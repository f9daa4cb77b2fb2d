# Householder QR (LAPACK's geqrf and ormqr), with the limited column pivoting of R's dqrdc2.

#' QR factorisation and least squares
#'
#' As [base::qr()] and its companions, by Householder reflections, wholly on the device. A
#' `gpuMatrix` is copied there whole, and needs room for three times its size and a few megabytes.
#' As in base R, a column that depends on those before it moves to the end, and its coefficient is
#' `NA`.
#'
#' @param x,a A matrix of any shape, or for `qr.solve()` and `solve()` its factorisation.
#' @param tol A column counts as dependent if less than this share of its length is independent. The
#'   default is 1e-7 for double, and 1e-4 for float.
#' @param LAPACK With `TRUE`, base R computes the factorisation on the host, with a message.
#' @param inplace Whether `x` is overwritten with the component `qr`.
#' @param qr The result of `qr()`. One that base R has computed is applied **on the host**, and
#'   gives R values.
#' @param y,b A matrix or vector with as many rows as `x`.
#' @param complete,Dvec,k,ncol,... As in base R.
#' @return `qr()` gives a list of class `"gpuQR"`. Its `qr` holds R on and above the diagonal, and
#'   below it the vectors `v` of the reflections `I - beta v v'`, without their leading 1. `betas`,
#'   `rank` and `pivot` are R values.
#'
#'   The others give a matrix or vector of this package, or R values if `y` or `b` is R values.
#' @name clstats-qr
#' @aliases qr gpuQR-class qr.solve,gpuQR,ANY-method
#'   qr.solve,ANY,clArray-method qr.solve,clArray,clArray-method qr.solve,gpuQR,clArray-method
#' @eval rhs_aliases()
#' @include class-definitions.R
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(cbind(intercept = 1, mtcars[c("wt", "hp")]))
#' fit <- qr(x)
#' fit$rank
#' \donttest{
#' qr.coef(fit, mtcars$mpg)
#' qr.R(fit)
#' }
NULL

setOldClass("gpuQR")

#' @rdname clstats-qr
#' @export
qr.clArray <- function(x, tol = NULL, LAPACK = FALSE, ..., inplace = FALSE) {
  if (check_flag(LAPACK)) {
    inform_host_fallback("The device does not pivot as LAPACK does")
    return(qr.default(x[], LAPACK = TRUE))
  }
  inplace <- check_flag(inplace)
  result <- result_placement(x)
  tol <- check_scalar(tol %||% if (result$type == "float") 1e-4 else 1e-7, "tol")
  work <- working_copy(x, result)
  check_finite(work, "x")
  found <- .Call(cpp_qr, work@address, tol)
  pivot <- found[[2L]] + 1L
  compact <- as_result(work, result, select_dimnames(metadata(x, "dimnames"), NULL, pivot))
  if (inplace) x[] <- compact
  parts <- list(qr = compact, betas = found[[1L]], rank = found[[3L]], pivot = pivot)
  structure(parts, class = "gpuQR")
}

# Overwrites `work` with Q or Q' times it, for the first `count` Householder reflections (ormqr).
apply_q <- function(qr, work, transposed, count = qr$rank) {
  shape <- extents(check_array(qr$qr, name = "qr$qr"))
  if (length(qr$betas) != min(shape) || count > min(shape)) {
    abort("argument", "`qr` has been changed, and is no longer a factorisation.")
  }
  if (nrow(work) != shape[[1L]]) {
    abort("shape", sprintf(
      "'qr' and 'y' must have the same number of rows, not %.0f and %d", shape[[1L]], nrow(work)
    ))
  }
  .Call(cpp_reflect, qr$qr@address, qr$betas[seq_len(count)], transposed, work@address)
  work
}

#' @rdname clstats-qr
#' @export
setMethod("qr.Q", "gpuQR", function(qr, complete = FALSE, Dvec) { # nolint: object_name_linter.
  shape <- dim(qr$qr)
  result <- result_placement(qr$qr)
  cols <- if (check_flag(complete)) shape[[1L]] else min(shape)
  work <- working_identity(shape[[1L]], cols, result)
  if (!missing(Dvec)) diag(work) <- Dvec
  as_result(apply_q(qr, work, FALSE), result)
})

#' @rdname clstats-qr
#' @export
setMethod("qr.R", "gpuQR", function(qr, complete = FALSE, ...) {
  rows <- if (check_flag(complete)) nrow(qr$qr) else min(dim(qr$qr))
  result <- result_placement(qr$qr)
  work <- working_copy(leading_block(qr$qr, rows), result)
  .Call(cpp_keep_triangle, work@address, FALSE)
  as_result(work, result, select_dimnames(dimnames(qr$qr), seq_len(rows), NULL))
})

# In some versions of R the generic copies base R's default for `ncol`, with its local variable.
utils::globalVariables("R")

#' @rdname clstats-qr
#' @export
setMethod("qr.X", "gpuQR", function(qr, complete = FALSE, ncol = NULL) {
  shape <- dim(qr$qr)
  # In newer R the generic has `...`, and then the method's default does not apply.
  if (missing(ncol) || is.null(ncol)) ncol <- if (check_flag(complete)) shape[[1L]] else min(shape)
  cols <- check_whole(ncol)
  if (is.unsorted(qr$pivot) && cols < shape[[2L]]) {
    abort("argument", "need larger value of 'ncol' as pivoting occurred")
  }
  result <- result_placement(qr$qr)
  kept <- order(qr$pivot)[seq_len(min(cols, shape[[2L]]))]
  work <- working_identity(shape[[1L]], cols, result)
  work[, seq_along(kept)] <- wrap(.Call(cpp_extract, qr.R(qr, TRUE)@address, NULL, kept))
  labels <- if (cols <= shape[[2L]]) select_dimnames(dimnames(qr$qr), NULL, kept)
  as_result(apply_q(qr, work, FALSE), result, labels)
})

# Gives `change` a working copy of y, and hands over what it returns, with these row names.
with_rhs <- function(qr, y, change, labels = metadata(rhs, "dimnames")[[1L]]) {
  rhs <- as_operand_like(y, qr$qr)
  result <- result_placement(qr$qr, rhs)
  work <- working_copy(rhs, result)
  out <- with_headroom(work, function(work) change(work, result), check_finite(work, "y"))
  as_result_like(out, result, y, list(labels, dimnames(rhs)[[2L]]))
}

# The part of y in the span of the first k columns, or the rest.
project <- function(qr, y, k, fitted) {
  with_rhs(qr, y, function(work, result) {
    apply_q(qr, work, TRUE, k)
    work[(seq_len(nrow(work)) > k) == fitted, ] <- 0
    apply_q(qr, work, FALSE, k)
  })
}

#' @rdname clstats-qr
#' @export
setMethod("qr.qy", "gpuQR", function(qr, y) {
  with_rhs(qr, y, function(work, result) apply_q(qr, work, FALSE))
})

#' @rdname clstats-qr
#' @export
setMethod("qr.qty", "gpuQR", function(qr, y) {
  with_rhs(qr, y, function(work, result) apply_q(qr, work, TRUE))
})

#' @rdname clstats-qr
#' @export
setMethod("qr.fitted", "gpuQR", function(qr, y, k = qr$rank) {
  project(qr, y, check_whole(k, 0, qr$rank), TRUE)
})

#' @rdname clstats-qr
#' @export
setMethod("qr.resid", "gpuQR", function(qr, y) project(qr, y, qr$rank, FALSE))

least_squares <- function(qr, y, dependent) {
  with_rhs(qr, y, labels = colnames(qr$qr)[order(qr$pivot)], function(work, result) {
    k <- qr$rank
    apply_q(qr, work, TRUE)
    out <- vclMatrix(dependent, ncol(qr$qr), ncol(work), result$type, ctx_id = result$context)
    if (k > 0L) {
      triangle <- nonsingular_triangle(qr$qr, k, "rank")
      if (!is.finite(max_abs(triangle))) {
        abort("nonfinite", "A column's length is beyond the type's range. Scale the data down.")
      }
      out[qr$pivot[seq_len(k)], ] <- trsm(triangle, leading_block(work, k), lower = FALSE)
    }
    out
  })
}

#' @rdname clstats-qr
#' @export
setMethod("qr.coef", "gpuQR", function(qr, y) least_squares(qr, y, NA))

rhs_generics <- c("qr.coef", "qr.fitted", "qr.qty", "qr.qy", "qr.resid")

rhs_aliases <- function() {
  sprintf("@aliases %s,%s,clArray-method", rhs_generics, rep(c("ANY", "gpuQR"), each = 5L))
}

# A right side of this package, with base R's factorisation or with ours.
local({
  for (name in rhs_generics) {
    method <- getMethod(name, "gpuQR")@.Data
    setMethod(name, c("gpuQR", "clArray"), method, where = topenv())
    on_host <- as.call(c(call("::", quote(base), as.name(name)), alist(qr, y[])))
    if (name == "qr.fitted") on_host$k <- quote(k)
    body(method) <- call("with_error_class", "argument", on_host)
    setMethod(name, c("ANY", "clArray"), method, where = topenv())
  }
})

#' @rdname clstats-qr
#' @method solve gpuQR
#' @export
solve.gpuQR <- function(a, b, ...) {
  shape <- dim(a$qr)
  if (a$rank != min(shape)) abort("singular", "singular matrix 'a' in solve")
  if (missing(b)) {
    result <- result_placement(a$qr)
    n <- check_square(a$qr, "a")
    b <- as_result(working_identity(n, n, result), result)
  }
  least_squares(a, b, 0)
}

solve_by_qr <- function(a, b, tol = 1e-7) {
  if (is_array(a)) a <- qr.clArray(a, tol = if (!missing(tol)) tol)
  if (inherits(a, "gpuQR")) solve.gpuQR(a, b) else base::qr.solve(a, b[], tol)
}

#' @rdname clstats-qr
#' @export
setMethod("qr.solve", "clArray", solve_by_qr)

setMethod("qr.solve", "gpuQR", solve_by_qr)
setMethod("qr.solve", c("ANY", "clArray"), solve_by_qr)
setMethod("qr.solve", c("clArray", "clArray"), solve_by_qr)
setMethod("qr.solve", c("gpuQR", "clArray"), solve_by_qr)
