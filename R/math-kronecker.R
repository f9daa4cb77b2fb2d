#' Kronecker products
#'
#' As [base::kronecker()] and `%x%`. They run on the device for `FUN = "*"`, and **on the host** for
#' another function, complex numbers, other packages' matrices and arrays of more dimensions.
#'
#' @param X,Y Matrices or vectors of this package. One of them may be R values.
#' @param FUN,make.dimnames As in base R.
#' @param ... Arguments of `FUN`, and `keep = TRUE` for a result of this package.
#' @return An R array, or with `keep` a matrix of this package, or a vector if `X` and `Y` both are.
#' @name clstats-kronecker
#' @eval mask_aliases("kronecker")
#' @include class-definitions.R compat-masks.R
#' @usage kronecker(X, Y, FUN = "*", make.dimnames = FALSE, ...)
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(1:4, 2, 2)
#' diag(2) %x% x
#' kronecker(x, x, keep = TRUE)
NULL

kronecker_labels <- function(x, y) {
  if (is.null(dimnames(x)) && is.null(dimnames(y))) {
    return(NULL)
  }
  lapply(1:2, function(margin) {
    along <- function(z) dimnames(z)[[margin]] %||% character(dim(z)[[margin]])
    joined <- paste(rep(along(x), each = dim(y)[[margin]]), along(y), sep = ":", recycle0 = TRUE)
    if (length(joined) > 0L) joined
  })
}

kronecker_on_device <- function(X, Y, labelled, keep) {
  result <- do.call(result_placement, Filter(is_array, list(X, Y)))
  result$on_device <- keep && result$on_device
  if (!keep && result$type == "float") {
    # R gets doubles, which a product of floats would fall short of.
    widened <- function(z) if (is_array(z)) as_type(z, widest_real(z)) else z
    X <- widened(X)
    Y <- widened(Y)
    result$type <- widest_real(if (is_array(X)) X else Y)
  }
  X <- as_operand_like(X, Y)
  Y <- as_operand_like(Y, X)
  shape <- extents(X) * extents(Y)
  if (any(shape > .Machine$integer.max)) {
    abort("shape", sprintf(
      "The product would be %s, which no matrix can be.", paste(show_count(shape), collapse = " x ")
    ))
  }
  labels <- if (labelled) kronecker_labels(as_column(X), as_column(Y))
  address <- .Call(cpp_kronecker, X@address, Y@address, result)
  if (!is_vector(X) || !is_vector(Y)) {
    return(matrix_result(address, labels, keep))
  }
  out <- leading_elements(address, shape[[1L]], keep, labels[[1L]])
  if (keep) out else as.array(out)
}

kronecker_product <- function(X, Y, FUN = "*", make.dimnames = FALSE, ..., keep = FALSE) {
  keep <- check_flag(keep)
  is_factor <- function(z) {
    if (is_array(z)) !is_complex(z) else is_storable(z) && !is.object(z) && length(dim(z)) <= 2L
  }
  if (is_word(FUN, "*") && ...length() == 0L && is_factor(X) && is_factor(Y)) {
    return(kronecker_on_device(X, Y, check_flag(make.dimnames), keep))
  }
  out <- base::kronecker(as_r_value(X), as_r_value(Y), FUN, make.dimnames, ...)
  if (keep) in_family_of(out, X, Y) else out
}

# A method must have the generic's arguments.
kronecker_method <- function(X, Y, FUN = "*", make.dimnames = FALSE, ...) {
  kronecker_product(X, Y, FUN, make.dimnames, ...)
}

# Not left to the generic's default, which calls itself for ever once spam is loaded.
mask("kronecker", c("X", "Y"), kronecker_method, topic = "kronecker")
