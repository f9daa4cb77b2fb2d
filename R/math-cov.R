# Covariances by the two-pass algorithm: centre the columns, then take their cross-product.

#' Variance, covariance and correlation
#'
#' As [stats::cov()], [stats::cor()], [stats::var()], [stats::sd()] and [stats::cov2cor()], on the
#' device. The columns are centred before they are multiplied, so a large offset costs no accuracy.
#' Very large or small columns are scaled first, so only the data and the result must fit the type.
#'
#' @param x,y Matrices or vectors of this package. One of them may be an R object. Beside an R
#'   `"dist"` object, the result of [dist()] counts as the vector of its pairs, so
#'   `cor(d, cophenetic(tree))` is one number.
#' @param V A covariance matrix of this package.
#' @param use How to treat missing values, as in [stats::cov()]. `"pairwise.complete.obs"` passes
#'   over the data several times for each column of `y`, and so is much slower than the others.
#' @param method As in [stats::cor()]. Spearman's and Kendall's start by [ranking][clstats-order]
#'   each column. Kendall's then counts the inversions of each pair of columns by a merge sort, so
#'   its time is nearly linear in the rows. It needs room on the device for 40 bytes a row.
#' @param na.rm Whether to drop the rows that have a missing value.
#' @return A matrix of this package, or an R number if all arguments are vectors.
#' @name clstats-cov
#' @eval c(method_aliases(c("cov", "cor", "var")), "@aliases sd cov2cor")
#' @include class-definitions.R class-generics.R
#' @importFrom stats cov cov2cor cor var sd
#' @exportMethod cov cor var
#' @usage
#' cov(x, y = NULL, use = "everything", method = c("pearson", "kendall", "spearman"))
#'
#' cor(x, y = NULL, use = "everything", method = c("pearson", "kendall", "spearman"))
#'
#' var(x, y = NULL, na.rm = FALSE, use)
#' @examplesIf nrow(listContexts()) > 0
#' \donttest{
#' x <- vclMatrix(airquality[1:4])
#' cov(x, use = "pairwise")
#' cor(x, use = "complete", method = "kendall")
#' sd(vclVector(precip))
#' }
NULL

missing_policies <- c(
  "all.obs", "complete.obs", "pairwise.complete.obs", "everything", "na.or.complete"
)

rows_of <- function(x, rows) {
  wrap(copy_of(.Call(cpp_extract, x@address, rows, NULL)), dimnames = list(NULL, colnames(x)))
}

# Divides products of centred columns by the square roots of their sums of squares.
as_correlations <- function(products, x_squares, y_squares, counted) {
  flat <- counted & (x_squares == 0 | y_squares == 0)
  out <- pmin(pmax(products / sqrt(x_squares) / sqrt(y_squares), -1), 1)
  if (any(flat, na.rm = TRUE)) {
    warn("the standard deviation is zero")
    out[flat] <- NA
  }
  out
}

# Products of columns that were divided by units, from a matrix of the roots of each pair's units.
# The product of the two units themselves may be out of range.
without_units <- function(products, roots) products * roots * roots

# The `products` of the centred columns, and the `squares` of each side if they are wanted or cost
# nothing. Without y, among the columns of x. `divisor` makes covariances of them.
centred_products <- function(x, y, correlate) {
  centred <- function(z) z - broadcast(colMeans(z), 2L, dim(z))
  a <- centred(x)
  b <- if (is.null(y)) a else centred(y)
  products <- crossprod(a, b)
  squares <- if (is.null(y)) {
    rep(list(diag(products)[]), 2L)
  } else if (correlate) {
    list(eagerly(colSums, a^2)[], eagerly(colSums, b^2)[])
  }
  in_range <- sums_in_range(unlist(squares) %||% products, type_of(products))
  list(products = products, squares = squares, in_range = in_range, divisor = nrow(x) - 1)
}

# Over all rows.
covariances <- function(x, y, correlate, method) {
  shape <- c(ncol(x), ncol(y %||% x))
  if (method == "spearman") {
    x <- column_ranks(x)
    y <- if (!is.null(y)) column_ranks(y)
  }
  found <- (if (method == "kendall") kendall_products else centred_products)(x, y, correlate)
  x_units <- if (found$in_range) 1 else line_units(x)
  y_units <- if (found$in_range || is.null(y)) x_units else line_units(y)
  scaled <- any(c(x_units, y_units) != 1)
  if (scaled) {
    other <- if (!is.null(y)) in_units(y, y_units)
    found <- centred_products(in_units(x, x_units), other, correlate)
  }
  out <- found$products
  known <- TRUE
  if (nrow(x) < 2L || anyNA(x) || anyNA(y)) {
    whole <- function(z) eagerly(colSums, !is.na(z)) == max(2, nrow(z))
    known <- broadcast(whole(x), 1L, shape) & broadcast(whole(y %||% x), 2L, shape)
  }
  if (correlate) {
    squares <- function(k) broadcast(kept_if(TRUE, found$squares[[k]], out), k, shape)
    out <- as_correlations(out, squares(1L), squares(2L), known)
    # The two divisions round differently on the two sides of the diagonal.
    if (is.null(y)) out <- (out + t(out)) / 2
  } else {
    out <- out / found$divisor
    if (scaled) out <- without_units(out, base::outer(sqrt(x_units), sqrt(y_units)))
  }
  if (!isTRUE(known)) out[!known] <- NA
  if (correlate && is.null(y) && nrow(x) >= 2L) diag(out) <- 1
  out
}

# For each column of x and the same column of y, which are both NA in the `dropped` places.
paired_products <- function(x, y, dropped) {
  a <- squares_about_means(x, 2L)
  b <- squares_about_means(y, 2L)
  list(
    products = eagerly(colSums, ifelse(dropped, 0, a$deviations * b$deviations)),
    x_squares = a$sums, y_squares = b$sums, roots = sqrt(a$units) * sqrt(b$units)
  )
}

# Each pair of columns has rows and means of its own, so there is one round for each column of y.
pairwise_covariances <- function(x, y, correlate, method) {
  absent <- is.na(x)
  each_column <- lapply(seq_len(ncol(y)), function(j) {
    column <- broadcast(block(y, 1, nrow(y), j, j), 1L, dim(x))
    dropped <- absent | is.na(column)
    a <- ifelse(dropped, NA, x)
    b <- ifelse(dropped, NA, column)
    found <- switch(method,
      pearson = paired_products(a, b, dropped),
      spearman = paired_products(column_ranks(a), column_ranks(b), dropped),
      kendall = paired_kendall_products(a, b)
    )
    c(found, list(counts = nrow(x) - colSums(dropped)[]))
  })
  bound <- function(name) do.call(cbind, lapply(each_column, `[[`, name))
  counts <- bound("counts")
  out <- if (correlate) {
    as_correlations(bound("products"), bound("x_squares"), bound("y_squares"), counts >= 2)
  } else {
    without_units(bound("products") / (counts - 1), bound("roots"))
  }
  out[counts < 2] <- NA
  out
}

cov_or_cor <- function(x, y, use, correlate, method = "pearson") {
  use <- check_abbreviation(use, missing_policies, "`use`")
  pairwise <- use == "pairwise.complete.obs"
  if (pairwise && !correlate && method != "pearson") {
    abort("argument", "cannot handle 'pairwise.complete.obs' in a covariance of ranks")
  }
  x <- as_operand_like(x, y)
  y <- if (!is.null(y)) as_operand_like(y, x)
  scalar <- is_vector(x) && is_vector(y %||% x)
  # As in distance(), whole numbers count as doubles.
  type <- if (result_placement(x)$type == "double") "double" else result_placement(y %||% x)$type
  x <- as_type(as_column(x), type)
  y <- if (!is.null(y)) as_type(as_column(y), type)
  if (nrow(y %||% x) != nrow(x)) {
    abort("shape", sprintf(
      "incompatible dimensions: `x` has %s rows but `y` has %s.",
      show_count(nrow(x)), show_count(nrow(y))
    ))
  }
  if (length(x) * 1 * length(y %||% x) == 0 && !use %in% c("everything", "na.or.complete")) {
    abort("argument", "no complete element pairs: the data are empty.")
  }
  # A product of two lazy matrices stores the second.
  if (describe(x@address)$lazy) .Call(cpp_require_storable, (y %||% x)@address)
  incomplete <- use != "everything" && (anyNA(x) || anyNA(y))
  if (incomplete && use == "all.obs") abort("argument", "missing observations in cov/cor")
  if (incomplete && !pairwise) {
    gaps <- eagerly(rowSums, is.na(x)) + if (is.null(y)) 0L else eagerly(rowSums, is.na(y))
    rows <- eagerly(which, gaps == 0)
    x <- rows_of(x, rows)
    y <- if (!is.null(y)) rows_of(y, rows)
  }
  if (nrow(x) == 0L && use == "complete.obs") abort("argument", "no complete element pairs")

  out <- if (pairwise && incomplete) {
    pairwise_covariances(x, y %||% x, correlate, method)
  } else {
    covariances(x, y, correlate, method)
  }
  if (pairwise && correlate && is.null(y)) {
    # Here a constant column's correlation with itself is NA.
    variances <- scaled_variances(if (method == "pearson") x else column_ranks(x), 2L, TRUE)$scaled
    diag(out) <- base::ifelse(variances %in% 0, NA, variances / variances)
  }
  if (scalar) {
    return(out[[1L]])
  }
  dimnames(out) <- list(colnames(x), colnames(y %||% x))
  out
}

cov_or_cor_method <- function(correlate) {
  force(correlate)
  function(x, y = NULL, use = "everything", method = c("pearson", "kendall", "spearman")) {
    method <- check_abbreviation(method[1L], c("pearson", "kendall", "spearman"), "`method`")
    if (is.null(y) && is_vector(x)) {
      abort("argument", "supply both 'x' and 'y' or a matrix-like 'x'")
    }
    both <- as_pairs_beside_dist(x, y)
    for (one in both) inform_square(one)
    cov_or_cor(both[[1L]], both[[2L]], use, correlate, method)
  }
}

set_pair_methods("cov", cov_or_cor_method(correlate = FALSE))
set_pair_methods("cor", cov_or_cor_method(correlate = TRUE))

set_pair_methods("var", function(x, y = NULL, na.rm = FALSE, use) {
  both <- as_pairs_beside_dist(x, y)
  inform_square(both[[1L]])
  if (missing(use)) use <- if (check_flag(na.rm)) "na.or.complete" else "everything"
  cov_or_cor(both[[1L]], both[[2L]], use, correlate = FALSE)
})

#' @rdname clstats-cov
#' @export
setMethod("sd", "clArray", function(x, na.rm = FALSE) {
  inform_square(x)
  base::unname(margin_spreads(wrap(flattened(x)), "sd", 2L, check_flag(na.rm)))
})

#' @rdname clstats-cov
#' @export
setMethod("cov2cor", "clMatrix", function(V) {
  if (nrow(V) != ncol(V)) abort("shape", "'V' is not a square numeric matrix")
  scales <- 1 / sqrt(diag(V))
  if (!all(is.finite(scales))) {
    warn("diag(V) had 0 or NA entries; non-finite result is doubtful")
  }
  eagerly(`diag<-`, broadcast(scales, 1L, dim(V)) * V * broadcast(scales, 2L, dim(V)), 1)
})
