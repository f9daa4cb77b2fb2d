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
#' @param min,max,mean,sd,rate The parameters of the distribution: one finite number each.
#' @return A `vclMatrix`, in the context of `streams`. As in clrng, one column of uniforms is a
#'   `vclVector`, and one column of exponentials or one row of normals is an **R vector**.
#' @seealso `vignette("reproducible-simulation", package = "clstats")`.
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
  spec <- draw_spec(streams, Nglobal, type, c("integer", "float", "double"))
  ends <- c(check_parameter(min, spec$type), check_parameter(max, spec$type))
  check_parameter(ends[[2L]] - ends[[1L]], spec$type, 0, "max - min")
  if (spec$type == "integer" && any(ends != 0:1)) {
    abort("argument", "`min` and `max` do not apply to type = \"integer\".")
  }
  draw(spec, shape, "uniform", ends, verbose, function(out) wrap(out, shape[[2L]] == 1))
}

#' @rdname random
#' @export
rnormGpu <- function(n, streams = NULL, Nglobal = getOption("clrng.Nglobal", c(16, 8)),
                     type = getOption("clrng.type"), verbose = FALSE, mean = 0, sd = 1) {
  in_place <- !missing(n) && inherits(n, "vclMatrix")
  if (in_place) {
    facts <- describe(n@address)
    if (!facts$type %in% c("float", "double")) {
      refuse_argument("n", "a size, or a float or double vclMatrix", n, "type")
    }
    shape <- extents(n)
    spec <- c(draw_spec(streams, Nglobal, facts$type, otherwise = facts$context), out = n@address)
  } else {
    shape <- check_size(n, 2L)
    spec <- draw_spec(streams, Nglobal, type)
  }
  parameters <- c(check_parameter(mean, spec$type), check_parameter(sd, spec$type, 0))
  draw(spec, shape, "normal", parameters, verbose, function(out) {
    if (in_place) n else if (shape[[1L]] == 1) read_vector(out) else wrap(out)
  })
}

#' @rdname random
#' @export
rexpGpu <- function(n, rate = 1, streams = NULL, Nglobal = getOption("clrng.Nglobal", c(16, 8)),
                    type = getOption("clrng.type"), verbose = FALSE) {
  shape <- check_size(n, 1L)
  if (!is_number(rate) || !is.finite(rate) || rate <= 0) {
    refuse_argument("rate", "a finite, positive number", rate)
  }
  spec <- draw_spec(streams, Nglobal, type)
  check_parameter(1 / rate, spec$type, name = "1 / rate")
  draw(spec, shape, "exponential", c(rate, 0), verbose, function(out) {
    if (shape[[2L]] == 1) read_vector(out) else wrap(out)
  })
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

draw_spec <- function(streams, grid, type, types = c("float", "double"),
                       otherwise = currentContext()) {
  if (!isS4(streams) && is_number(streams)) {
    abort("argument", paste(
      "`streams` is a number. Unlike in base R, give the parameters by name:",
      "`min` and `max`, or `mean` and `sd`."
    ))
  }
  grid <- check_grid(grid, "Nglobal")
  if (grid[[2L]] %% 2 != 0) refuse_argument("Nglobal[2]", "even", grid[[2L]])
  context <- streams_context(streams, prod(grid), otherwise)
  list(
    streams = streams, grid = grid, context = context, type = simulation_type(type, context, types)
  )
}

# Fills `spec$out`, or else a new matrix, and returns what `finish` makes of its pointer.
draw <- function(spec, shape, distribution, parameters, verbose, finish) {
  inform_verbose(verbose, spec$context, sprintf(
    "Drawing %s %s numbers of type %s from %s streams",
    show_count(prod(shape)), distribution, spec$type, show_count(prod(spec$grid))
  ))
  out <- spec[["out"]] %||%
    .Call(cpp_allocate_draws, placement(spec$context, TRUE, spec$type), shape[[1L]], shape[[2L]])
  current <- current_states(spec$streams, prod(spec$grid), spec$context)
  after <- .Call(
    cpp_fill_random, out, distribution, parameters[[1L]], parameters[[2L]], current, spec$grid[[1L]]
  )
  commit_states(spec$streams, current, after, finish(out))
}
