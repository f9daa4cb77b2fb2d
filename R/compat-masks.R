# Gives a function of base R that is not generic a method for our objects, in one line.

# The names that mask() has taken, each with the package that it is from and the methods' classes.
masks <- new.env(parent = emptyenv())

# R or Matrix has S4 generics of these names, which must find our methods too.
shared_generics <- c("all.equal", "kronecker")

# `method` serves the calls in which any of the arguments `on` is ours. R's dispatch leaves every
# other call as it was, for the original. The name is an alias of the help page clstats-`topic`.
mask <- function(name, on, method = host_method(name, on, from), from = "base", topic = "masks") {
  package <- topenv(parent.frame())
  where <- if (name %in% shared_generics) package else set_own_generic(name, on, from, package)
  classes <- rep(list(c("clArray", "ANY")), length(on))
  signatures <- as.matrix(expand.grid(stats::setNames(classes, on)))
  signatures <- signatures[-nrow(signatures), , drop = FALSE]
  for (k in seq_len(nrow(signatures))) setMethod(name, signatures[k, ], method, where = where)
  # The generic copies the original's defaults, which may name that function's local variables.
  defaults <- formals(getExportedValue(from, name))
  locals <- setdiff(unlist(lapply(defaults, all.vars)), c(names(defaults), ""))
  utils::globalVariables(locals, package)
  signatures <- base::apply(signatures, 1, paste, collapse = ",")
  masks[[name]] <- list(from = from, signatures = signatures, topic = topic)
}

# mask() for a function of numbers. Scripts call such a one in tight loops, pass missing arguments
# on to it, and edit its formals, as MASS::fitdistr() does. A generic serves none of those well, so
# this makes a plain function.
mask_numeric <- function(name, on, method, from = "base", topic) {
  package <- topenv(parent.frame())
  arguments <- formals(getExportedValue(from, name))
  pass_on <- function(without = NULL) {
    passed <- setdiff(names(arguments), without)
    as.call(c(call("::", as.name(from), as.name(name)), sapply(passed, as.name)))
  }
  # The original asks whether these are missing, which a default of ours would hide.
  plain <- if (all(c("rate", "scale") %in% on)) {
    bquote(if (missing(rate) || missing(scale)) .(pass_on("rate")) else .(pass_on()))
  } else if ("ncp" %in% on) {
    bquote(if (missing(ncp)) .(pass_on("ncp")) else .(pass_on()))
  } else {
    pass_on()
  }
  tests <- lapply(lapply(on, as.name), function(x) bquote((!missing(.(x)) && isS4(.(x)))))
  any_s4 <- Reduce(function(a, b) call("||", a, b), tests)
  ours <- bquote((.(any_s4)) && any_ours(.(on), environment()))
  package[[name]] <- as.function(c(arguments, call("if", ours, body(method), plain)), package)
  masks[[name]] <- list(from = from, on = on, topic = topic)
}

# Loading costs milliseconds for each table of methods in the namespace, which R merges with other
# packages' tables. A generic carries its methods with it, though, so one that is shared with nobody
# needs no table, and is not even read before its first call. Returns a place for that table.
set_own_generic <- function(name, on, from, package) {
  original <- getExportedValue(from, name)
  # An error in an argument would lose its class if dispatch were the first to evaluate it.
  evaluate <- lapply(lapply(on, as.name), function(x) bquote(if (!missing(.(x))) .(x)))
  dispatch <- as.call(c(as.name("{"), evaluate, call("standardGeneric", name)))
  where <- new.env(parent = package)
  suppressMessages(setGeneric(
    name, as.function(c(formals(original), dispatch), package),
    where = where, package = getPackageName(package), useAsDefault = original,
    signature = union(on, setdiff(names(formals(original)), "..."))
  ))
  package[[name]] <- where[[name]]
  where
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
  names <- sort(names(masks))
  sprintf("%s(\"%s\")", base::ifelse(names %in% shared_generics, "exportMethods", "export"), names)
}

mask_aliases <- function(topic = "masks") {
  names <- Filter(function(name) masks[[name]]$topic == topic, sort(names(masks)))
  paste("@aliases", unlist(lapply(names, function(name) {
    c(name, if (name %in% shared_generics) sprintf("%s,%s-method", name, masks[[name]]$signatures))
  })))
}
