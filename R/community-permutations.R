# What the permutation tests share: their permutations, and the running of those in batches, here or
# on workers.

#' Permutations for tests on distances
#'
#' [permanovaGpu()], [mantelGpu()] and [anosimGpu()] take their `permutations` in three forms.
#'
#' * **A count.** So many are drawn, within any `strata`. They are those that [sample.int()] would
#'   give, so [set.seed()] repeats them. If no more than that exist, each is used once, and the test
#'   is exact.
#' * **A matrix**, each of whose rows is a permutation of the samples' numbers.
#' * **A design** from `permute::how()`, for `permute::shuffleSet()`. Any `strata` are its blocks.
#'
#' Given the same matrix, the statistics and p-values are those of vegan. The p-value is the share
#' of the statistics, the observed one included, that are at least the observed one. Those within
#' `sqrt(.Machine$double.eps)` of it count as ties, or within 3.5e-4 on a device without double
#' precision. vegan's `print()`, `plot()` and `permustats()` take the results.
#'
#' The tests obey `clstats.memory_limit`, show their progress and can be interrupted. Under a
#' [future::plan()], long ones share batches of permutations among the [workers][clstats-workers],
#' with identical results. The permutations are drawn and kept on the host, at 4 bytes a sample.
#'
#' @name clstats-permutations
NULL

# Returns `orders`, with a column for each permutation, and the design as vegan's `control`.
choose_permutations <- function(permutations, d, d_name, strata) {
  n <- nrow(d)
  strata <- as_r_value(strata)
  if (!is.null(strata)) strata <- check_grouping(strata, "strata", d, d_name)
  if (inherits(permutations, "how")) {
    permutations <- draw_from_design(permutations, n, strata)
  } else if (length(dim(permutations)) != 2L) {
    if (!is_number(permutations)) {
      wanted <- "a count, a matrix or a design from permute::how()"
      refuse_argument("permutations", wanted, permutations)
    }
    count <- check_whole(permutations, 0, .Machine$integer.max %/% n)
    orders <- draw_permutations(count, split(seq_len(n), strata %||% 1L))
    if (count > 0 && ncol(orders) == 0L) {
      warn("Each sample is alone in its stratum, so there is nothing to permute.")
    }
    return(list(orders = orders, control = simple_design("free", orders, strata)))
  } else if (!is.null(strata)) {
    warn("`strata` is ignored, because `permutations` is a matrix.")
  }
  orders <- check_permutation_matrix(as_r_value(permutations), d, d_name)
  control <- attr(permutations, "control") %||% simple_design("supplied matrix", orders)
  list(orders = orders, control = control)
}

check_grouping <- function(x, name, d, d_name) {
  if (!is.atomic(x) || is.null(x)) refuse_argument(name, "a vector or a factor", x)
  check_one_each(length(x), name, d, d_name)
  if (anyNA(x)) abort("argument", sprintf("`%s` has missing values.", name))
  factor(x)
}

simple_design <- function(type, orders, strata = NULL) {
  design <- list(within = list(type = type), nperm = ncol(orders))
  if (!is.null(strata)) design <- c(design, list(blocks = strata, blocks.name = "strata"))
  structure(design, class = "how")
}

draw_from_design <- function(design, n, strata) {
  if (!requireNamespace("permute", quietly = TRUE)) {
    abort("argument", "A design of permutations needs the package permute.")
  }
  if (!is.null(strata)) {
    if (!is.null(permute::getBlocks(design))) {
      abort("argument", "Give either `strata` or a design with blocks, not both.")
    }
    permute::setBlocks(design) <- strata
  }
  sizes <- c(length(permute::getBlocks(design)), length(permute::getStrata(design)))
  if (any(sizes > 0L & sizes != n)) {
    abort("shape", sprintf(
      "The blocks or plots of `permutations` are not for %s samples.", show_count(n)
    ))
  }
  with_error_class("argument", permute::shuffleSet(n, control = design))
}

check_permutation_matrix <- function(x, d, d_name) {
  x <- unclass(x)
  if (!is.numeric(x)) refuse_argument("permutations", "a matrix of numbers", x)
  check_one_each(ncol(x), "permutations", d, d_name)
  n <- ncol(x)
  orders <- vapply(seq_len(nrow(x)), function(k) {
    row <- x[k, ]
    if (!isTRUE(all(row >= 1 & row <= n & row == trunc(row))) || any(tabulate(row, n) != 1L)) {
      abort("argument", sprintf(
        "Row %s of `permutations` is not a permutation of 1 to %s.", show_count(k), show_count(n)
      ))
    }
    as.integer(row)
  }, integer(n))
  matrix(orders, n)
}

# Within each of the `blocks` of samples. If there are few, it gives all but the identity.
draw_permutations <- function(count, blocks) {
  n <- sum(lengths(blocks))
  log_possible <- sum(lfactorial(lengths(blocks)))
  require_room_for_permutations(min(count, exp(log_possible)), n)
  if (log_possible < log(count + 1.5)) {
    return(all_permutations(blocks, n)[, -1L, drop = FALSE])
  }
  by_rejection <- RNGkind()[[3L]] == "Rejection"
  shuffles <- function(block) .Call(cpp_shuffles, block, count, by_rejection)
  if (length(blocks) == 1L) {
    return(shuffles(blocks[[1L]]))
  }
  orders <- matrix(0L, n, count)
  for (block in blocks) orders[block, ] <- shuffles(block)
  orders
}

# They are held twice: as drawn, and as shared out.
require_room_for_permutations <- function(count, n) {
  what <- sprintf("Keeping %s permutations of %s samples", show_count(round(count)), show_count(n))
  .Call(cpp_require_host_memory, 8 * count * n, what, "Ask for fewer.")
}

# Every choice in a Fisher-Yates shuffle, with the identity first.
all_permutations <- function(blocks, n) {
  orders <- matrix(seq_len(n))
  for (block in blocks) {
    for (k in seq_along(block)[-1L]) {
      orders <- do.call(cbind, lapply(block[k:1], function(other) {
        orders[c(block[[k]], other), ] <- orders[c(other, block[[k]]), ]
        orders
      }))
    }
  }
  orders
}

inverse_permutations <- function(orders) .Call(cpp_invert_permutations, orders)

# A matrix with a row for the samples as they are, and then one for each column of `orders`.
# `prepare(data)`, a function of this package, returns the function that gives the rows for a batch
# of permutations. `data$d` holds the distances, and `width` is the work for each of them and each
# permutation, in columns of a product.
permuted_statistics <- function(prepare, data, orders, width) {
  n <- nrow(orders)
  count <- ncol(orders) + 1
  # Batches do not depend on the workers, so neither does rounding.
  size <- max(1, min(128, 2^26 %/% (n * width)))
  batches <- ceiling(count / size)
  task_for <- function(range) {
    chosen <- seq((range[[1L]] - 1) * size, min(range[[2L]] * size, count) - 1)
    some <- orders[, replace(chosen, chosen == 0, NA), drop = FALSE]
    if (range[[1L]] == 1) some[, 1L] <- seq_len(n)
    list(prepare = prepare, data = data, orders = some, size = size)
  }
  facts <- describe(data$d@address)
  bytes <- if (facts$lazy) .Call(cpp_lazy_costs, data$d@address)[[2L]] else 4 * n^2
  seconds <- n^2 * width * count / terms_per_second
  workers <- worthwhile_workers(batches, seconds, bytes, 4 * n * count)
  if (workers == 0) {
    return(run_permutations(task_for(c(1, batches))))
  }
  data <- lapply(data, for_sending)
  shares <- dispatch_shares(batches, "batches of permutations", workers, run_permutations, task_for)
  do.call(rbind, shares)
}

run_permutations <- function(task) {
  statistics_of <- task$prepare(task$data)
  count <- ncol(task$orders)
  report <- progress_reporter()
  on.exit(end_progress())
  batches <- unname(split(seq_len(count), (seq_len(count) - 1L) %/% task$size))
  do.call(rbind, lapply(batches, function(batch) {
    report_part <- function(fraction) report((batch[[1L]] - 1 + fraction * length(batch)) / count)
    rows <- with_progress_listener(report_part, statistics_of(task$orders[, batch, drop = FALSE]))
    report_part(1)
    rows
  }))
}

# A `prepare` for z' d z, where z is each of `data$columns` with its rows permuted. The permuted
# columns of a batch stand side by side, which makes it one product.
prepare_quadratic_forms <- function(data) {
  d <- for_products(if (data$squared) data$d^2 else data$d)
  n <- nrow(d)
  width <- ncol(data$columns)
  function(orders) {
    # Permuting the distances is the same as permuting the columns by the inverse.
    if (data$moves_distances) orders <- inverse_permutations(orders)
    place <- working_placement(d, 3 * length(orders) * width)
    chosen <- if (place$on_device) placed(orders, placement(place$context, TRUE, "integer"))
    rows <- .Call(
      cpp_extract_kept, placed(data$columns, place)@address,
      if (place$on_device) chosen@address else c(orders), NULL, TRUE
    )
    stacked <- wrap(.Call(cpp_construct, rows, n, ncol(orders) * width, place))
    matrix(read_vector(eagerly(colSums, stacked * (d %*% stacked))@address), ncol = width)
  }
}

# For each column of `statistics`, whose first row is the observed one.
permutation_p_values <- function(statistics, d) {
  least <- statistics[1L, ] - sqrt(machine_epsilon(widest_real(d)))
  base::colMeans(statistics >= rep(least, each = nrow(statistics)))
}

# The lines that describe the permutations above a table.
describe_design <- function(design) {
  within <- design$within
  plots <- design$plots
  manner <- function(level) {
    paste(collapse = " ", c(
      level$type, if (isTRUE(level$mirror)) "mirrored",
      if (isTRUE(level$constant)) "constant permutation within each Plot",
      if (level$type == "grid") sprintf("%d rows %d columns", level$nrow, level$ncol)
    ))
  }
  c(
    if (!is.null(design$blocks)) sprintf("Blocks:  %s ", design$blocks.name),
    if (!is.null(plots$strata)) {
      sprintf("Plots: %s, plot permutation: %s", plots$plots.name, manner(plots))
    },
    paste("Permutation:", manner(within))
  )
}

# vegan, if it is installed, has the methods that print and plot these.
as_vegan_result <- function(fields, class) {
  requireNamespace("vegan", quietly = TRUE)
  structure(fields, class = class)
}
