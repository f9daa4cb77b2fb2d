# Checks of arguments. Each returns the value to use, and names the argument if there is none.

is_number <- function(x) is.numeric(x) && length(x) == 1L && !is.na(x)

is_string <- function(x) is.character(x) && length(x) == 1L && !is.na(x)

# Unlike identical(), this overlooks a name.
is_word <- function(x, word) is_string(x) && x == word

refuse_argument <- function(name, wanted, x, kind = "argument") {
  abort(kind, sprintf("`%s` must be %s, not %s.", name, wanted, show_value(x)))
}

check_flag <- function(x, name = deparse(substitute(x))) {
  if (!(is.logical(x) || is.numeric(x)) || length(x) != 1L || is.na(x)) {
    refuse_argument(name, "TRUE or FALSE", x)
  }
  as.logical(x)
}

check_whole <- function(x, least = 0, most = .Machine$integer.max, name = deparse(substitute(x)),
                        kind = "argument") {
  if (!is_number(x) || x != trunc(x) || x < least || x > most) {
    wanted <- sprintf("a whole number from %s to %s", show_count(least), show_count(most))
    refuse_argument(name, wanted, x, kind)
  }
  as.vector(x)
}

check_scalar <- function(x, name = deparse(substitute(x))) {
  if (!is_number(x)) refuse_argument(name, "one number", x)
  as.double(x)
}

check_choice <- function(x, choices, name = deparse(substitute(x)), kind = "argument") {
  if (!is_string(x) || !x %in% choices) {
    refuse_argument(name, paste("one of", show_choices(choices)), x, kind)
  }
  as.vector(x)
}

# `tiers` are tried in order. A position in a tier stands for the same position in `choices`.
check_abbreviation <- function(x, choices, what, tiers = list(choices)) {
  found <- if (is_string(x)) Find(Negate(is.na), lapply(tiers, pmatch, x = x))
  if (is.null(found)) {
    abort("argument", sprintf(
      "invalid %s: %s is not one of %s, or an abbreviation of just one.",
      what, show_value(x), show_choices(choices)
    ))
  }
  choices[[found]]
}

check_array <- function(x, class = "clArray", name = deparse(substitute(x))) {
  if (!inherits(x, class)) {
    wanted <- switch(class,
      clMatrix = "a gpuMatrix or vclMatrix",
      clVector = "a gpuVector or vclVector",
      "a gpuMatrix, vclMatrix, gpuVector or vclVector"
    )
    refuse_argument(name, wanted, x, "type")
  }
  x
}

check_no_dots <- function(...) {
  if (...length() > 0L) {
    given <- c(...names(), "")[[1L]]
    label <- if (is.na(given) || given == "") "without a name" else sprintf("`%s`", given)
    abort("argument", sprintf("The argument %s is not used here.", label))
  }
}

`%||%` <- function(x, y) if (is.null(x)) y else x

# Which of these functions of base or stats `f` is, or is the S4 generic of. NULL for any other.
base_function_name <- function(f, names) {
  generic <- if (isS4(f) && is(f, "genericFunction")) f@generic
  is_f <- function(name) identical(f, get(name, asNamespace("stats"))) || isTRUE(generic == name)
  Find(is_f, names)
}
