# Draws from MRG31k3p: normals by the Box-Muller transform, and exponentials by inversion.

#' Random numbers on the device
#'
#' Uniform, normal and exponential numbers from the generator MRG31k3p. With [streams], they are the
#' numbers of the package clrng, and the streams advance in place. Without, the call seeds itself
#' from R's generator, so [set.seed()] repeats it.
#'
#' Integers and uniforms from 0 to 1 have the same bits on every device, and such a uniform is never
#' 0 or 1. Standard normals and exponentials agree between devices to a relative 1e-12 in double and
#' 1e-5 in float. A uniform takes one of 2^31 - 1 values, so a long vector has repeats.
#'
#' @section Which number lands where:
#' `Nglobal = c(G1, G2)` lays the first `G1 * G2` streams out as a grid, by rows, and repeats that
#' grid over the result. Each stream fills its cells row by row. So **`Nglobal` changes the
#' numbers**, and belongs with the seed in the record of a simulation. It does not decide how much
#' of the device works, because work-items jump ahead inside the streams.
#'
#' A single `n` counts as one column for `runifGpu()` and `rexpGpu()`, and as one row for
#' `rnormGpu()`. Each stream of the grid advances by `prod(ceiling(c(rows, columns) / Nglobal))`
#' draws, even if it fills no cell. Further streams are left alone.
#'
#' After an error or an interrupt the streams are as they were, though a matrix given as `n` may be
#' partly filled.
#'
#' @param n A length, or the numbers of rows and columns. `rnormGpu()` also takes a float or double
#'   [vclMatrix()], which it fills in place, in its own type.
#' @param streams From [createStreamsGpu()], or `NULL`.
#' @param Nglobal Two whole numbers, of which the second is even.
#' @param type `"double"` or `"float"`. The default is `"double"` on devices that have it. For
#'   `runifGpu()`, `"integer"` gives the generator's own output, from 1 to 2^31 - 1.
#' @param verbose Whether to say what is drawn, and on which device.
#' @param min,max,mean,sd,rate The parameters of the distribution: R's numbers, or matrices or
#'   vectors of this package, which are recycled down the columns. They shift and scale the same
#'   standard numbers. An invalid element gives `NaN` and a warning, as in base R, but if every
#'   parameter is one R value, each must be finite and valid.
#' @param keep Whether a vector stays on the device. By default it does if a parameter is an object
#'   of this package.
#' @return A `vclMatrix`, in the context of `streams`. As in clrng, one column of uniforms is a
#'   `vclVector`, and one column of exponentials or one row of normals is an **R vector**,
#'   unless it is kept.
#' @seealso [rgammaGpu()] for other distributions, and
#'   `vignette("reproducible-simulation", package = "clstats")`.
#' @name random
#' @examplesIf nrow(listContexts()) > 0
#' set.seed(1)
#' rnormGpu(c(3, 4), mean = 100, sd = 15)
#'
#' \donttest{
#' streams <- createStreamsGpu()
#' runifGpu(5, streams, min = -1, max = 1)
#' rexpGpu(5, rate = 2, streams)
#' }
NULL

# nolint start: object_name_linter.

#' @rdname random
#' @export
runifGpu <- function(n, streams = NULL, Nglobal = getOption("clrng.Nglobal", c(16, 8)),
                     type = getOption("clrng.type"), verbose = FALSE, min = 0, max = 1) {
  shape <- check_size(n, 1L)
  ends <- list(min = min, max = max)
  spec <- draw_spec(streams, Nglobal, type, ends, c("integer", "float", "double"))
  if (is.null(spec$vectors)) {
    ends <- c(check_parameter(min, spec$type), check_parameter(max, spec$type))
    check_parameter(ends[[2L]] - ends[[1L]], spec$type, 0, "max - min")
  }
  if (spec$type == "integer" && (is.list(ends) || any(ends != 0:1))) {
    abort("argument", "`min` and `max` do not apply to type = \"integer\".")
  }
  draw(spec, shape, "uniform", ends, verbose, shape[[2L]] == 1, keep = TRUE)
}

#' @rdname random
#' @export
rnormGpu <- function(n, streams = NULL, Nglobal = getOption("clrng.Nglobal", c(16, 8)),
                     type = getOption("clrng.type"), verbose = FALSE, mean = 0, sd = 1,
                     keep = NULL) {
  parameters <- list(mean = mean, sd = sd)
  if (!missing(n) && inherits(n, "vclMatrix")) {
    facts <- describe(n@address)
    if (!facts$type %in% c("float", "double")) {
      refuse_argument("n", "a size, or a float or double vclMatrix", n, "type")
    }
    shape <- extents(n)
    spec <- draw_spec(streams, Nglobal, facts$type, parameters, target = n)
  } else {
    shape <- check_size(n, 2L)
    spec <- draw_spec(streams, Nglobal, type, parameters)
  }
  if (is.null(spec$vectors)) {
    parameters <- c(check_parameter(mean, spec$type), check_parameter(sd, spec$type, 0))
  }
  draw(spec, shape, "normal", parameters, verbose, shape[[1L]] == 1, keep)
}

#' @rdname random
#' @export
rexpGpu <- function(n, rate = 1, streams = NULL, Nglobal = getOption("clrng.Nglobal", c(16, 8)),
                    type = getOption("clrng.type"), verbose = FALSE, keep = NULL) {
  shape <- check_size(n, 1L)
  if (is_one_value(rate) && (!is_number(rate) || !is.finite(rate) || rate <= 0)) {
    refuse_argument("rate", "a finite, positive number", rate)
  }
  spec <- draw_spec(streams, Nglobal, type, list(rate = rate, unused = 0))
  if (is.null(spec$vectors)) check_parameter(1 / rate, spec$type, name = "1 / rate")
  draw(spec, shape, "exponential", c(rate, 0), verbose, shape[[2L]] == 1, keep)
}

# nolint end

# Rows and columns. A single `n` is the extent `along`.
check_size <- function(n, along) {
  if (missing(n)) abort("argument", "`n` is missing.")
  if (!is.numeric(n) || is_array(n) || !length(n) %in% 1:2) {
    refuse_argument("n", "a length, or the numbers of rows and columns", n)
  }
  if (length(n) == 2L) {
    return(as.double(c(check_whole(n[[1L]], name = "n[1]"), check_whole(n[[2L]], name = "n[2]"))))
  }
  shape <- c(1, 1)
  shape[[along]] <- check_whole(n, most = 2^52)
  shape
}

is_one_value <- function(x) !is_array(x) && (length(x) == 1L || is.null(x))

# `vectors` holds the two `parameters` unless each is one R value. `target` is a matrix to fill.
draw_spec <- function(streams, grid, type, parameters, types = c("float", "double"),
                      target = NULL) {
  if (is_vector(streams) || (!is.object(streams) && is.numeric(streams) && is.null(dim(streams)))) {
    abort("argument", paste(
      "`streams` is a number. Unlike in base R, give the parameters by name:",
      "`min` and `max`, or `mean` and `sd`."
    ))
  }
  grid <- check_grid(grid, "Nglobal")
  if (grid[[2L]] %% 2 != 0) refuse_argument("Nglobal[2]", "even", grid[[2L]])
  vectors <- if (!is_one_value(parameters[[1L]]) || !is_one_value(parameters[[2L]])) {
    Map(law_parameter, parameters, names(parameters))
  }
  context <- draws_context(streams, prod(grid), c(list(target), vectors))
  list(
    streams = streams, grid = grid, context = context, type = simulation_type(type, context, types),
    vectors = vectors, target = target
  )
}

# Fills `spec$target`, or else a new matrix or vector. `numbers` are used if there are no vectors.
draw <- function(spec, shape, distribution, numbers, verbose, is_vector, keep) {
  keep <- if (is.null(keep)) any(vapply(spec$vectors, is_array, NA)) else check_flag(keep)
  inform_verbose(verbose, spec$context, sprintf(
    "Drawing %s %s numbers of type %s from %s streams",
    show_count(prod(shape)), distribution, spec$type, show_count(prod(spec$grid))
  ))
  if (is.null(spec$target)) {
    stored <- if (is_vector) c(prod(shape), 1) else shape
    where <- placement(spec$context, TRUE, spec$type)
    out <- .Call(cpp_allocate_draws, where, stored[[1L]], stored[[2L]])
    cells <- if (is_vector) .Call(cpp_reshaped, out, shape[[1L]], shape[[2L]]) else out
  } else {
    cells <- spec$target@address
  }
  current <- current_states(spec$streams, prod(spec$grid), spec$context)
  rows <- spec$grid[[1L]]
  after <- if (is.null(spec$vectors)) {
    .Call(cpp_fill_random, cells, distribution, numbers[[1L]], numbers[[2L]], current, rows)
  } else {
    addresses <- lapply(spec$vectors, address_of, spec$context)
    .Call(cpp_fill_varying, cells, distribution, addresses, current, rows)
  }
  commit_states(
    spec$streams, current, after,
    spec$target %||% if (is_vector && !keep) read_vector(out) else wrap(out, is_vector)
  )
}
