#' Permutational analysis of variance
#'
#' `permanovaGpu()` divides the sum of squared distances among the terms of a linear model, and
#' tests each by permuting the samples (PERMANOVA: Anderson, 2001; McArdle and Anderson, 2001). Its
#' table is that of `vegan::adonis2()`.
#'
#' The model's columns are made orthonormal on the host. Their permutations then stand side by side,
#' and are multiplied by the squared distances on the device, in double where it has that. Lazy
#' distances are never stored, and take memory in proportion to the rows.
#'
#' The model always has an intercept, since distances do not depend on the origin. A term that adds
#' nothing to those before it is left out of a table by terms. By margin, a term that adds nothing
#' to the others has no degrees of freedom, and `NA` for its F and p-value.
#'
#' @param formula A model formula. Its left side is the result of [dist()] or [distLazy()], an
#'   element-wise function of one such as `sqrt(d)`, an R `"dist"` object or a symmetric matrix. No
#'   distance may be missing or infinite.
#' @param data A data frame of the variables, with a row for each sample and no missing values.
#'   Without it, they are sought where the formula was written.
#' @param permutations A count, a matrix or a design: see [clstats-permutations].
#' @param by `"terms"` tests each term after those before it, and `"margin"` after all the others,
#'   if it is part of no interaction. `NULL` tests the model as a whole.
#' @param strata `NULL`, or a group for each sample, within which it is permuted.
#' @return A data frame of class `"anova.cca"` and `"anova"`, with the columns `Df`, `SumOfSqs`,
#'   `R2`, `F` and `Pr(>F)`. Its attribute `F.perm` holds F for each permutation, and each term
#'   that has one.
#' @seealso [mantelGpu()], [anosimGpu()], [cmdscale()][clstats-cmdscale],
#'   `vignette("communities", package = "clstats")`
#' @examplesIf nrow(listContexts()) > 0
#' \donttest{
#' d <- dist(vclMatrix(scale(mtcars[c("mpg", "hp", "wt", "qsec")])), "manhattan")
#' set.seed(1)
#' permanovaGpu(d ~ factor(cyl) * am, mtcars, permutations = 199)
#' }
#' @export
permanovaGpu <- function(formula, data = NULL, permutations = 999, by = "terms", strata = NULL) {
  if (!inherits(formula, "formula") || length(formula) != 3L) {
    refuse_argument("formula", "a formula with distances on its left, such as d ~ group", formula)
  }
  if (!is.null(by)) by <- check_abbreviation(by, c("terms", "margin"), "`by`")
  name <- strtrim(deparse1(formula[[2L]]), 60L)
  d <- as_distances(eval(formula[[2L]], environment(formula)), name)
  n <- nrow(d)
  model <- orthonormal_model(formula[-2L], data, d, name, by)
  design <- choose_permutations(permutations, d, name, strata)
  total <- sum(as.double(read_vector(eagerly(rowSums, d^2)@address))) / (2 * n)
  check_no_missing(total, name)
  rounding <- machine_epsilon(widest_real(d))
  if (reduce_all(d, "min") < -sqrt(rounding)) {
    abort("argument", sprintf("`%s` has negative distances, whose sign would be lost.", name))
  }

  forms <- permuted_statistics(
    prepare_quadratic_forms,
    list(d = d, columns = model$columns, squared = TRUE, moves_distances = TRUE),
    design$orders, ncol(model$columns)
  ) / -2
  explained <- function(columns) base::rowSums(forms[, columns, drop = FALSE])
  sums <- matrix(vapply(model$tests, explained, numeric(nrow(forms))), nrow(forms))
  residuals <- total - explained(seq_len(model$rank))
  residuals[abs(residuals) <= 64 * rounding * total] <- 0 # A perfect fit.
  df <- as.double(lengths(model$tests))
  residual_df <- n - 1 - model$rank
  f <- sums / rep(df, each = nrow(sums)) / (residuals / residual_df)
  f[, df == 0] <- NA

  squares <- c(sums[1L, ], residuals[[1L]], total)
  table <- data.frame(
    Df = c(df, residual_df, n - 1), SumOfSqs = squares, R2 = squares / total,
    F = c(f[1L, ], NA, NA), "Pr(>F)" = c(permutation_p_values(f, d), NA, NA),
    row.names = make.unique(c(names(model$tests), "Residual", "Total")), check.names = FALSE
  )
  structure(
    table,
    heading = c(permanova_heading(by, design), deparse1(without_values(match.call()))),
    # vegan pairs these columns with the rows that have an F.
    F.perm = f[-1L, !is.na(f[1L, ]), drop = FALSE], control = design$control,
    class = c("anova.cca", "anova", "data.frame")
  )
}

permanova_heading <- function(by, design) {
  paste0(collapse = "", c(
    "Permutation test for adonis under reduced model",
    c(terms = "Terms added sequentially (first to last)", margin = "Marginal effects of terms")[by],
    describe_design(design$control), paste("Number of permutations:", ncol(design$orders))
  ), "\n")
}

# The model matrix, with an intercept, and its terms.
model_columns <- function(formula, data, d, name) {
  terms <- stats::terms(formula, data = data)
  attr(terms, "intercept") <- 1L
  if (length(labels(terms)) == 0L) abort("argument", "The model has no terms to test.")
  frame <- stats::model.frame(terms, data, na.action = stats::na.pass, drop.unused.levels = TRUE)
  check_one_each(nrow(frame), "data", d, name)
  for (variable in names(frame)) {
    values <- frame[[variable]]
    if (anyNA(values) || (is.numeric(values) && !all(is.finite(values)))) {
      abort("argument", sprintf("`%s` has missing or infinite values.", variable))
    }
    if (!is.numeric(values) && length(unique(values)) < 2L) {
      abort("argument", sprintf(
        "`%s` has fewer than two groups, so there is nothing to test.", variable
      ))
    }
  }
  list(x = stats::model.matrix(terms, frame), terms = terms)
}

# `columns` are centred and have length 1. The first `rank` are a basis of the model. `tests` names,
# for each row of the table, the orthogonal columns that span what it adds.
orthonormal_model <- function(formula, data, d, name, by) {
  model <- with_error_class("argument", model_columns(formula, data, d, name))
  term_of <- attr(model$x, "assign")
  names <- labels(model$terms)
  # Centred first, so that a variable far from 0 is not taken for the intercept.
  x <- model$x - rep(base::colMeans(model$x) * (term_of > 0L), each = nrow(d))
  factored <- qr.default(x)
  rank <- factored$rank - 1L
  if (rank == 0L) {
    abort("argument", "The model's variables are constant, so there is nothing to test.")
  }
  if (rank >= nrow(d) - 1L) {
    abort("argument", sprintf(
      "The model leaves no residual degrees of freedom: it has %s for %s samples.",
      show_count(rank), show_count(nrow(d))
    ))
  }
  kept <- 1L + seq_len(rank)
  basis <- base::qr.Q(factored)[, kept, drop = FALSE]
  out <- list(columns = basis, rank = rank, tests = list(Model = seq_len(rank)))
  if (identical(by, "terms")) {
    out$tests <- split(seq_len(rank), factor(names[term_of[factored$pivot[kept]]], names), TRUE)
  } else if (identical(by, "margin")) {
    out$tests <- list()
    within_basis <- base::crossprod(basis, x)
    for (term in stats::drop.scope(model$terms)) {
      others <- qr.default(within_basis[, !term_of %in% c(0L, match(term, names)), drop = FALSE])
      added <- base::qr.Q(others, complete = TRUE)[, seq_len(rank) > others$rank, drop = FALSE]
      out$tests[[term]] <- ncol(out$columns) + seq_len(ncol(added))
      out$columns <- cbind(out$columns, basis %*% added)
    }
  }
  out
}
