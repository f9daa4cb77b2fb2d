#' Classes of matrices and vectors
#'
#' The constructors ([gpuMatrix()], [vclVector()] and so on) return S4 objects whose class is the
#' constructor's name with a prefix for the element type: `l` for logical, `i` for integer, `f` for
#' float and `d` for double. Views add `Block` or `Slice`. The virtual classes `clMatrix` and
#' `clVector` cover both families, and `clArray` covers everything.
#'
#' `dim()`, `length()`, `dimnames()`, `names()` and the functions built on them work as in base R.
#' `typeof()` gives `"logical"`, `"integer"`, `"float"` or `"double"`.
#'
#' @section Objects are references:
#' By default, after `y <- x`, assigning to elements or names of `y` changes `x` too, and so does
#' assigning to a function's argument. [deepcopy()] separates them, and
#' `options(clstats.assign = "copy")` gives R's copy on write: see [clstats-assignment].
#'
#' @section Saving:
#' Objects survive [saveRDS()], [save()] and [serialize()], and so can be sent to other R processes.
#' A restored object joins the current context when it is first used. A view comes back as a plain
#' copy. If the device has no double precision, doubles come back in host memory.
#'
#' @slot address An external pointer to the values.
#' @slot .context_index,.platform_index,.device_index,.platform,.device Where the object was made.
#' @param x A matrix or vector of these classes.
#' @return `typeof()` returns a string.
#' @name clstats-classes
#' @eval class_aliases()
#' @rawNamespace exportClassPattern("^(cl(Array|Matrix|Vector)|[lifd]?(gpu|vcl)(Matrix|Vector))$")
#' @examplesIf nrow(listContexts()) > 0
#' x <- vclMatrix(1:6, 2, 3)
#' class(x)
#' typeof(x)
#'
#' file <- tempfile()
#' saveRDS(x, file)
#' readRDS(file)
#' unlink(file)
NULL

# In the order of promotion, which native code shares.
element_types <- c("logical", "integer", "float", "double")

class_name <- function(type, family, view = FALSE) {
  suffix <- c("Slice", "Block")[1L + endsWith(family, "Matrix")]
  paste0(substr(type, 1L, 1L), family, if (view) suffix)
}

families <- c("gpuMatrix", "vclMatrix", "gpuVector", "vclVector")

class_aliases <- function() {
  typed <- outer(element_types, families, class_name)
  paste0("@aliases ", c("clArray", "clMatrix", "clVector", families, typed), "-class")
}

setClass("clArray", contains = "VIRTUAL", slots = c(
  address = "externalptr", .context_index = "integer", .platform_index = "integer",
  .platform = "character", .device_index = "integer", .device = "character"
))
setClass("clMatrix", contains = c("clArray", "VIRTUAL"))
setClass("clVector", contains = c("clArray", "VIRTUAL"))

local({
  package <- topenv()
  extend <- function(class, parents) setClass(class, contains = parents, where = package)
  for (family in families) {
    extend(family, if (endsWith(family, "Matrix")) "clMatrix" else "clVector")
    if (family == "vclVector") extend("vclVectorSlice", family)
    for (type in element_types) {
      typed <- class_name(type, family)
      extend(typed, family)
      extend(class_name(type, family, TRUE), c(typed, if (family == "vclVector") "vclVectorSlice"))
    }
  }
})
