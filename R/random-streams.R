# Streams of L'Ecuyer and Touzin's generator MRG31k3p, spaced by jumping ahead.

#' Random streams
#'
#' A stream is a stretch of 2^134 numbers of the generator MRG31k3p. Streams are cut one after
#' another from the *creator*, so they never overlap, and 5 streams followed by 3 are the same as 8
#' at once. [runifGpu()], [rnormGpu()], [rexpGpu()] and [fisher.sim()] draw from them, and advance
#' them **in place**. Their streams and numbers are those of the package clrng. [rgammaGpu()] and
#' the other [distributions][variates], and [sampleGpu()], use the first stream alone.
#'
#' The creator starts as six times 12345, and `setBaseCreator(seed = k)` restarts it. [set.seed()]
#' has no effect on it. It is kept inside the package, but a `.Random.seed.clrng` that you put in
#' the global environment restarts it too, as `initial` does. Assigning the same variable to it
#' again cannot be noticed, so prefer `setBaseCreator()`.
#'
#' Streams are ordinary integer matrices on the device. After [saveRDS()] and [readRDS()] they carry
#' on where they stopped, in any R process and on any device. [deepcopy()] keeps a place to return
#' to. Setting up streams is done on the host, so only `createStreamsGpu()` needs a device.
#'
#' @section Seeds:
#' `seed` is hashed, so the streams of seeds 1, 2, 3 and so on are unrelated. The SHA-256 hash of
#' its decimal digits, after any minus sign, is cut into numbers of ten hexadecimal digits. The
#' state is one more than each of the first six, modulo 2147483646 for three and 2147462578 for the
#' rest.
#'
#' `initial` is the state itself, as in clrng. The generator is linear, so states that are
#' proportional or evenly spaced give related numbers: the uniforms from `initial = 2` are twice
#' those from `initial = 1`, modulo 1. Fewer than six numbers therefore draw a warning.
#'
#' @section On workers:
#' Every R process has its own creator, with the same start, and gets its own copy of the streams
#' that it is sent. So tasks on [workers][clstats-workers] can easily draw the same numbers. Give
#' each task streams of its own, in one of two ways:
#'
#' * Call `setBaseCreator(seed = task_number)` in the task, and then `createStreamsGpu()`.
#' * Call `createStreamsCpu()` for each task in your own R, and `vclMatrix()` on that in the task.
#'
#' A worker warns if it creates streams from a creator that it has not set, or advances streams that
#' it was sent or read from a file. If those are the task's own, draw from a [deepcopy()] of them.
#' Only two kinds of worker can tell that they are one: those of socket clusters, which include
#' future's `multisession` and `cluster`, and forks of an R that has loaded clstats.
#'
#' @section In your own kernels:
#' The OpenCL C header `clstats/mrg31k3p.cl`, in the folder
#' `system.file("include", package = "clstats")`, holds the generator and starts with an example.
#' `mrg31k3p_load()` and `mrg31k3p_store()` move a state between a row of a matrix of streams and a
#' variable of type `mrg31k3p`. `mrg31k3p_next()` draws a whole number from it, and
#' `mrg31k3p_float()` and `mrg31k3p_double()` draw a uniform one.
#'
#' @param initial A state: six whole numbers. Fewer are recycled, further ones are ignored, and
#'   fractions are truncated. None may be negative. The first three must be below 2147483647 and the
#'   last three below 2147462579, and neither three may be all zero.
#' @param seed Any whole number, in place of `initial`. Give it by name.
#' @param n The number of streams. A call needs as many as the product of its `Nglobal`.
#' @return `createStreamsGpu()` returns an integer [vclMatrix()] with a row for each stream. Its
#'   first six columns are the current state, and the other six the starting state.
#'   `createStreamsCpu()` returns the same as an R matrix with column names; pass that through
#'   `vclMatrix()` to draw from it. `setBaseCreator()` returns the six integers, invisibly.
#' @references L'Ecuyer, P. and Touzin, R. (2000). Fast combined multiple recursive generators with
#'   multipliers of the form `a = +-2^q +-2^r`. *Proceedings of the 2000
#'   Winter Simulation Conference*.
#' @seealso `vignette("reproducible-simulation", package = "clstats")`.
#' @name streams
#' @examples
#' setBaseCreator(seed = 1)
#' createStreamsCpu(2)
#'
#' if (nrow(listContexts()) > 0) {
#'   streams <- createStreamsGpu()
#'   start <- deepcopy(streams)
#'   print(rnormGpu(3, streams))
#'   print(rnormGpu(3, streams))
#'   print(rnormGpu(3, start))
#' }
#' setBaseCreator()
NULL

stream_moduli <- rep(c(2147483647, 2147462579), each = 3L)

state_rule <- paste(
  "three numbers from 0 to 2147483646 and three from 0 to 2147462578,",
  "of which neither three are all zero"
)

check_seed <- function(seed, name = deparse(substitute(seed))) {
  values <- if (is.numeric(seed)) trunc(rep_len(as.double(seed), 6L)) else NA
  if (anyNA(values) || any(values < 0 | values >= stream_moduli) ||
    all(values[1:3] == 0) || all(values[4:6] == 0)) {
    refuse_argument(name, paste("a seed:", state_rule), seed)
  }
  as.integer(values)
}

warn_if_recycled <- function(initial, name) {
  if (length(initial) < 6L) {
    warn(sprintf(paste(
      "`%s` has fewer than six numbers, and states recycled from such give related streams.",
      "For unrelated ones, use setBaseCreator(seed = k)."
    ), name))
  }
}

# The generator is linear, so only a non-linear map makes the states of nearby seeds unrelated.
hashed_state <- function(seed) {
  if (is.object(seed) || !is_number(seed) || !is.finite(seed) || seed != trunc(seed)) {
    refuse_argument("seed", "one whole number", seed)
  }
  hash <- cli::hash_sha256(sprintf("%.0f", seed + 0)) # Adding 0 takes the sign from -0.
  parts <- as.numeric(paste0("0x", substring(hash, 1L + 10L * 0:5, 10L * 1:6)))
  as.integer(1 + parts %% (stream_moduli - 1))
}

workspace_seed <- function() get0(".Random.seed.clrng", globalenv(), inherits = FALSE)

# The workspace's seed is never advanced, so it counts only when it is new.
set_creator <- function(seed) {
  state$creator <- seed
  state$workspace_seed <- workspace_seed()
}

current_creator <- function() {
  given <- workspace_seed()
  if (is.null(given) || .Call(cpp_same_object, given, state$workspace_seed)) {
    warn_if_creator_is_shared()
    return(state$creator %||% rep(12345L, 6L))
  }
  creator <- check_seed(given, ".Random.seed.clrng")
  warn_if_recycled(given, ".Random.seed.clrng")
  state$creator_set_by <- Sys.getpid()
  creator
}

# A fork inherits its parent's creator, as its siblings do.
warn_if_creator_is_shared <- function() {
  if (!identical(state$creator_set_by, Sys.getpid()) && is_worker()) {
    warn(paste(
      "This worker has not set its creator, so other workers create the same streams. Call",
      "setBaseCreator(seed = k) in each task, with a different k. See ?streams."
    ))
  }
}

# The creator moves on only once `finish` has made the result.
create_streams <- function(n, finish) {
  made <- .Call(cpp_create_streams, current_creator(), check_whole(n, 1))
  streams <- finish(matrix(made[[1L]], n, 12L))
  set_creator(made[[2L]])
  streams
}

#' @rdname streams
#' @export
setBaseCreator <- function(initial = rep(12345, 6), seed = NULL) {
  if (!is.null(seed) && !missing(initial)) abort("argument", "Give `initial` or `seed`, not both.")
  creator <- if (is.null(seed)) check_seed(initial) else hashed_state(seed)
  set_creator(creator)
  state$creator_set_by <- Sys.getpid()
  warn_if_recycled(initial, "initial")
  invisible(creator)
}

#' @rdname streams
#' @export
createStreamsCpu <- function(n = prod(getOption("clrng.Nglobal", c(16, 8)))) {
  labels <- paste(rep(c("current", "initial"), each = 6L), rep(c("g1", "g2"), each = 3L), 1:3,
    sep = "."
  )
  create_streams(n, function(streams) `dimnames<-`(streams, list(NULL, labels)))
}

#' @rdname streams
#' @export
createStreamsGpu <- function(n = prod(getOption("clrng.Nglobal", c(16, 8)))) {
  create_streams(n, vclMatrix)
}
