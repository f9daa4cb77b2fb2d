#' Names shared with other packages
#'
#' Many functions of clstats have the name of one in base R or in another package, as `dist()` has
#' in stats and proxy. A call that involves no object of clstats gets what it would get without
#' clstats, whichever package was attached first.
#'
#' **Attach clstats last.** It then serves its own objects, and passes the other calls on. A package
#' that is attached later, such as fastcluster, proxy or spam, hides the `hclust()`, `dist()` or
#' `backsolve()` of clstats, and does not know its objects. [clstats_doctor()] lists the names that
#' are hidden. `library(clstats)` itself prints no note on masks.
#'
#' `clstats::dist()` and the like do not depend on what is attached. They pass R's objects to base
#' R's function, as they do in a package that imports them. A package should import them by name:
#' `import(clstats)` beside `import(stats)` draws a warning for each name that both have. A warning
#' from a masked function of numbers shows the call that passed it on, such as `stats::dnorm(x = x,
#' ...)`.
#'
#' @seealso [clstats-distributions] and [clstats-special] describe those functions, such as
#'   `pnorm()` and `besselK()`.
#' @name clstats-masks
#' @eval mask_aliases()
#' @evalNamespace mask_directives()
#' @include class-definitions.R compat-masks.R
#' @examples
#' identical(c(dist(USArrests)), c(stats::dist(USArrests)))
NULL

# The plain functions that have work only if one of these arguments is ours.
operand_names <- list(
  block = "object", deepcopy = "object", distance = c("x", "y"), gemm = c("A", "B", "C"),
  ifelse = "test", inplace = "x", permute = "x", pmax = "...", pmin = "...", slice = "object",
  mad = "x", order = "...", rank = "x"
)

# NULL for a function that is meant for R's objects too, such as a constructor.
operands_of <- function(name, f) {
  if (!is(f, "genericFunction")) {
    return(operand_names[[name]] %||% masks[[name]]$on)
  }
  f@signature[seq_len(max(1L, lengths(findMethods(f)@signatures)))]
}

# The function of this name that lies below ours on the search path.
masked_function <- function(name) {
  place <- match("package:clstats", search(), 1L)
  get0(name, parent.env(as.environment(place)), mode = "function")
}

# Packages that make the same function generic share its table of methods.
same_generic <- function(f, g) {
  is(f, "genericFunction") && is(g, "genericFunction") && identical(f@generic, g@generic)
}

# Whether `ours` would keep calls from `theirs`. It falls back on R's own functions by itself.
needs_relay <- function(name, ours, theirs) {
  homes <- lapply(c("base", "stats", masks[[name]]$from), asNamespace)
  original <- Find(Negate(is.null), lapply(homes, get0, x = name, inherits = FALSE))
  !is.null(theirs) && !identical(theirs, original) && !identical(theirs, ours) &&
    !same_generic(theirs, ours)
}

# Only the attached copy of a function is replaced, so the namespace never depends on the search
# path. A function is not even read unless a package other than R's own has its name.
.onAttach <- function(libname, pkgname) { # nolint: object_name_linter.
  attached <- as.environment(paste0("package:", pkgname))
  below <- search()[-seq_len(match(paste0("package:", pkgname), search()))]
  others <- which(search() %in% setdiff(below, c("package:base", "package:stats")))
  contested <- intersect(ls(attached, sorted = FALSE), unlist(lapply(others, ls, sorted = FALSE)))
  for (name in intersect(contested, getNamespaceExports(pkgname))) {
    ours <- attached[[name]]
    operands <- if (needs_relay(name, ours, masked_function(name))) operands_of(name, ours)
    if (length(operands) > 0L) attached[[name]] <- new_relay(name, ours, operands)
  }
  # library() would list every mask as a conflict, although each passes on what is not ours.
  attached$.conflicts.OK <- TRUE
}

# A function that passes its call to `ours` or to the function that it masks.
new_relay <- function(name, ours, operands) {
  force(name)
  force(operands)
  # Matches the arguments as `ours` does, and evaluates none.
  matched <- as.function(c(formals(args(ours)), quote(environment())), baseenv())
  function(...) {
    frame <- tryCatch(matched(...), error = function(error) NULL)
    f <- if (is.null(frame) || !any_ours(operands, frame)) masked_function(name)
    f <- f %||% ours
    # Passing on the dots evaluates no argument twice, and keeps what substitute() sees.
    scope <- list2env(stats::setNames(list(f), name), parent = parent.frame())
    pass_on <- as.function(c(formals(sys.function()), call(name, quote(...))), scope)
    out <- withVisible(pass_on(...))
    value <- with_call(out$value, name, match.call(f, sys.call(), envir = parent.frame()))
    if (out$visible) value else invisible(value)
  }
}

# Our own function, if `f` is its relay.
behind_relay <- function(f) {
  home <- environment(f)
  is_relay <- is.function(home$matched) && identical(topenv(home, NULL), topenv())
  if (is_relay) home$ours else f
}

any_ours <- function(operands, frame) {
  for (operand in lapply(operands, as.name)) {
    values <- if (!eval(call("missing", operand), frame)) eval(call("list", operand), frame)
    if (any(vapply(values, inherits, NA, c("clArray", "gpuQR")))) {
      return(TRUE)
    }
  }
  FALSE
}

# A result that records its call has the relay's dots there, in place of the user's words.
with_call <- function(value, name, call) {
  relayed <- function(recorded) {
    is.call(recorded) && identical(recorded[[1L]], as.name(name)) &&
      any(grepl("^[.][.][.0-9]+$", all.names(recorded)))
  }
  if (is_array(value)) {
    about <- metadata(value, "dist")
    if (relayed(about$call)) set_metadata(value, "dist", replace(about, "call", list(call)))
  } else if (relayed(attr(value, "call", exact = TRUE))) {
    attr(value, "call") <- call
  } else if (is.list(value) && relayed(.subset2(value, "call"))) {
    value[["call"]] <- call
  }
  value
}
