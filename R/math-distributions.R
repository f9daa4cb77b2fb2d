#' Densities, probabilities and quantiles
#'
#' The density, distribution and quantile functions of these families take objects of clstats for
#' any numeric argument. They have the names and arguments that they have in stats, `log`,
#' `lower.tail` and `log.p` included, and hand calls without such an object over to it.
#'
#' | Family | On the device | On the host |
#' | --- | --- | --- |
#' | Normal | `dnorm`, `pnorm`, `qnorm` | |
#' | Logistic | `dlogis`, `plogis`, `qlogis` | |
#' | Exponential | `dexp`, `pexp`, `qexp` | |
#' | Gamma | `dgamma`, `pgamma` | `qgamma` |
#' | Chi-squared | `dchisq`, `pchisq` | `qchisq`, and all with `ncp` |
#' | Beta | `dbeta`, `pbeta` | `qbeta`, and all with `ncp` |
#' | t | `dt`, `pt` | `qt`, and all with `ncp` |
#' | F | `df`, `pf` | `qf`, and all with `ncp` |
#' | Poisson | `dpois`, `ppois` | `qpois` |
#' | Binomial | `dbinom`, `pbinom` | `qbinom` |
#' | Negative binomial | `dnbinom`, `pnbinom` | `qnbinom` |
#'
#' Those on the device are element-wise functions like [exp()], and fuse with the arithmetic around
#' them. The others copy their arguments to the host, call stats, and copy the result back.
#'
#' @section Accuracy:
#' Doubles are within a relative 1e-12 of R's values, down to the smallest normal number, and
#' logarithms beyond it. Floats are within about 3e-5. A logarithm of a density that is near 0 has
#' that error in absolute terms, as does `qnorm()` or `qlogis()` of a logarithm near the median.
#'
#' The two differ by more where R's own value is further than that from the exact one. In R 4.2 this
#' happens for parameters above some thousands, first in the far tails, and for `qnorm()` of
#' logarithms below -700.
#'
#' Where R 4.2 has `NaN` for a limit that exists, as in `df(Inf, 1, 1)`, the result is the limit.
#' `pbeta()` is 1 from `q = 1` on, whatever the shapes.
#'
#' Invalid parameters give `NaN` and a warning. A count that is not whole has density 0, and one
#' warning names the first.
#'
#' @return A matrix or vector of this package, of a real type. The arguments are recycled to the
#'   longest, and the first of that length gives the result its shape and names.
#' @seealso [stats::Distributions], [clstats-special], [clstats-masks]
#' @name clstats-distributions
#' @eval mask_aliases("distributions")
#' @include class-definitions.R compat-masks.R
#' @examplesIf nrow(listContexts()) > 0
#' z <- vclVector(c(-30, -1, 0, 2))
#' pnorm(z, log.p = TRUE)
#' \donttest{
#' # The log-likelihood of a logistic regression.
#' x <- vclMatrix(cbind(1, mtcars$wt))
#' sum(dbinom(mtcars$am, 1, plogis(x %*% c(12, -4)), log = TRUE))
#' }
NULL

distribution_families <- c(
  "norm", "logis", "exp", "gamma", "chisq", "beta", "t", "f", "pois", "binom", "nbinom"
)

# The other families' quantiles need iteration.
direct_quantiles <- c("qnorm", "qlogis", "qexp")

# `frame` is that of a method for the function `name` of stats, with these arguments.
map_distribution <- function(name, operands, flags, frame) {
  flags <- mget(flags, frame)
  for (flag in names(flags)) flags[[flag]] <- check_flag(flags[[flag]], flag)
  values <- distribution_operands(operands, frame)
  if ("ncp" %in% names(values) || (startsWith(name, "q") && !name %in% direct_quantiles)) {
    return(distribution_on_host(name, values, flags))
  }
  if (name %in% c("dpois", "dbinom", "dnbinom")) warn_of_fractional_count(values$x)
  map_recycled(distribution_variant(name, values, flags), values)
}

# Its name in the table of element-wise functions.
distribution_variant <- function(name, values, flags) {
  variant <- c(
    name, if ("mu" %in% names(values)) "mu", if (isFALSE(flags$lower.tail)) "upper",
    if (flags[["log"]] %||% flags$log.p) "log"
  )
  paste(variant, collapse = "_")
}

# The values of the numeric `arguments` that are in use, with only one of two alternatives.
distribution_operands <- function(arguments, frame) {
  given <- function(name) name %in% arguments && !eval(call("missing", as.name(name)), frame)
  unused <- if (!given("ncp")) "ncp"
  if ("shape" %in% arguments) {
    if (given("rate") && given("scale")) check_rate_and_scale(frame$rate, frame$scale)
    if (!given("scale") && !is_storable(frame$rate)) plain_values(frame$rate, "rate")
    unused <- "rate"
  } else if ("mu" %in% arguments) {
    if (given("prob") && given("mu")) abort("argument", "'prob' and 'mu' both specified")
    unused <- if (given("mu")) "prob" else "mu"
  }
  required_values(arguments[!arguments %in% unused], frame)
}

check_rate_and_scale <- function(rate, scale) {
  problem <- "specify 'rate' or 'scale' but not both"
  agree <- is_storable(rate) && is_storable(scale) && isTRUE(all(abs(rate * scale - 1) < 1e-15))
  if (agree) warn(problem) else abort("argument", problem)
}

warn_of_fractional_count <- function(x) {
  fraction <- first_fraction(x, function(x) 1e-7 * pmax(abs(x), 1))
  if (!is.null(fraction)) warn(sprintf("non-integer x = %f", fraction))
}

distribution_on_host <- function(name, values, flags) {
  operands <- gather_operands(values, names(values))
  template <- longest_operand(operands)
  target <- do.call(result_placement, unname(Filter(is_array, values)))
  if (operands$type %in% c("float", "double")) target$type <- operands$type
  plain <- Map(function(x, name) {
    as.double(if (is_array(x)) x else plain_values(x, name))
  }, values, names(values))
  messages <- character()
  result <- withCallingHandlers(
    do.call(getExportedValue("stats", name), c(plain, flags)),
    warning = function(warning) {
      messages <<- union(messages, conditionMessage(warning))
      invokeRestart("muffleWarning")
    }
  )
  warn(messages)
  dim(result) <- template$shape
  wrap(copy_of(address_of(result, target$context), target), !template$is_matrix, template$labels)
}

local({
  for (name in base::outer(c("d", "p", "q"), distribution_families, paste0)) {
    arguments <- formals(getExportedValue("stats", name))
    flags <- intersect(names(arguments), c("log", "lower.tail", "log.p"))
    operands <- setdiff(names(arguments), flags)
    body <- call("map_distribution", name, operands, flags, quote(environment()))
    mask_numeric(name, operands, as.function(c(arguments, body)), "stats", "distributions")
  }
})
