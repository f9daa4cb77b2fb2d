# The Monte Carlo Fisher test, on tables from Patefield's algorithm (AS 159).

#' Fisher's exact test by simulation
#'
#' `fisher.sim()` tests whether the rows and columns of a contingency table are independent, as
#' `fisher.test(x, simulate.p.value = TRUE, B = N)` does. It simulates tables with the margins of
#' `x` on the device, and counts those that are no more probable than `x`. A table's statistic is
#' `-logfactSum(table)`, which differs from its log probability by a constant.
#'
#' Without `streams`, the call seeds itself from R's generator, and each replicate has a substream
#' of its own. The result then follows from [set.seed()], and not from `Nglobal`, the device or the
#' memory limit. This is the fast way.
#'
#' With `streams`, the results are those of the package clrng. Each of the first `prod(Nglobal)`
#' streams makes an equal share of the tables, one after another, so `N` is rounded up to a multiple
#' of their number. It takes thousands of streams to occupy a graphics card. They advance in place,
#' except after an error or an interrupt. A long call shows a progress bar.
#'
#' Under a [future::plan()], the tables or the streams of a long call are shared among the
#' [workers][clstats-workers]. The results, and the states of the streams, are identical.
#'
#' Both functions need a device with double precision, because in float tables that tie with `x`
#' cannot be told from those that nearly do.
#'
#' @param x A table of counts with at least two rows and two columns: an R matrix, [table] or data
#'   frame, or a matrix of this package. Fractions are rounded, with a warning.
#' @param N The number of tables to simulate.
#' @param streams From [createStreamsGpu()], or `NULL`.
#' @param Nglobal Two whole numbers, whose product is the number of `streams` to use. It has no
#'   effect on `logfactSum()`.
#' @param type `"double"` or `"float"`: the type of `sim`. It does not change the p-value.
#' @param returnStatistics Whether to keep the statistic of every simulated table.
#' @param verbose Whether to say what is simulated, and on which device.
#' @return `fisher.sim()` returns a list of class `"htest"`. Besides `data.name`, `method` and
#'   `alternative`, it holds:
#'   * `p.value`: `(1 + counts) / (1 + simNum)`.
#'   * `threshold`: the statistic of `x`, divided by `1 + 2^-46` to allow for rounding.
#'   * `streams`: the argument.
#'   * `simNum`: the number of tables simulated.
#'   * `counts`: how many of their statistics are at or below `threshold`.
#'   * `sim`, on request: a `vclVector` of those statistics.
#'
#'   `logfactSum()` returns `sum(lfactorial(x))`.
#' @references Patefield, W. M. (1981). Algorithm AS 159: An efficient method of generating random
#'   R x C tables with given row and column totals. *Applied Statistics*, 30.
#' @seealso `vignette("reproducible-simulation", package = "clstats")`.
#' @examplesIf nrow(listContexts()) > 0 && deviceHasDouble()
#' gears <- table(mtcars$gear, mtcars$vs)
#' set.seed(1)
#' fisher.sim(gears, 1e4)
#' fisher.test(gears)$p.value
#' logfactSum(gears)
#' @export
fisher.sim <- function(x, N, streams = NULL, # nolint start: object_name_linter.
                       Nglobal = getOption("clrng.Nglobal", c(16, 8)),
                       type = getOption("clrng.type"), returnStatistics = FALSE,
                       verbose = FALSE) { # nolint end
  name <- deparse1(substitute(x))
  counts <- check_table(x)
  if (sum(counts) > .Machine$integer.max) {
    abort("argument", "The counts in `x` must add up to at most 2,147,483,647.")
  }
  if (missing(N)) abort("argument", "`N`, the number of tables to simulate, is missing.")
  replicates <- as.double(check_whole(N, 1, floor(2^52 / length(counts))))
  keeps <- check_flag(returnStatistics)
  used <- prod(check_grid(Nglobal))
  if (is.null(streams)) used <- 1
  replicates <- used * ceiling(replicates / used)
  units <- if (is.null(streams)) replicates else used
  steps <- replicates * prod(dim(counts) - 1)
  workers <- worthwhile_workers(
    units, steps / c(gpu = 4e9, cpu = 2e7), 4 * length(counts), 48 * used + 8 * keeps * replicates
  )
  needs_device <- workers == 0 || keeps || !is.null(streams)
  context <- if (needs_device) streams_context(streams, used, data_context(x))
  if (workers == 0) require_fisher_double(context)
  if (needs_device || !is.null(type)) type <- simulation_type(type, context)
  inform_verbose(verbose, context, sprintf("Simulating %s tables", show_count(replicates)), workers)

  job <- list(
    counts = counts, each = replicates / units, by_substream = is.null(streams),
    type = if (keeps) type
  )
  current <- if (!is.null(streams)) current_states(streams, used, context)
  made <- if (workers == 0) {
    simulate_tables(job, current %||% seeded_states(1), c(1, units), context)
  } else {
    dispatch_tables(job, current, units, workers, context)
  }
  found <- made$found
  result <- list(
    data.name = name, p.value = (1 + found[[2L]]) / (1 + replicates),
    method = paste(
      "Fisher's Exact Test for Count Data with simulated p-value\n\t (based on", replicates,
      "replicates)"
    ),
    threshold = found[[1L]], streams = streams, simNum = replicates, counts = found[[2L]]
  )
  if (keeps) result$sim <- wrap(made$statistics, vector = TRUE)
  result$alternative <- "two.sided"
  commit_states(streams, current, made$states, structure(result, class = "htest"))
}

require_fisher_double <- function(context) {
  require_double_for("fisher.sim()", context, "fisher.test(x, simulate.p.value = TRUE)")
}

# Simulates with a range of the job's streams, whose states are `start`, or with a range of the
# substreams of one. Gives the threshold and the count, and pointers to the states and statistics.
simulate_tables <- function(job, start, range, context) {
  units <- range[[2L]] - range[[1L]] + 1
  statistics <- if (!is.null(job$type)) {
    .Call(cpp_allocate_draws, placement(context, TRUE, job$type), units * job$each, 1)
  }
  streams <- if (job$by_substream) 1 else units
  states <- .Call(cpp_construct, start, streams, 6, placement(context, TRUE, "integer"))
  found <- .Call(
    cpp_fisher, as.integer(job$counts), nrow(job$counts), units * job$each, states,
    if (job$by_substream) range[[1L]] - 1, statistics
  )
  list(found = found, states = states, statistics = statistics)
}

# As simulate_tables() for all `units`, on workers.
dispatch_tables <- function(job, current, units, workers, context) {
  if (job$by_substream) seed <- seeded_states(1) else start <- as.matrix(wrap(current))
  noun <- if (job$by_substream) "tables" else "streams"
  parts <- dispatch_shares(units, noun, workers, simulate_share, function(range) {
    list(job = job, start = if (job$by_substream) seed else take_rows(start, range), range = range)
  })
  # A stream's tables lie a whole round of streams apart, as in a row of a matrix.
  joined <- function(name, columns, shape, type) {
    values <- lapply(parts, `[[`, name)
    if (columns > 1) values <- list(do.call(rbind, lapply(values, matrix, ncol = columns)))
    .Call(cpp_construct, unlist(values), shape[[1L]], shape[[2L]], placement(context, TRUE, type))
  }
  list(
    found = c(parts[[1L]]$found[[1L]], sum(vapply(parts, function(part) part$found[[2L]], 0))),
    states = if (!job$by_substream) joined("states", 6, c(units, 6), "integer"),
    statistics = if (!is.null(job$type)) {
      joined("statistics", job$each, c(units * job$each, 1), job$type)
    }
  )
}

simulate_share <- function(task) {
  require_fisher_double(currentContext())
  made <- simulate_tables(task$job, task$start, task$range, currentContext())
  pointers <- Filter(Negate(is.null), made[c("states", "statistics")])
  c(made["found"], lapply(pointers, function(address) .Call(cpp_values, address, NULL)))
}

#' @rdname fisher.sim
#' @export
logfactSum <- function(x, Nglobal = NULL) { # nolint: object_name_linter.
  counts <- check_table(x)
  check_grid(Nglobal)
  context <- data_context(x)
  require_double_for("logfactSum()", context, "sum(lfactorial(x))")
  sum(lgamma(vclMatrix(counts + 1, type = "double", ctx_id = context)))
}

require_double_for <- function(what, context, instead) {
  if (!has_double(context)) {
    abort("type", sprintf(paste(
      "%s needs double precision, which the device (%s) lacks: sums of log factorials are too",
      "coarse in float. Choose another device with setContext(), or use %s."
    ), what, all_devices()[[context]]$name, instead))
  }
}

# The counts, as an R matrix of whole doubles.
check_table <- function(x) {
  if (missing(x)) abort("argument", "`x`, the table of counts, is missing.")
  if (is.factor(x) || (is.data.frame(x) && "Freq" %in% names(x) && is.factor(x[[1L]]))) {
    abort("type", paste(
      "`x` must be a table of counts. Make one with table(x, y) from two factors,",
      "or with xtabs(Freq ~ ., x) from a data frame of frequencies."
    ))
  }
  values <- as_r_value(check_values(x))
  if (length(dim(values)) != 2L || any(dim(values) < 2L)) {
    abort("shape", "`x` must be a two-way table with at least 2 rows and 2 columns.")
  }
  values <- matrix(as.double(values), nrow(values))
  unfit <- !is.finite(values) | values < 0
  if (any(unfit)) {
    abort("argument", sprintf(
      "`x` must hold finite counts that are not negative, but it holds %s.", values[unfit][[1L]]
    ))
  }
  if (identical(c(rev(rownames(x))[1L], rev(colnames(x))[1L]), c("Sum", "Sum"))) {
    warn("The last row and column of `x` look like its margins, but are taken as counts.")
  }
  if (any(values != round(values))) warn("`x` has been rounded to whole numbers.")
  round(values)
}
