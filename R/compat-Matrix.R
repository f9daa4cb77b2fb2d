# Lets objects of the Matrix package meet ours, without loading that package.
#
# Its methods for any other operand would be chosen first, and they refuse ours or recurse for ever.
# So each gets a more specific twin that is our own method, which makes the Matrix dense.

meet_matrix_package <- function(...) {
  if (!isNamespaceLoaded("clstats")) {
    return(invisible())
  }
  theirs <- c("Matrix", names(getClass("Matrix", where = asNamespace("Matrix"))@subclasses))
  twins <- new.env(parent = asNamespace("Matrix"))
  for (name in c("solve", "%*%", "crossprod", "tcrossprod", "Ops")) {
    generic <- getGeneric(name, where = asNamespace("clstats"))
    for (signature in findMethods(generic)@signatures) {
      signature <- c(signature, "ANY")[1:2]
      foreign <- signature %in% theirs
      if (!any(foreign) || !"ANY" %in% signature) next
      ours <- getMethod(generic, base::ifelse(foreign, "ANY", "clArray"), optional = TRUE)
      if (is.null(ours)) next
      classes <- lapply(signature, getClassDef, where = asNamespace("Matrix"))
      classes[!foreign] <- list(getClassDef("clArray"))
      setMethod(generic, lapply(classes, slot, "className"), ours@.Data, where = twins)
    }
  }
}

setLoadAction(function(namespace) {
  setHook(packageEvent("Matrix", "onLoad"), meet_matrix_package)
  if (isNamespaceLoaded("Matrix")) meet_matrix_package()
})
