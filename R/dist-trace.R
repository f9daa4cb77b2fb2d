#' A function as a distance
#'
#' The `method` of [dist()], [distance()], [distLazy()], [distApply()] and [knnGpu()] may be a
#' function of two rows that returns one number. It is called once, with symbols in the place of the
#' rows. What it does to them is recorded, and runs on the device in the loop of the named methods.
#'
#' | The function may use | Such as |
#' | --- | --- |
#' | [Element-wise functions][clstats-arithmetic] | `^`, `>`, `log()`, `ifelse()`, `pmin()` |
#' | Up to four different reductions, also with `na.rm` | `sum()`, `mean()`, `max()`, `min()` |
#' | The number of columns | `length(a)` |
#' | Numbers, and vectors with a value for each column | `sum(weights * abs(a - b))` |
#' | R code that does not look at the rows' values | Your other functions, `if (squared)` |
#'
#' Anything else is an error that names the call. A reduction of one row may be used inside
#' another, as in `sum(abs(a / sum(a) - b / sum(b)))`, though it is quicker to transform the data
#' first. One of both rows may not, because a pair's columns are visited once.
#'
#' All values are real numbers of the result's type, or wider. A column with `NA` makes the result
#' `NA` unless `na.rm` drops it. `NaN` becomes `NA`, without a warning. Results may be negative.
#' Each step is rounded, so the accuracy is that of the formula as you wrote it.
#'
#' `distance(x, y, f)[i, j]` is `f(x[i, ], y[j, ])`. `dist(x, f)` computes the pairs with `i > j`,
#' mirrors them, and has zeros on the diagonal. `distLazy(x, method = f)` needs a symmetric
#' function, and tries that on a few rows.
#'
#' The numbers that the function uses are copied when it is called. So a lazy matrix can be saved
#' or sent to a worker without the function, and other numbers need no new program on the device.
#'
#' @name clstats-distance-functions
#' @seealso [Distances by name][clstats-distances]
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(as.matrix(USArrests))
#' weights <- 1 / sapply(USArrests, sd)
#' d <- dist(x, function(a, b) sum(weights * abs(a - b)) / length(a))
#' d["Ohio", c("Iowa", "Texas")]
NULL

most_reductions <- 4L

# These bound the time of a build, and the registers of a pair.
most_traced_steps <- 256L
most_statistics <- 8L

# A list of the `formula` of the function `f`, as src/pairwise/formula.h takes it, and the
# `statistics` for its leading columns. The package's own functions may have more reductions.
# `values` may stand for the tables in tests that zeros pass.
trace_distance <- function(f, tables, drops_missing = FALSE, most = most_reductions,
                           values = tables) {
  columns <- rows_and_columns(tables[[1L]])[[2L]]
  tape <- list2env(list(
    steps = character(), scalars = double(), vectors = list(), reductions = character(),
    statistics = list(), columns = columns, drops_missing = drops_missing, most = most,
    values = values
  ))
  state$refused_trace <- NULL
  a <- record(tape, "a", level = "column", rows = "a")
  b <- record(tape, "b", level = "column", rows = "b")
  method <- with_symbolic_functions(f)
  foreign <- NULL
  result <- tryCatch(
    withCallingHandlers(method(a, b), error = function(error) foreign <<- foreign_call()),
    error = function(error) explain_failed_trace(error, foreign)
  )
  # The function may have caught a refusal, and gone on in a way that real rows would not take.
  if (!is.null(state$refused_trace)) abort("argument", state$refused_trace)
  if (is_symbolic(result) && columns == 1) result <- reduce_symbol("sum", result, FALSE)
  if (!is_symbolic(result) || attr(result, "level") != "pair") {
    abort("argument", paste(
      "`method` must return one number that depends on the rows.",
      "Reduce the columns with sum(), mean(), max() or min()."
    ))
  }
  if (drops_missing) result <- symbolic_call("ifelse", count_columns(tape), result, NA)
  list(formula = formula_of(result), statistics = tape$statistics)
}

formula_of <- function(result) {
  tape <- attr(result, "tape")
  listing <- paste(c(tape$steps, "same", attr(result, "step"), -1L, -1L), collapse = " ")
  list(listing, c(tape$scalars, do.call(rbind, tape$vectors)), tape$drops_missing)
}

# The table, with a column in front for each statistic. Each may need the earlier ones.
with_statistics <- function(x, given, statistics) {
  labels <- rownames(x)
  data <- x
  found <- list()
  for (statistic in statistics) {
    any_row <- take_rows(x, c(1, 1))
    found[[length(found) + 1L]] <- if (statistic$row == "a") {
      measure_pairs(x, any_row, statistic$formula, 2)
    } else {
      t(measure_pairs(any_row, x, statistic$formula, 2))
    }
    x <- if (is_sparse_matrix(given)) {
      sparse_operand(methods::cbind2(do.call(cbind, found)[], given), data)
    } else {
      do.call(cbind, c(found, list(data)))
    }
    x <- with_row_labels(x, labels)
  }
  x
}

# A symbol stands for a step's value in each "column", or for a "pair" of rows, and depends
# on some of the `rows`. It is an empty environment, which R's own functions refuse where they might
# misread a list or a number.
record <- function(tape, name, numbers = integer(), level, rows = NULL) {
  words <- paste(c(name, c(numbers, -1L, -1L, -1L)[1:3]), collapse = " ")
  if (!words %in% tape$steps) tape$steps <- c(tape$steps, words)
  if (length(tape$steps) > most_traced_steps) {
    abort("argument", sprintf("`method` takes more than %d steps.", most_traced_steps))
  }
  structure(
    new.env(parent = emptyenv()),
    tape = tape, step = match(words, tape$steps) - 1L, level = level, rows = rows,
    class = "clstats_symbol"
  )
}

is_symbolic <- function(x) inherits(x, "clstats_symbol")

count_columns <- function(tape) record(tape, "count", level = "pair")

refuse_traced <- function(what, advice) {
  state$refused_trace <- sprintf("`method` cannot use %s. %s", what, advice)
  abort("argument", state$refused_trace)
}

as_symbol <- function(value, tape, name) {
  if (is_symbolic(value)) {
    if (!identical(attr(value, "tape"), tape)) {
      refuse_traced("a row that it has kept from an earlier call", "Use only its two arguments.")
    }
    return(value)
  }
  if (!is_storable(value) || !length(value) %in% c(1, max(1, tape$columns))) {
    refuse_traced(
      sprintf("%s, of length %s, in `%s`", show_value(value), show_count(length(value)), name),
      sprintf("Give one number, or one for each of the %s columns.", show_count(tape$columns))
    )
  }
  value <- as.double(value)
  bank <- if (length(value) == 1L) "scalars" else "vectors"
  place <- Position(function(known) identical(known, value, num.eq = FALSE), tape[[bank]])
  if (is.na(place)) {
    place <- length(tape[[bank]]) + 1L
    tape[[bank]][[place]] <- value
  }
  record(tape, sub("s$", "", bank), place - 1L, if (bank == "scalars") "any" else "column")
}

# `name` is in src/elementwise/functions.cpp, and some operand is a symbol.
symbolic_call <- function(name, ...) {
  operands <- list(...)
  tape <- attr(Find(is_symbolic, operands), "tape")
  operands <- lapply(operands, as_symbol, tape, name)
  levels <- vapply(operands, attr, "", "level")
  level <- if ("column" %in% levels) "column" else "pair"
  if (level == "column") {
    operands[levels == "pair"] <- lapply(operands[levels == "pair"], as_statistic, name)
  }
  rows <- unique(unlist(lapply(operands, attr, "rows")))
  record(tape, name, vapply(operands, attr, 0L, "step"), level, rows)
}

# What has been reduced from one row, as a value that is known in each column.
as_statistic <- function(x, name) {
  tape <- attr(x, "tape")
  row <- attr(x, "rows")
  if (length(row) > 1L) {
    refuse_traced(
      sprintf("`%s` on a reduction of both rows and a value for each column", name),
      "Move the reduction outside, as in sum(u) / sum(a + b) for sum(u / sum(a + b))."
    )
  }
  key <- as.character(attr(x, "step"))
  if (is.null(tape$statistics[[key]])) {
    if (length(tape$statistics) == most_statistics) {
      abort("argument", sprintf("`method` uses over %d statistics of a row.", most_statistics))
    }
    tape$statistics[[key]] <- list(row = row, formula = formula_of(x))
  }
  record(tape, "leading", c(match(key, names(tape$statistics)) - 1L, row == "b"), "column", row)
}

# The device takes sum(a + b) from the rows' totals. For fractions those round otherwise than a sum
# along the pair, which would break the ties of Bray-Curtis at 1. A step in between prevents that.
summed_in_order <- function(x) {
  tape <- attr(x, "tape")
  is_both <- tape$steps[[attr(x, "step") + 1L]] %in% c("+ 0 1 -1", "+ 1 0 -1")
  has_fractions <- function(table) any(table != floor(table), na.rm = TRUE)
  if (is_both && any(vapply(tape$values, has_fractions, NA))) symbolic_call("same", x) else x
}

reduce_symbol <- function(name, x, na.rm) {
  tape <- attr(x, "tape")
  na.rm <- check_flag(na.rm)
  if (attr(x, "level") == "pair") {
    empty <- c(sum = 0, mean = NaN, max = -Inf, min = Inf)[[name]]
    return(if (na.rm) symbolic_call("replace", x, is.na(x), empty) else x)
  }
  tape$reductions <- union(tape$reductions, paste(name, attr(x, "step"), na.rm))
  if (length(tape$reductions) > tape$most) {
    refuse_traced(
      sprintf("`%s`, because that makes more than %d reductions", name, tape$most),
      "Merge sums, as in sum(u + v), or combine the matrices of two methods."
    )
  }
  x <- summed_in_order(x)
  reduced <- function(name, of, skips) {
    record(tape, name, c(attr(of, "step"), skips), "pair", attr(of, "rows"))
  }
  if (name != "mean") {
    return(reduced(name, x, na.rm))
  }
  all <- if (tape$drops_missing) count_columns(tape) else tape$columns
  reduced("sum", x, na.rm) / if (na.rm) reduced("sum", !is.na(x), FALSE) else all
}

# While an error is signalled: the user's call to another package's function that has led to it.
foreign_call <- function() {
  functions <- lapply(seq_len(sys.nframe()), sys.function)
  traced <- vapply(functions, sees_stand_ins, NA)
  signals <- vapply(functions, identical, NA, .handleSimpleError)
  called <- which(sys.parents() %in% which(traced) & !traced & !signals)
  if (length(called) == 0L) {
    return(NULL)
  }
  # A method's frame follows that of its generic.
  frame <- max(setdiff(called, called + 1L))
  callee <- functions[[frame]]
  if (isS4(callee) || !identical(topenv(environment(callee)), topenv())) sys.call(frame)
}

explain_failed_trace <- function(error, foreign) {
  # A sum may look at the data, and the function is not to blame if the device fails then.
  if (inherits(error, paste0("clstats_error_", c("memory", "device", "build")))) stop(error)
  if (is.null(foreign) && inherits(error, "clstats_error")) {
    abort("argument", conditionMessage(error))
  }
  call <- foreign %||% conditionCall(error)
  head <- if (is.call(call)) deparse1(call[[1L]]) else ""
  # R's own words for these would speak of the symbol as an environment.
  if (head %in% c("if", "while", "&&", "||", "<-")) {
    if (head %in% c("if", "while")) call <- call(head, call[[2L]], quote(...))
    reason <- ""
  } else {
    reason <- if (!inherits(error, "clstats_error")) sprintf(" (%s)", conditionMessage(error))
  }
  abort("argument", paste0(
    "`method` failed on symbolic rows, in `", strtrim(deparse1(call), 80L), "`", reason, ". ",
    tracing_advice(head)
  ))
}

tracing_advice <- function(name) {
  switch(name,
    "if" = ,
    "while" = ,
    isTRUE = ,
    isFALSE = "To choose by a value, write ifelse(test, yes, no).",
    "&&" = ,
    "||" = "Write & or |, with ifelse() to choose by the result.",
    "[" = ,
    "[[" = ,
    "<-" = "Write ifelse(test, yes, no), or multiply by a vector of zeros and ones.",
    "%*%" = ,
    crossprod = "Write sum(a * b).",
    any = ,
    anyNA = "Write max(test) > 0.",
    all = ,
    identical = "Write min(test) > 0.",
    norm = "Write sqrt(sum(values^2)).",
    prod = "Write exp(sum(log(values))).",
    paste(
      "Write it with element-wise functions, sum(), mean(), max() and min():",
      "see ?\"clstats-distance-functions\"."
    )
  )
}
