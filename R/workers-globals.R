# The globals of a user's functions: what a worker needs besides the environments that they carry.
#
# The search that future makes would also send the variables of those environments, a second time,
# and put them in the place of the workspace's variables of the same names.

# The variables of the workspace, and the attached packages, that the functions in the list
# `values` use, directly or through other functions.
find_globals <- function(values) {
  globals <- list(variables = list(), packages = character())
  searched <- list()
  search_in <- function(values) rapply(values, search_function, "function")
  search_function <- function(f) {
    if (is.primitive(f) || isNamespace(environment(f)) || any(vapply(searched, identical, NA, f))) {
      return(NULL)
    }
    searched <<- c(searched, f)
    for (name in globals::findGlobals(f, environment(f), dotdotdot = "return")) {
      found <- look_up(sub("^[.][.][0-9]+$", "...", name), environment(f))
      if (startsWith(found$place, "package:")) {
        globals$packages <<- union(globals$packages, sub("package:", "", found$place, fixed = TRUE))
      } else {
        if (nzchar(found$place)) globals$variables[name] <<- found$value
        search_in(found$value)
      }
    }
  }
  search_in(values)
  globals
}

# A variable's value, in a list, and its place on the search path or else "". This forces an
# argument, which a worker might not be able to evaluate. One that fails is left to fail there.
look_up <- function(name, from) {
  while (!identical(from, emptyenv()) && !exists(name, from, inherits = FALSE)) {
    from <- parent.env(from)
  }
  value <- tryCatch(eval(as.call(list(list, as.name(name))), from), error = function(error) list())
  at <- Position(function(at) identical(as.environment(at), from), seq_along(search()))
  list(value = value, place = if (is.na(at) || length(value) == 0L) "" else search()[[at]])
}
