# What the functions that draw from streams share: their arguments, and the handling of states.

check_grid <- function(grid, name = deparse(substitute(grid))) {
  force(name)
  grid <- grid %||% c(16, 8)
  fits <- is.numeric(grid) && length(grid) == 2L && !anyNA(grid) &&
    all(grid >= 1 & grid == trunc(grid)) && prod(grid) <= .Machine$integer.max
  if (!fits) {
    refuse_argument(name, "two positive whole numbers whose product is below 2^31", grid)
  }
  as.double(grid)
}

check_parameter <- function(x, type, least = -Inf, name = deparse(substitute(x))) {
  largest <- if (type == "float") (2 - 2^-23) * 2^127 else .Machine$double.xmax
  if (!is_number(x) || abs(x) > largest || x < least) {
    wanted <- paste0("a finite", if (least == 0) ", non-negative", " number")
    refuse_argument(name, paste0(wanted, if (type == "float") " that fits a float"), x)
  }
  as.double(x)
}

# A parameter that may be a vector: an object of this package, or plain R values.
law_parameter <- function(x, name = deparse(substitute(x))) {
  if (missing(x)) abort("argument", sprintf("`%s` is missing.", name))
  if (is_complex(x)) refuse_argument(name, "real numbers", x, "type")
  if (!is_array(x)) {
    return(as.vector(plain_values(x, name)))
  }
  # These two have defaults, so streams that are given by position can land on them.
  if (name %in% c("rate", "ncp") && type_of(x) == "integer" && extents(x)[[2L]] == 12) {
    abort("argument", sprintf(paste(
      "`%s` is an integer matrix of 12 columns, as streams are. Give streams by name,",
      "and such a parameter as floats or doubles."
    ), name))
  }
  x
}

# The context of the streams, or else of the first parameter that has one.
draws_context <- function(streams, count, parameters) {
  streams_context(streams, count, data_context(Find(is_array, parameters)))
}

simulation_type <- function(type, context, choices = c("float", "double")) {
  type <- type %||% if (has_double(context)) "double" else default_real(context)
  type <- check_choice(type, choices, kind = "type")
  if (type == "double" && !is.null(context)) require_double(all_devices()[[context]])
  type
}

data_context <- function(x) if (is_array(x)) describe(x@address)$context else currentContext()

# Checks that `streams` is NULL or has `count` rows, and returns the context to work in.
streams_context <- function(streams, count, otherwise = currentContext()) {
  if (is.null(streams)) {
    return(otherwise)
  }
  facts <- if (inherits(streams, "clMatrix")) describe(streams@address)
  if (is.null(facts) || facts$type != "integer") {
    wanted <- "an integer vclMatrix, as from createStreamsGpu() or vclMatrix(createStreamsCpu())"
    refuse_argument("streams", wanted, streams, "type")
  }
  if (facts$cols != 12) {
    abort("shape", sprintf("`streams` must have 12 columns, not %s.", show_count(facts$cols)))
  }
  if (facts$rows < count) {
    abort("shape", sprintf(
      "`streams` has %s rows, but `Nglobal` asks for %s streams.",
      show_count(facts$rows), show_count(count)
    ))
  }
  facts$context
}

seeded_states <- function(count) {
  seed <- 1 + floor(stats::runif(6L) * (stream_moduli - 1))
  .Call(cpp_create_streams, as.integer(seed), count)[[1L]]
}

# A pointer to the first `count` states, which are only to be read. Without streams, R's generator
# seeds them.
current_states <- function(streams, count, context) {
  if (is.null(streams)) {
    seeded <- seeded_states(count)
    return(.Call(cpp_construct, seeded, count, 6, placement(context, TRUE, "integer")))
  }
  states <- .Call(cpp_block, streams@address, 1, count, 1, 6)
  invalid <- .Call(cpp_invalid_state, states)
  if (invalid > 0) {
    abort("argument", sprintf(
      "Row %s of `streams` is not a valid stream. It must start with %s.",
      show_count(invalid), state_rule
    ))
  }
  if (describe(streams@address)$as_restored && is_worker()) {
    warn(paste(
      "This worker advances a copy of `streams`, so other tasks that were sent them draw the same",
      "numbers. Create streams in each task after setBaseCreator(seed = k), with a different k.",
      "If these are this task's own, draw from deepcopy(streams). See ?streams."
    ))
  }
  states
}

# Writes the states `after` over the `current` ones, and returns `result`. This is a call's last
# step, so an error or an interrupt leaves the streams as they were.
commit_states <- function(streams, current, after, result) {
  force(result)
  if (!is.null(streams)) suspendInterrupts(.Call(cpp_assign, current, NULL, NULL, after, "integer"))
  result
}

inform_verbose <- function(verbose, context, what, workers = 0) {
  if (check_flag(verbose)) {
    plural <- if (workers == 1) "1 worker" else paste(workers, "workers")
    message(what, " on ", if (workers == 0) all_devices()[[context]]$name else plural, ".")
  }
}
