# How R's functions reach the symbolic rows of R/dist-trace.R: generic ones by S3 methods, and the
# others by stand-ins, in an environment that is put between a function and its own.

refuse_on_symbol <- function(name) {
  refuse_traced(sprintf("`%s` on the rows' values", name), tracing_advice(name))
}

#' @export
Ops.clstats_symbol <- function(e1, e2) {
  if (missing(e2)) {
    return(switch(.Generic, "+" = e1, "-" = symbolic_call("negate", e1), symbolic_call("!", e1)))
  }
  if (.Generic == "^" && is.numeric(e2) && identical(as.vector(e2) + 0, 2)) {
    return(symbolic_call("square", e1))
  }
  symbolic_call(.Generic, e1, e2)
}

#' @export
Math.clstats_symbol <- function(x, ...) {
  if (startsWith(.Generic, "cum")) refuse_on_symbol(.Generic)
  call <- math_call(.Generic, ...)
  do.call(symbolic_call, c(call[1L], list(x), call[-1L]))
}

#' @export
Summary.clstats_symbol <- function(..., na.rm = FALSE) summarise_symbols(.Generic, list(...), na.rm)

summarise_symbols <- function(name, values, na.rm) {
  if (!name %in% c("sum", "max", "min")) refuse_on_symbol(name)
  symbolic <- vapply(values, is_symbolic, NA)
  parts <- lapply(values[symbolic], reduce_symbol, name = name, na.rm = na.rm)
  if (!all(symbolic)) parts <- c(parts, do.call(name, c(values[!symbolic], na.rm = na.rm)))
  Reduce(function(u, v) symbolic_call(if (name == "sum") "+" else paste0("p", name), u, v), parts)
}

#' @export
mean.clstats_symbol <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (!missing(trim)) refuse_on_symbol("mean(trim = )")
  reduce_symbol("mean", x, na.rm)
}

#' @export
length.clstats_symbol <- function(x) if (attr(x, "level") == "pair") 1L else attr(x, "tape")$columns

#' @export
is.na.clstats_symbol <- function(x) symbolic_call("is.na", x)

#' @export
as.list.clstats_symbol <- function(x, ...) refuse_on_symbol("lapply")

#' @export
`[.clstats_symbol` <- function(x, ...) refuse_on_symbol("[")

# Each takes the arguments of the function of that name, of which one at least is a symbol.
stand_in_for <- function(name) {
  switch(name,
    sum = ,
    max = ,
    min = function(..., na.rm = FALSE) summarise_symbols(name, list(...), na.rm),
    pmax = ,
    pmin = function(..., na.rm = FALSE) {
      values <- list(...)
      skips <- if (check_flag(na.rm)) list(TRUE)
      first <- Position(is_symbolic, values)
      extreme <- function(u, v) do.call(symbolic_call, c(list(name, u, v), skips))
      Reduce(extreme, values[-first], values[[first]])
    },
    ifelse = function(test, yes, no) {
      if (length(test) == 1L && max(length(yes), length(no)) > 1L) {
        refuse_traced(
          "`ifelse` with one test for a whole row, of which R would keep only the first value",
          "Move `ifelse` outside the reduction, or use `if` for a flag."
        )
      }
      if (!is_symbolic(test) && length(test) == 1L && !is.na(test)) {
        return(if (test) yes else no)
      }
      if (is_symbolic(test) || length(test) > 1L) symbolic_call(name, test, yes, no) else NA
    },
    is.nan = ,
    is.finite = ,
    is.infinite = function(x) symbolic_call(name, x),
    as.numeric = ,
    as.double = ,
    as.vector = function(x) x,
    as.logical = function(x) symbolic_call("truth", x),
    as.integer = function(x) symbolic_call("ifelse", abs(x) < 2^31, trunc(x), NA),
    is.numeric = function(x) TRUE,
    log = function(x, base) if (missing(base)) log(x) else symbolic_call("log_base", x, base),
    atan2 = function(y, x) symbolic_call(name, y, x),
    beta = ,
    lbeta = function(a, b) symbolic_call(name, a, b),
    choose = ,
    lchoose = function(n, k) symbolic_call(name, n, k),
    besselK = function(x, nu, expon.scaled = FALSE) {
      symbolic_call(if (check_flag(expon.scaled)) "besselK_scaled" else name, x, nu)
    },
    # These would answer for the symbol itself, or fail deep inside.
    is.double = ,
    is.integer = ,
    is.logical = ,
    is.atomic = ,
    is.vector = ,
    typeof = ,
    class = ,
    mode = ,
    names = ,
    identical = ,
    all.equal = ,
    isTRUE = ,
    isFALSE = ,
    anyNA = ,
    c = ,
    cbind = ,
    rbind = ,
    crossprod = ,
    cor = ,
    var = ,
    sd = ,
    median = ,
    rank = ,
    sort = ,
    rev = function(...) refuse_on_symbol(name),
    if (name %in% traced_distributions()) distribution_stand_in(name)
  )
}

traced_distributions <- function() {
  c(base::outer(c("d", "p"), distribution_families, paste0), direct_quantiles)
}

distribution_stand_in <- function(name) {
  body <- call("symbolic_distribution", name, quote(environment()))
  as.function(c(formals(getExportedValue("stats", name)), body), topenv())
}

symbolic_distribution <- function(name, frame) {
  arguments <- names(formals(getExportedValue("stats", name)))
  flags <- lapply(mget(intersect(arguments, c("log", "lower.tail", "log.p")), frame), check_flag)
  operands <- setdiff(arguments, names(flags))
  values <- if ("scale" %in% operands && is_symbolic(frame$rate)) {
    required_values(setdiff(operands, "rate"), frame)
  } else {
    distribution_operands(operands, frame)
  }
  if ("ncp" %in% names(values)) refuse_on_symbol(sprintf("%s(ncp = )", name))
  do.call(symbolic_call, c(distribution_variant(name, values, flags), unname(values)))
}

# `original` if no stand-in serves the function of this name.
with_stand_in <- function(name, original) {
  force(original)
  stand_in <- stand_in_for(name)
  if (is.null(stand_in)) {
    return(original)
  }
  function(...) if (any(vapply(list(...), is_symbolic, NA))) stand_in(...) else original(...)
}

is_standard_function <- function(value, name) {
  homes <- list(baseenv(), asNamespace("stats"), topenv())
  any(vapply(homes, function(home) identical(value, get0(name, home, inherits = FALSE)), NA))
}

sees_stand_ins <- function(f) !is.primitive(f) && !identical(get("::", environment(f)), `::`)

# A copy of `f` that finds stand-ins, as do the user's functions that it names, in lists too.
# `seen` ends recursion.
with_symbolic_functions <- function(f, seen = list()) {
  if (is.primitive(f)) {
    return(f)
  }
  between <- new.env(parent = environment(f))
  between$`::` <- function(package, name) {
    name <- as.character(substitute(name))
    found <- getExportedValue(as.character(substitute(package)), name)
    if (is_standard_function(found, name)) with_stand_in(name, found) else found
  }
  seen <- c(seen, f)
  for (name in setdiff(all.names(body(f)), c("::", names(formals(f))))) {
    # An argument of an enclosing function may be missing, and unused.
    value <- tryCatch(get0(name, environment(f)), error = function(error) NULL)
    # Our own operators would not take a symbol.
    if (inherits(value, "clVector")) between[[name]] <- value[]
    if (is.list(value) && !is.object(value)) {
      traced <- rapply(value, as_traced_helper, "function", how = "replace", seen = seen)
      if (!identical(traced, value)) between[[name]] <- traced
    } else if (is.function(value) && is_standard_function(value, name)) {
      if (!is.null(stand_in_for(name))) between[[name]] <- with_stand_in(name, value)
    } else if (is.function(value)) {
      between[[name]] <- as_traced_helper(value, seen)
    }
  }
  environment(f) <- between
  f
}

as_traced_helper <- function(f, seen) {
  is_users <- !is.primitive(f) && !isNamespace(environment(f)) && !isS4(f)
  if (is_users && !any(vapply(seen, identical, NA, f))) with_symbolic_functions(f, seen) else f
}
