# Random samples and permutations.

#' Random samples and permutations on the device
#'
#' `sampleGpu()` does what [sample()] does, though not with the same numbers, and leaves the result
#' on the device. There it can serve as a [subscript][clstats-indexing], so that
#' `x[sampleGpu(nrow(x), replace = TRUE), , keep = TRUE]` resamples rows without a transfer. The
#' positions do go to the host for an `x` that has names or lies there.
#'
#' Without `streams`, the call seeds itself from R's generator, so [set.seed()] repeats it. With
#' them it draws from substreams of the first, as [rgammaGpu()] does. A sample without weights is
#' the same on every device.
#'
#' @section Methods:
#' None has a bias that grows with the population, as scaling or sorting uniform numbers has.
#'
#' * With replacement, a position comes from 62 random bits, by rejection.
#' * Without, random keys are sorted and their ties shuffled. For up to half of the population,
#'   repeats are dropped from a sample with replacement, so the population may be of any size.
#' * With `prob` and replacement, exact running sums are inverted. For those, each probability is
#'   rounded by at most 2^-57.
#' * With `prob` and no replacement, exponential waiting times are sorted (Efraimidis and Spirakis,
#'   2006). That has the distribution of base R's successive draws.
#'
#' Without replacement, fewer than 2^31 keys or draws can be sorted.
#'
#' @param x The numbers or logical values to choose from: R's, or a matrix or vector of this
#'   package. As in base R, one number of at least 1 stands for `1:x`, and may be up to 2^52. For
#'   text, factors and lists, sample their positions.
#' @param size The number to choose. The default is all of them.
#' @param replace Whether an element may be chosen again.
#' @param prob A weight for each element, or `NULL`. They need not sum to 1, and may be on the
#'   device.
#' @param streams From [createStreamsGpu()], or `NULL`.
#' @return A `vclVector` of elements of `x`, with their names. Positions are integers, or doubles if
#'   `x` is beyond 2^31 - 1.
#' @seealso `vignette("reproducible-simulation", package = "clstats")`.
#' @examplesIf nrow(listContexts()) > 0
#' set.seed(1)
#' rows <- sampleGpu(nrow(cars), replace = TRUE)
#' rows
#' \donttest{
#' colMeans(vclMatrix(cars)[rows, , keep = TRUE])
#' sampleGpu(c(2.5, 5, 10), 2, prob = c(1, 1, 8))
#' }
#' @export
sampleGpu <- function(x, size, replace = FALSE, prob = NULL, streams = NULL) {
  if (missing(x)) abort("argument", "`x` is missing.")
  if (is.list(x) || is_complex(x)) refuse_argument("x", "real numbers or logical values", x, "type")
  if (!is_array(x)) x <- stats::setNames(law_parameter(x), names(x))
  replace <- check_flag(replace)
  last <- if (length(x) == 1L && is.numeric(x)) x[[1L]]
  of_positions <- isTRUE(is.finite(last) && last >= 1)
  population <- if (of_positions) check_whole(floor(last), 1, 2^52, "x") else length(x)
  size <- if (missing(size)) population else check_sample_size(size, population, replace)
  if (!is.null(prob)) prob <- law_parameter(prob)
  context <- draws_context(streams, 1, list(x, prob))
  if (population > .Machine$integer.max && !has_double(context)) {
    abort("type", "Positions beyond 2^31 - 1 need a device with double precision.")
  }
  weights <- if (!is.null(prob)) check_weights(prob, population, if (replace) 1 else size, context)
  current <- current_states(streams, 1, context)
  drawn <- .Call(
    cpp_sample, population, size, replace, weights$address, weights$total %||% 0, current
  )
  positions <- wrap(drawn[[1L]], vector = TRUE)
  commit_states(
    streams, current, drawn[[2L]], if (of_positions) positions else chosen_from(x, positions)
  )
}

check_sample_size <- function(size, population, replace) {
  size <- check_whole(if (is_number(size) && size > 0) trunc(size) else size, 0, 2^52, "size")
  if (size > population && !replace) {
    abort("argument", "cannot take a sample larger than the population when 'replace = FALSE'")
  }
  if (size > 0 && population == 0) abort("argument", "`x` has no elements to choose from.")
  size
}

# The pointer of the weights, and their total. At least `needed` must be positive.
check_weights <- function(prob, population, needed, context) {
  if (length(prob) != population) {
    abort("argument", sprintf(
      "incorrect number of probabilities: %s, for %s elements.",
      show_count(length(prob)), show_count(population)
    ))
  }
  ends <- if (population > 0) range(prob) else 0
  if (!all(is.finite(ends))) abort("argument", "NA in probability vector")
  if (min(ends) < 0) abort("argument", "negative probability")
  # Near the ends of a float's range, a sum could overflow or a weight vanish.
  largest <- max(ends)
  if (largest > 2^60 || (largest > 0 && largest < 2^-60)) prob <- prob / largest
  if (!has_double(context) && type_of(prob) == "double") {
    prob <- vclVector(prob, type = "float", ctx_id = context)
  }
  if (largest == 0 || (needed > 1 && sum(prob > 0) < needed)) {
    abort("argument", "too few positive probabilities")
  }
  list(address = address_of(prob, context), total = mean(prob) * population)
}

# The elements of x at these positions, on their device.
chosen_from <- function(x, positions) {
  context <- data_context(positions)
  if (!is_array(x)) x <- vclVector(x, ctx_id = context)
  chosen <- x[positions, keep = TRUE]
  if (inherits(chosen, "vclVector")) chosen else vclVector(chosen, ctx_id = context)
}
