#' Visit a distance matrix that fits nowhere
#'
#' `distApply()` computes the distances from the rows of `x` to those of `y` a block of rows at a
#' time, and hands each block to a function that keeps what it needs. Under a [future::plan()],
#' each worker gets some of the rows; see [clstats-workers].
#'
#' A block takes up to a quarter of the device memory that `options(clstats.memory_limit)` leaves
#' free, so that `FUN` has room for a few more matrices of its size. Without a limit, a device that
#' uses the host's memory takes blocks of 256 MB. `y` stays on the device if it fits another
#' quarter, and otherwise streams through it for each block. The distances are those of
#' [distance()], whatever the blocks. **Where blocks start depends on the limit and the plan**, so
#' combine the results in a way that does not.
#'
#' On workers, `FUN` gets copies of the variables that it uses, so what it assigns with `<<-` is
#' lost. A function that was defined inside another takes that one's variables along, however large.
#' Methods that you have defined in the workspace stay behind, unless `FUN` calls them by name.
#' [set.seed()] does not reach workers, and each would draw the same numbers from its copy of any
#' [streams].
#'
#' @param x,y Numeric matrices or data frames, [sparse matrices][clstats-sparse], or matrices
#'   of this package, with the same number of columns. A vector counts as one column.
#' @param FUN A function, or its name, to be called as `FUN(d, rows, ...)`. `rows` are consecutive
#'   row numbers of `x`, and `d` is the [vclMatrix()] of distances from `x[rows, ]` to all of `y`.
#' @param ... Further arguments of `FUN`, named otherwise than those of `distApply()`.
#' @inheritParams dist
#' @return A list of the values of `FUN`, one for each block, in the order of the rows. Have `FUN`
#'   return R values, as `rowMeans(d)[]` does, to free the device and to be able to [unlist()] them.
#' @seealso [knnGpu()], `vignette("larger-than-one-device", package = "clstats")`.
#' @examplesIf nrow(listContexts()) > 0
#' x <- scale(quakes)
#' old <- options(clstats.memory_limit = 10e6)
#' # Which earthquake is farthest from the others, on average?
#' means <- distApply(x, FUN = function(d, rows) rowMeans(d)[])
#' lengths(means)
#' quakes[which.max(unlist(means)), ]
#' options(old)
#' @export
distApply <- function(x, y = x, FUN, ..., method = "euclidean", p = 2) {
  if (missing(FUN)) {
    abort("argument", "`FUN` is missing. Without `y`, name it: distApply(x, FUN = f).")
  }
  visit <- if (is_string(FUN) && nzchar(FUN)) get0(FUN, parent.frame(), mode = "function") else FUN
  if (!is.function(visit)) refuse_argument("FUN", "a function, or the name of one", FUN)
  check_takes_rows(visit)
  method <- check_method(method)
  p <- check_power(p, method)
  own <- missing(y) || .Call(cpp_same_object, x, y)
  x <- as_rows(x, "x")
  y <- if (own) x else as_rows(y, "y")
  check_paired_rows(x, y, c("x", "y"))

  count <- rows_and_columns(x)[[1L]]
  job <- prepare_metric(method, x, if (!own) y)
  how <- list(visit = visit, arguments = list(...), method = job$method, p = p)
  y <- job$y %||% job$x
  asked <- if (!own) job$x
  workers <- min(available_workers(), count)
  if (workers == 0) {
    task <- list(all = y, asked = asked, range = c(1, count), how = how)
    return(if (count == 0) list() else visit_blocks(task))
  }
  globals <- find_globals(how)
  tasks <- row_tasks(y, asked, how = how)
  do.call(c, dispatch_shares(count, "rows", workers, visit_blocks, tasks, globals))
}

# max(), say, would take the row numbers for more distances.
check_takes_rows <- function(FUN) {
  parameters <- names(formals(FUN))
  if (!"..." %in% parameters && length(parameters) < 2L || identical(parameters[2L], "na.rm")) {
    abort("argument", paste(
      "`FUN` must take a block of distances and its row numbers,",
      "as in FUN = function(d, rows) max(d)."
    ))
  }
}

# The bytes that a block, and the rows that it is measured against, may each take.
block_budget <- function(context, wanted) {
  device <- all_devices()[[context]]
  limit <- setting("memory_limit")
  budget <- function() {
    free <- min(limit, device$memory) - usage(context = context)$in_use
    min(free / 4, device$max_buffer, if (device$shares_host_memory && limit == Inf) 256e6)
  }
  if (budget() < wanted) collect_garbage(TRUE)
  budget()
}

# `task` is as from row_tasks().
visit_blocks <- function(task) {
  pair <- paired_rows(task$all, task$asked)
  y <- pair$all
  facts <- describe(y@address)
  count <- task$range[[2L]] - task$range[[1L]] + 1
  single <- facts$type == "float" && type_of(pair$asked %||% y) == "float"
  row_bytes <- max(1, facts$rows + facts$cols) * if (single) 4 else 8
  budget <- block_budget(facts$context, max(count * row_bytes, bytes_of(y)))
  height <- max(1, floor(budget / row_bytes))
  # The tiled loop works in cells of 128 rows.
  if (height < count && height > 128) height <- height %/% 128 * 128
  if (!facts$on_device && height < count && bytes_of(y) <= budget) {
    y <- if (is_sparse(y)) with_rows_held(y) else vclMatrix(y)
  }

  before <- task$range[[1L]] - 1
  x <- pair$asked %||% y
  skipped <- if (is.null(pair$asked)) 0 else before
  visit <- with_arguments(task$how$visit, task$how$arguments)
  report <- progress_reporter()
  on.exit(end_progress())
  # The calls for a block would each count from nothing to all.
  with_progress_listener(invisible, lapply(seq(1, count, by = height), function(top) {
    range <- before + c(top, min(top + height - 1, count))
    d <- measure_pairs(vclMatrix(take_rows(x, range - skipped)), y, task$how$method, task$how$p)
    value <- visit(d, range[[1L]]:range[[2L]])
    report((range[[2L]] - before) / count)
    value
  }))
}

# Unlike do.call() for each block, this keeps the values out of the calls that errors show.
with_arguments <- function(FUN, arguments) {
  do.call(function(...) function(d, rows) FUN(d, rows, ...), arguments, quote = TRUE)
}
