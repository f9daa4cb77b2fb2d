#' Special functions
#'
#' `beta()`, `lbeta()`, `choose()`, `lchoose()`, `atan2()` and `besselK()` take objects of clstats
#' for either numeric argument, and hand other calls over to base R. They are element-wise functions
#' on the device, with base R's arguments and its values to a relative 1e-12 in double.
#'
#' `besselK()` integrates numerically, which serves every order and takes some 50 exponentials for
#' an element. For a covariance matrix, [maternGpu()] is much faster. Beyond `x = 705`, where base R
#' gives 0, it gives the value if the type can hold it.
#'
#' @inherit clstats-distributions return
#' @seealso [base::Special], [base::Bessel], [clstats-distributions]
#' @name clstats-special
#' @eval mask_aliases("special")
#' @include class-definitions.R compat-masks.R
#' @examplesIf nrow(listContexts()) > 0
#' choose(5, vclVector(0:5))
#' \donttest{
#' besselK(vclVector(c(0.1, 1, 10)), nu = 1.3)
#' }
NULL

map_special <- function(name, arguments, frame = parent.frame()) {
  map_recycled(name, required_values(arguments, frame))
}

map_choose <- function(name, frame = parent.frame()) {
  values <- required_values(c("n", "k"), frame)
  fraction <- first_fraction(values$k, function(k) 1e-7)
  if (!is.null(fraction)) {
    warn(sprintf("'k' (%.2f) must be integer, rounded to %.0f", fraction, round(fraction)))
  }
  map_recycled(name, values)
}

mask_numeric("beta", c("a", "b"), function() map_special("beta", c("a", "b")), topic = "special")
mask_numeric("lbeta", c("a", "b"), function() map_special("lbeta", c("a", "b")), topic = "special")
mask_numeric("choose", c("n", "k"), function() map_choose("choose"), topic = "special")
mask_numeric("lchoose", c("n", "k"), function() map_choose("lchoose"), topic = "special")
mask_numeric("atan2", c("y", "x"), function() map_special("atan2", c("y", "x")), topic = "special")
mask_numeric("besselK", c("x", "nu"), topic = "special", function(expon.scaled) {
  map_special(if (check_flag(expon.scaled)) "besselK_scaled" else "besselK", c("x", "nu"))
})
