# Draws by rejection, each from a substream of its own.

#' Gamma, beta, chi-squared, t, Poisson and binomial numbers
#'
#' These draw on the device what [rgamma()], [rbeta()], [rchisq()], [rt()], [rpois()] and [rbinom()]
#' draw on the host, though not the same numbers. The result stays there, and the parameters may be
#' there too. Without `streams`, the call seeds itself from R's generator, so [set.seed()] repeats
#' it.
#'
#' As in base R, an invalid parameter gives `NaN`, or `NA` for a count, with one warning, and limits
#' such as a shape of 0 or `Inf` give their constant.
#'
#' @section Which number lands where:
#' Element `k`, counted down the columns, draws from substream `k` of the first of the `streams`,
#' which then advances by as many substreams as there are elements. A substream is 2^72 numbers
#' long. So an element depends only on the seed, its position and its own parameters, and with
#' streams 5 numbers followed by 3 are the same as 8 at once. `Nglobal` plays no part. After an
#' error or an interrupt the streams are as they were.
#'
#' Another device gives the same counts, and the same real numbers but for rounding, unless a draw
#' falls within rounding error of the boundary between acceptance and rejection. That changes only
#' the one element.
#'
#' @section Methods:
#' All are exact at any value of the parameters; none is a normal approximation.
#'
#' | Distribution | Method |
#' | --- | --- |
#' | Gamma, chi-squared | Marsaglia and Tsang (2000); a shape below 1 is raised by 1 and corrected |
#' | Beta, t | Ratios with gamma numbers, through logarithms where those could underflow |
#' | Poisson, binomial | Inversion for a mean below 10, or Hoermann's (1993) transformed rejection |
#' | With `ncp` | A Poisson mixture of shapes, or for t a shifted numerator |
#'
#' Floats are computed in float, as are integers on a device without double precision. Parameters
#' and counts then have 24 bits, so beyond 16,777,216 they are rounded.
#'
#' @param n A length, or the numbers of rows and columns.
#' @param shape,rate,scale,shape1,shape2,df,ncp,lambda,size,prob The parameters, as in base R. Each
#'   is R's numbers, or a matrix or vector of this package, and is recycled down the columns.
#' @param streams From [createStreamsGpu()], or `NULL`.
#' @param type `"double"` or `"float"`, or for counts `"integer"` too, which is their default. The
#'   others' is `"double"` on devices that have it. A count that is too large for an integer becomes
#'   `NA` with a warning, so ask for `"double"` where one may pass 2^31 - 1.
#' @return A `vclVector` for a single `n`, and otherwise a `vclMatrix`, in the context of `streams`
#'   or else of the parameters.
#' @seealso [runifGpu()], and `vignette("reproducible-simulation", package = "clstats")`.
#' @name variates
#' @examplesIf nrow(listContexts()) > 0
#' set.seed(1)
#' rates <- rgammaGpu(6, shape = 2, rate = 0.1)
#' rates
#' \donttest{
#' rpoisGpu(c(6, 3), rates) # Three counts for each rate.
#' }
NULL

#' @rdname variates
#' @export
rgammaGpu <- function(n, shape, rate = 1, scale = 1 / rate, streams = NULL,
                      type = getOption("clrng.type")) {
  has_both <- !missing(rate) && !missing(scale)
  rate <- law_parameter(rate)
  if (has_both) check_rate_and_scale(rate, law_parameter(scale))
  draw_variates(n, "gamma", list(law_parameter(shape), law_parameter(scale)), streams, type)
}

#' @rdname variates
#' @export
rbetaGpu <- function(n, shape1, shape2, ncp = 0, streams = NULL, type = getOption("clrng.type")) {
  parameters <- list(
    law_parameter(shape1), law_parameter(shape2), if (missing(ncp)) 0 else law_parameter(ncp)
  )
  draw_variates(n, if (missing(ncp)) "beta" else "noncentral_beta", parameters, streams, type)
}

#' @rdname variates
#' @export
rchisqGpu <- function(n, df, ncp = 0, streams = NULL, type = getOption("clrng.type")) {
  parameters <- list(law_parameter(df), if (missing(ncp)) 0 else law_parameter(ncp))
  draw_variates(n, if (missing(ncp)) "chisq" else "noncentral_chisq", parameters, streams, type)
}

#' @rdname variates
#' @export
rtGpu <- function(n, df, ncp = 0, streams = NULL, type = getOption("clrng.type")) {
  parameters <- list(law_parameter(df), if (missing(ncp)) 0 else law_parameter(ncp))
  draw_variates(n, if (missing(ncp)) "t" else "noncentral_t", parameters, streams, type)
}

#' @rdname variates
#' @export
rpoisGpu <- function(n, lambda, streams = NULL, type = "integer") {
  draw_variates(n, "poisson", list(law_parameter(lambda)), streams, type, counts = TRUE)
}

#' @rdname variates
#' @export
rbinomGpu <- function(n, size, prob, streams = NULL, type = "integer") {
  parameters <- list(law_parameter(size), law_parameter(prob))
  draw_variates(n, "binomial", parameters, streams, type, counts = TRUE)
}

draw_variates <- function(n, law, parameters, streams, type, counts = FALSE) {
  shape <- check_size(n, 1L)
  context <- draws_context(streams, 1, parameters)
  type <- simulation_type(type, context, c(if (counts) "integer", "float", "double"))
  out <- .Call(cpp_allocate_draws, placement(context, TRUE, type), shape[[1L]], shape[[2L]])
  addresses <- lapply(c(parameters, 0, 0)[1:3], address_of, context)
  current <- current_states(streams, 1, context)
  after <- .Call(cpp_fill_variates, out, law, addresses, current)
  commit_states(streams, current, after, wrap(out, length(n) == 1L))
}
