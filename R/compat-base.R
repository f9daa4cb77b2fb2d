# The functions of R that would misread our objects, and are not generic. tools/sweep.R finds them.

#' @include class-definitions.R compat-masks.R
NULL

mask("all.equal", c("target", "current"))
mask("append", c("x", "values"))
mask("chisq.test", c("x", "y"), from = "stats")
mask("I", "x")
mask("margin.table", "x")
mask("marginSums", "x")
mask("noquote", "obj")
mask("Pair", c("x", "y"), from = "stats")
mask("spec.taper", "x", from = "stats")
mask("ts", "data", from = "stats")

# R's would be FALSE whatever the value, so a test of convergence would never pass.
single_value <- function(x) if (is_array(x) && length(x) == 1L) x[]
mask_numeric("isTRUE", "x", function() base::isTRUE(single_value(x)), topic = "masks")
mask_numeric("isFALSE", "x", function() base::isFALSE(single_value(x)), topic = "masks")

# Like sweep(), this gives an object of the family of x.
proportions_of <- function(x, margin = NULL) {
  if (length(margin) == 0L) x / sum(x) else sweep(x, margin, as.vector(marginSums(x, margin)), "/")
}
mask("prop.table", "x", proportions_of)
mask("proportions", "x", proportions_of)

# A mask does not reach the calls that R and other packages make. Those can be caught only when the
# function asks the object something, so these methods look at who asks.

# The name among `candidates`, a list of names by package, of the function that runs in `frame`.
asking_function <- function(frame, candidates) {
  home <- if (frame > 0L) environment(sys.function(frame))
  package <- if (isNamespace(home)) getNamespaceName(home) else "none"
  Find(function(name) identical(sys.function(frame), home[[name]]), candidates[[package]])
}

refuse_asker <- function(frame, candidates) {
  name <- asking_function(frame, candidates)
  if (!is.null(name)) {
    abort("type", sprintf(
      "R's own %s() would misread an object of clstats. Give it R values, such as x[].",
      sub(".default", "", name, fixed = TRUE)
    ))
  }
}

# The answer is FALSE, upon which most code calls as.matrix(). These functions would instead take
# the elements for one long vector, and go on rightly if they are told the truth.
told_of_matrices <- list(
  base = "outer", stats = c("embed", "ftable.default", "mcnemar.test"),
  grDevices = c("xy.coords", "xyz.coords")
)

# These go wrong with either answer.
misread_matrices <- list(
  base = c("formatDL", "margin.table", "marginSums"),
  stats = c("chisq.test", "prop.test", "ts")
)

# Upon FALSE these stop, but say only that they need a matrix or that an argument is missing.
need_r_matrices <- list(
  base = c("colMeans", "colSums", "rowMeans", "rowSums"),
  stats = c("cov.wt", "fisher.test", "friedman.test.default", "princomp.default"),
  graphics = c("barplot.default", "image.default")
)

#' @export
is.matrix.clMatrix <- function(x) {
  refuse_asker(sys.parent(), misread_matrices)
  answer <- !is.null(asking_function(sys.parent(), told_of_matrices)) ||
    answer_as_matrix(x, sys.nframe())
  if (!answer) refuse_asker(sys.parent(), need_r_matrices)
  answer
}

#' @export
is.array.clMatrix <- is.matrix.clMatrix

#' @export
is.matrix.clVector <- function(x) {
  refuse_asker(sys.parent(), list(stats = "ts"))
  FALSE
}

# Base R's ifelse() gives its result the shape and names of this.
setAs("clArray", "logical", function(from) {
  for_ifelse <- !is.null(asking_function(sys.parent(2L), list(base = "ifelse")))
  if (for_ifelse) to_logical(from)[] else as.logical(from)
})

#' @export
as.character.clArray <- function(x, ...) {
  # The first formats only one element, and the second gives the strings the object's slots.
  refuse_asker(sys.parent(), list(base = c(if (length(x) != 1L) "sprintf", "encodeString")))
  as.character(read_vector(x@address))
}
