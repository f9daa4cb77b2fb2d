# Gives a function of base R that is not generic a method for our objects, in one line.

# The names that mask() has taken, each with the package that it is from and the methods' classes.
masks <- new.env(parent = emptyenv())

# `method` serves the calls in which any of the arguments `on` is ours. Those must come first among
# the function's arguments. R's dispatch leaves every other call as it was, for the original.
mask <- function(name, on, method = host_method(name, on, from), from = "base") {
  where <- topenv(parent.frame())
  classes <- rep(list(c("clArray", "ANY")), length(on))
  signatures <- as.matrix(expand.grid(stats::setNames(classes, on)))
  signatures <- signatures[-nrow(signatures), , drop = FALSE]
  for (k in seq_len(nrow(signatures))) setMethod(name, signatures[k, ], method, where = where)
  # The generic copies the original's defaults, which may name that function's local variables.
  defaults <- formals(getExportedValue(from, name))
  utils::globalVariables(setdiff(unlist(lapply(defaults, all.vars)), c(names(defaults), "")), where)
  masks[[name]] <- list(from = from, signatures = base::apply(signatures, 1, paste, collapse = ","))
}

# A method that gives the original function copies of our objects in host memory.
host_method <- function(name, on, from) {
  method <- getExportedValue(from, name)
  original <- call("::", as.name(from), as.name(name))
  body(method, topenv()) <- call(
    "call_on_host", original, on, quote(match.call()), quote(environment()), quote(parent.frame())
  )
  method
}

# Repeats `call` with the values that dispatch has left in `frame`. Each goes under a name that
# reads as its expression, since functions such as chisq.test() make their labels from that.
call_on_host <- function(original, on, call, frame, caller) {
  given <- intersect(on, names(call))
  labels <- vapply(given, function(name) {
    expression <- do.call(substitute, list(as.name(name), frame))
    text <- if (is.language(expression)) deparse1(expression)
    if (isTRUE(nchar(text) < 1000L) && !startsWith(text, "..")) text else name
  }, "")
  labels <- make.unique(labels, " ")
  values <- stats::setNames(lapply(mget(given, frame), as_r_value), labels)
  # The other arguments go through dots, so that they see the caller's variables, not these.
  inner <- as.call(c(original, stats::setNames(lapply(labels, as.name), given), quote(...)))
  call[given] <- NULL
  scope <- list2env(values, parent = caller)
  call[[1L]] <- as.function(c(formals(function(...) NULL), inner), scope)
  eval(call, caller)
}

mask_directives <- function() {
  from <- vapply(as.list(masks), `[[`, "", "from")
  c(
    sprintf("exportMethods(\"%s\")", sort(names(from))),
    sort(sprintf("importFrom(%s,\"%s\")", from, names(from))[from != "base"])
  )
}

mask_aliases <- function() {
  paste("@aliases", unlist(lapply(sort(names(masks)), function(name) {
    c(name, sprintf("%s,%s-method", name, masks[[name]]$signatures))
  })))
}
