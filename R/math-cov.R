# Covariances by the two-pass algorithm: centre the columns, then take their cross-product.

#' Variance, covariance and correlation
#'
#' As [stats::cov()], [stats::cor()], [stats::var()], [stats::sd()] and [stats::cov2cor()], on the
#' device. The columns are centred before they are multiplied, so a large offset costs no accuracy.
#' Their sums of squares must fit the type, which for float means between 1e-38 and 1e38.
#'
#' @param x,y Matrices or vectors of this package. One of them may be an R object.
#' @param V A covariance matrix of this package.
#' @param use How to treat missing values, as in [stats::cov()]. `"pairwise.complete.obs"` passes
#'   over the data several times for each column of `y`, and so is much slower than the others.
#' @param method Only `"pearson"`. For the others, use `as.matrix(x)`.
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

# Over all rows. Without y, among the columns of x.
covariances <- function(x, y, correlate) {
  shape <- c(ncol(x), ncol(y %||% x))
  a <- centred(x)
  b <- if (is.null(y)) a else centred(y)
  out <- crossprod(a, b)
  known <- TRUE
  if (nrow(x) < 2L || anyNA(x) || anyNA(y)) {
    whole <- function(z) colSums(!is.na(z)) == max(2, nrow(z))
    known <- broadcast(whole(x), 1L, shape) & broadcast(whole(y %||% x), 2L, shape)
  }
  if (correlate) {
    squares <- function(z) if (is.null(y)) diag(out) else colSums(z^2)
    out <- as_correlations(
      out, broadcast(squares(a), 1L, shape), broadcast(squares(b), 2L, shape), known
    )
    # The two divisions round differently on the two sides of the diagonal.
    if (is.null(y)) out <- (out + t(out)) / 2
  } else {
    out <- out / (nrow(x) - 1)
  }
  if (!isTRUE(known)) out[!known] <- NA
  if (correlate && is.null(y) && nrow(x) >= 2L) diag(out) <- 1
  out
}

# Each pair of columns has rows and means of its own, so there is one round for each column of y.
pairwise_covariances <- function(x, y, correlate) {
  absent <- is.na(x)
  each_column <- lapply(seq_len(ncol(y)), function(j) {
    column <- broadcast(block(y, 1, nrow(y), j, j), 1L, dim(x))
    dropped <- absent | is.na(column)
    kept <- function(z) ifelse(dropped, 0, centred(ifelse(dropped, NA, z), na.rm = TRUE))
    a <- kept(x)
    b <- kept(column)
    counts <- nrow(x) - colSums(dropped)[]
    sums <- list(colSums(a * b), if (correlate) colSums(a^2), if (correlate) colSums(b^2))
    list(sums = sums, counts = counts)
  })
  bound <- function(k) do.call(cbind, lapply(each_column, function(one) one$sums[[k]]))
  counts <- do.call(cbind, lapply(each_column, `[[`, "counts"))
  out <- bound(1L)
  out <- if (correlate) {
    as_correlations(out, bound(2L), bound(3L), counts >= 2)
  } else {
    out / (counts - 1)
  }
  out[counts < 2] <- NA
  out
}

cov_or_cor <- function(x, y, use, correlate) {
  use <- check_abbreviation(use, missing_policies, "`use`")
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
  incomplete <- use != "everything" && (anyNA(x) || anyNA(y))
  if (incomplete && use == "all.obs") abort("argument", "missing observations in cov/cor")
  if (incomplete && use != "pairwise.complete.obs") {
    gaps <- rowSums(is.na(x)) + if (is.null(y)) 0L else rowSums(is.na(y))
    rows <- which(gaps == 0)
    x <- rows_of(x, rows)
    y <- if (!is.null(y)) rows_of(y, rows)
  }
  if (nrow(x) == 0L && use == "complete.obs") abort("argument", "no complete element pairs")

  pairwise <- use == "pairwise.complete.obs"
  out <- if (pairwise && incomplete) {
    pairwise_covariances(x, y %||% x, correlate)
  } else {
    covariances(x, y, correlate)
  }
  if (pairwise && correlate && is.null(y)) {
    # Here a constant column's correlation with itself is NA.
    variances <- margin_variances(x, 2L, TRUE)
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
    if (!is.character(method) || !identical(pmatch(method[1L], "pearson"), 1L)) {
      refuse_argument("method", "\"pearson\" (for the others, use as.matrix(x))", method)
    }
    if (is.null(y) && is_vector(x)) {
      abort("argument", "supply both 'x' and 'y' or a matrix-like 'x'")
    }
    cov_or_cor(x, y, use, correlate)
  }
}

set_pair_methods("cov", cov_or_cor_method(correlate = FALSE))
set_pair_methods("cor", cov_or_cor_method(correlate = TRUE))

set_pair_methods("var", function(x, y = NULL, na.rm = FALSE, use) {
  if (missing(use)) use <- if (check_flag(na.rm)) "na.or.complete" else "everything"
  cov_or_cor(x, y, use, correlate = FALSE)
})

#' @rdname clstats-cov
#' @export
setMethod("sd", "clArray", function(x, na.rm = FALSE) {
  base::unname(sqrt(margin_variances(wrap(flattened(x)), 2L, check_flag(na.rm))))
})

#' @rdname clstats-cov
#' @export
setMethod("cov2cor", "clMatrix", function(V) {
  if (nrow(V) != ncol(V)) abort("shape", "'V' is not a square numeric matrix")
  scales <- sqrt(1 / diag(V))
  if (!all(is.finite(scales))) {
    warn("diag(V) had 0 or NA entries; non-finite result is doubtful")
  }
  `diag<-`(broadcast(scales, 1L, dim(V)) * V * broadcast(scales, 2L, dim(V)), 1)
})
