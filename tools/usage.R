# Looks for undefined names, unused variables and calls that fit no signature in the installed
# package. Run it with only base attached, so that a missing import shows.
namespace <- asNamespace("clstats")
declared <- utils::globalVariables(package = namespace)
found <- character()
check <- function(code, name) {
  if (is.function(code)) {
    codetools::checkUsage(
      code, name,
      report = function(text) found <<- c(found, text), suppressPartialMatchArgs = FALSE,
      suppressUndefined = c(".Generic", ".Method", ".Class", declared)
    )
  }
}

for (name in ls(namespace, all.names = TRUE)) {
  value <- namespace[[name]]
  # S4 methods live in one table for each generic.
  if (startsWith(name, ".__T__")) eapply(value, check, name) else check(value, name)
}
cat(found, sep = "")
quit(status = as.integer(length(found) > 0L))
