# Lets objects of the Matrix package meet ours, without loading that package.
#
# Its methods for any other operand would be chosen first, and they refuse ours or recurse for ever.
# So each is overridden by our own, under a more specific signature.
# Products take a sparse Matrix as it is, and the others make it dense.

register_matrix_methods <- function(...) {
  if (!isNamespaceLoaded("clstats")) {
    return(invisible())
  }
  theirs <- unlist(lapply(c("Matrix", "sparseVector"), function(class) {
    c(class, names(getClass(class, where = asNamespace("Matrix"))@subclasses))
  }))
  overrides <- new.env(parent = asNamespace("Matrix"))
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
      setMethod(generic, lapply(classes, slot, "className"), ours@.Data, where = overrides)
    }
  }
}

# For as.vector(), called from `frame`. Matrix() flattens any S4 object that is not of its package,
# and unless it is given a shape would make one column of our matrix.
refuse_flattening <- function(x, frame) {
  asked <- !is.null(asking_function(frame, list(Matrix = "Matrix")))
  shapeless <- asked && eval(quote(missing(nrow) && missing(ncol)), sys.frame(frame))
  if (NCOL(x) > 1L && shapeless) {
    abort("type", "Matrix() would take a matrix of clstats for one column. Give it x[].")
  }
}

setLoadAction(function(namespace) {
  setHook(packageEvent("Matrix", "onLoad"), register_matrix_methods)
  if (isNamespaceLoaded("Matrix")) register_matrix_methods()
})
