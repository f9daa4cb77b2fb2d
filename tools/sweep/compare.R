# The calls of the sweep, and the comparison of their outcomes.

# Small numbers, since some functions take them for sizes. Rows and values repeat.
tall <- cbind(a = c(1, 2, 1, 4, 3, 2), b = c(3, 1, 3, 2, 2, 4), c = c(2, 2, 2, 1, 4, 3))
samples <- list(
  tall = tall,
  square = matrix(c(4, 1, 2, 1, 3, 1, 2, 1, 5), 3),
  counts = matrix(c(1L, 4L, 3L, 2L), 2, dimnames = list(r = c("p", "q"), c = c("s", "t"))),
  gaps = replace(tall / 8, c(1, 9), NA),
  mask = tall > 2,
  values = c(2.5, 0.5, 3, 1.25, 0.5, 4),
  named = c(a = 3L, b = 1L, c = 2L),
  missing = c(0.2, NA, 0.7, 0.1, 0.2, NA),
  flags = c(TRUE, FALSE, TRUE, TRUE, FALSE, FALSE),
  series = 1 + sin(1:24)^2,
  panel = matrix(1 + sin((1:48)^2)^2, 24),
  one = 2,
  yes = TRUE
)

# `x` is the object. `y` has its shape and other values, and `g` has a group for each of its rows.
# `v` and `m` are a plain vector and a plain matrix with as many rows.
argument_lists <- lapply(expression(
  f(x), f(x, x), f(x, y), f(y, x), f(x, 1), f(x, 2), f(2, x), f(x, g), f(x, g == 1), f(v, x),
  f(m, x), f(x, v), f(x, sum), f(sum, x), f("%s", x), f(x, 1, 2), f(x, 2, sum), f(x, g, sum),
  f(x, y, y), f(y, y, x), f(x, na.rm = TRUE)
), function(call) as.list(call)[-1L])

calls_of <- function(f) {
  usage <- args(eval(f, globalenv()))
  parameters <- if (!is.null(usage)) names(formals(usage))
  usable <- Filter(function(arguments) {
    is.null(names(arguments)) || any(c("na.rm", "...") %in% parameters)
  }, argument_lists)
  calls <- lapply(usable, function(arguments) as.call(c(f, arguments)))
  # Base R can spend hours on this one, in code that no time limit reaches.
  calls[vapply(calls, deparse1, "") != "ks.test(x, sum)"]
}

partners_of <- function(x) {
  rows <- NROW(x)
  v <- rep_len(c(2, 1, 3, 5, 4, 1), rows)
  list(y = replace(x, TRUE, rev(x)), g = rep_len(1:2, rows), v = v, m = cbind(1, v^2))
}

# A value without our objects, and without what belongs to one call alone.
plain <- function(x) {
  if (inherits(x, "clArray")) {
    own <- c(methods::slotNames(x), "class")
    extra <- attributes(x)[!names(attributes(x)) %in% own & !startsWith(names(attributes(x)), ".")]
    return(`attributes<-`(x[], c(attributes(x[]), extra)))
  }
  if (is.function(x)) {
    return(tryCatch(plain(x(1.5)), error = function(error) "function"))
  }
  if (is.environment(x) || is.language(x) || isS4(x)) {
    return(class(x)[[1L]])
  }
  kept <- attributes(x)
  if (is.list(x)) x <- lapply(unclass(x), plain)
  if (!is.null(x)) attributes(x) <- lapply(kept, plain)
  x
}

# The value of a call and what it printed, or NULL for an error.
outcome_of <- function(call, values) {
  set.seed(1L)
  setTimeLimit(elapsed = 30, transient = TRUE)
  on.exit(setTimeLimit())
  tryCatch(
    suppressMessages(suppressWarnings({
      printed <- utils::capture.output(value <- plain(eval(call, values, globalenv())))
      list(value = value, printed = printed)
    })),
    error = function(error) NULL
  )
}

differences <- function(wanted, got) {
  found <- tryCatch(all.equal(wanted, got, tolerance = 1e-9), error = conditionMessage)
  if (!isTRUE(found) && !identical(wanted, got)) found
}

makers <- list(vcl = c(vclVector, vclMatrix), gpu = c(gpuVector, gpuMatrix))

# One row for each call of `f` that base R answers: "agrees", "stops" or "differs".
sweep_function <- function(f) {
  rows <- list()
  calls <- calls_of(f)
  assigns <- any(endsWith(all.names(f), "<-"))
  for (sample in names(samples)) {
    x <- samples[[sample]]
    others <- partners_of(x)
    for (call in calls) {
      wanted <- outcome_of(call, c(list(x = x), others))
      for (family in if (!is.null(wanted)) names(makers)) {
        object <- makers[[family]][[1L + is.matrix(x)]](x)
        got <- outcome_of(call, c(list(x = object), others))
        found <- if (!is.null(got)) differences(wanted, got)
        if (!assigns && !identical(object[], x)) found <- "The argument has changed."
        verdict <- if (!is.null(found)) "differs" else if (is.null(got)) "stops" else "agrees"
        rows[[length(rows) + 1L]] <- c(
          verdict = verdict, call = deparse1(call), sample = sample, family = family,
          detail = substr(toString(found), 1L, 100L)
        )
      }
    }
  }
  do.call(rbind, rows)
}
