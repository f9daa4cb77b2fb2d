# The doctor's remedies for functions of ours that something earlier on the search path hides.

hidden_names <- function(place) {
  Filter(function(name) {
    theirs <- get0(name, place, mode = "function", inherits = FALSE)
    ours <- getExportedValue("clstats", name)
    # setMethod() on a plain function of ours leaves a generic that falls back on it.
    made_from_ours <- is(theirs, "genericFunction") && identical(theirs@package, "clstats")
    !is.null(theirs) && !identical(theirs, ours) && !same_generic(theirs, ours) && !made_from_ours
  }, intersect(ls("package:clstats"), getNamespaceExports("clstats")))
}

mask_remedies <- function() {
  above <- seq_len(match("package:clstats", search(), 1L) - 1L)
  unlist(lapply(above, function(place) {
    hidden <- hidden_names(as.environment(place))
    if (length(hidden) == 0L) {
      return(NULL)
    }
    quoted <- vapply(hidden, function(name) deparse(as.name(name), backtick = TRUE), "")
    cure <- if (place == 1L) {
      c("Your workspace", "remove yours", sprintf("rm(%s)", toString(quoted)))
    } else {
      owner <- sub("^package:", "The package ", search()[[place]])
      c(owner, "attach clstats last", "detach(\"package:clstats\"); library(clstats)")
    }
    sprintf(
      "%s masks %s of clstats. Write clstats::%s(), or %s:\n%s", cure[[1L]],
      toString(paste0(quoted, "()")), quoted[[1L]], cure[[2L]], cure[[3L]]
    )
  }))
}
