#' Normal quantile-quantile plot
#'
#' Draws the plot of [stats::qqnorm()], against any normal distribution. The theoretical quantiles
#' are computed on the device. The values are ranked and drawn on the host.
#'
#' @param y Numbers: an R vector, or a vector or matrix of this package.
#' @param ylim,main,xlab,ylab,... Passed to [plot()]. The default `ylim` spans the finite values.
#' @param mu,sigma The mean and the standard deviation of the distribution.
#' @param lower.tail As for [stats::qnorm()].
#' @param Nglobal,Nlocal Not used. The package chooses the sizes of its launches.
#' @param type `"double"` or `"float"`: the precision of the quantiles. The default is `"double"` on
#'   devices that have it.
#' @param verbose Whether to say which device is used.
#' @param plot.it Whether to draw the plot.
#' @return Invisibly, a list of the quantiles `x` and the values `y`, both in the order of `y`.
#'   Missing values keep their places.
#' @examplesIf nrow(listContexts()) > 0
#' qqnormGpu(precip, mu = mean(precip), sigma = sd(precip), ylab = "Inches a year")
#' abline(0, 1)
#' @export
qqnormGpu <- function(y, ylim, mu = 0, sigma = 1, lower.tail = 1, main = "Normal Q-Q Plot",
                      xlab = "Theoretical Quantiles", ylab = "Sample Quantiles",
                      Nglobal = NULL, Nlocal = c(2, 2), # nolint: object_name_linter.
                      type = getOption("clrng.type"), verbose = FALSE, ..., plot.it = TRUE) {
  if (missing(y)) abort("argument", "`y` is missing.")
  context <- data_context(y)
  y <- as_r_value(check_values(y))
  if (!any(is.finite(y))) abort("argument", "`y` has no finite values.")
  if (missing(ylim)) ylim <- range(y, finite = TRUE)
  type <- simulation_type(type, context)
  shift <- check_parameter(mu, type)
  scale <- check_parameter(sigma, type, 0) * if (check_flag(lower.tail)) 1 else -1

  ranked <- order(y, na.last = NA)
  inform_verbose(verbose, context, sprintf("Computing %s quantiles", show_count(length(ranked))))
  scores <- .Call(cpp_normal_scores, placement(context, TRUE, type), length(ranked), shift, scale)
  x <- as.double(y)
  x[ranked] <- read_vector(scores)
  if (check_flag(plot.it)) {
    plot(x, as.double(y), ylim = ylim, main = main, xlab = xlab, ylab = ylab, ...)
  }
  invisible(list(x = x, y = y))
}
