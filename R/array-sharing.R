#' Assignment: in place, or copy on write
#'
#' After `y <- x`, R's own matrices part as soon as one is assigned to. Objects of this package can
#' do the same, or stay *references* to the same values, as gpuR's do. Whose code assigns decides:
#'
#' | Code | `[<-`, `[[<-`, `diag<-`, `names<-`, `dimnames<-` and the setters built on them |
#' | --- | --- |
#' | Your own | As `options(clstats.assign)` says: `"reference"`, the default, or `"copy"` |
#' | A package whose DESCRIPTION names clstats among its dependencies | Write in place |
#' | Any other package, and R itself | Copy on write |
#'
#' Set `options(clstats.assign = "copy")` to run a script that was written for R's matrices. While
#' the option is unset, the first write in an R process to an object that may have another name
#' gives a message.
#'
#' @section In place:
#' The change shows under every name of the object, in the caller of a function that assigns to its
#' argument, and in every [view][views] of it. [deepcopy()] separates them.
#'
#' @section Copy on write:
#' No other object changes: no alias, no view, and no parent of a view. An object that nothing else
#' can see is still written in place, so a loop such as `for (i in 1:n) x[i] <- x[i] + 1` copies at
#' most once. The one name that is missed is one made while the assignment's own subscript is
#' evaluated, as in `x[(old <- x) > 0] <- 0`.
#'
#' R's count of references errs on the safe side. In these cases an assignment makes a copy that is
#' not needed, or inside a function draws the message:
#'
#' * The object has been an operand since its last assignment, as in `sum(x)` or `X %*% x`.
#' * A setter of R's own, such as `colnames<-`, is called from byte-compiled code.
#' * The object has been subscripted in a loop that is not byte-compiled, and a package with S4
#'   methods for `[`, such as Matrix, is loaded. R compiles the loops of the workspace and of its
#'   functions, but not those inside [local()] or [with()]; put such a loop in a function.
#'
#' @section Whatever the mode:
#' * [inplace()], [permute()], `gemm(C = )`, [streams] and [C++ code][clstats-cpp] write in place.
#' * `dim<-`, and assigning past the end of a vector, make a new object.
#' * A setter that is called under another name, as `magrittr::set_colnames()` is, or as a step of
#'   `%>%`, changes only its result.
#' * The R object that one was made from never changes.
#'
#' @name clstats-assignment
#' @examplesIf nrow(listContexts()) > 0
#' old <- options(clstats.assign = "copy")
#' x <- y <- vclVector(1:3)
#' y[1] <- 0L
#' x[]
#'
#' options(clstats.assign = "reference")
#' y <- x
#' y[1] <- 0L
#' x[]
#' options(old)
NULL

# The object that the calling method is to change: x itself, or a copy of it. The method returns a
# successor() of it.
write_target <- function(x) {
  chosen <- assign_option()
  # Only for a statement has R checked whether x is shared, and will the result take its place.
  replaces <- is_assignment(sys.call(sys.parent()))
  if (replaces && .Call(cpp_is_sole_owner, x, NULL)) {
    return(x)
  }
  assigner <- find_assigner(sys.parent(), parent.frame(2L))
  if (replaces && !is.null(assigner$original) && .Call(cpp_is_sole_owner, x, assigner$original)) {
    return(x)
  }
  mode <- assigner$mode %||% chosen
  if (identical(mode, "copy")) {
    return(successor(x, like = deepcopy(x)))
  }
  if (is.null(mode)) inform_reference(x, assigner$in_workspace)
  .Call(cpp_mark_shared, x)
  x
}

assign_option <- function() {
  chosen <- getOption("clstats.assign")
  if (!is.null(chosen)) {
    check_choice(chosen, c("reference", "copy"), "options(clstats.assign)", "option")
  }
}

# Whose code assigns, given the number of a method's frame and the environment that called it.
#   mode          "copy" or "reference", or NULL for the user's own code
#   original      the object as it was before a replacement function of R duplicated it, if known
#   in_workspace  whether it is a statement in the global environment
find_assigner <- function(frame, caller) {
  call <- written_call(frame)
  generation <- 3L
  # R's replacement functions, such as `colnames<-`, act for whoever called them.
  while (is_part_of_r(topenv(caller, NULL))) {
    outer <- sys.call(sys.parent(generation))
    if (!is_replacement(outer)) break
    call <- outer
    generation <- generation + 1L
    caller <- parent.frame(generation)
  }
  list(
    mode = if (is_replacement(call)) package_mode(topenv(caller, NULL)) else "copy",
    original = if (generation > 3L && is_assignment(call)) caller[["*tmp*"]],
    in_workspace = is_assignment(call) && identical(caller, globalenv())
  )
}

# R renames the call of a method, and keeps a primitive's call as it was written in the frame below.
written_call <- function(frame) {
  call <- sys.call(frame)
  if (is_assignment(call) || frame == 1L || !is.primitive(sys.function(frame - 1L))) {
    return(call)
  }
  sys.call(frame - 1L)
}

# Whether R made this call for a statement such as `f(x) <- value`.
is_assignment <- function(call) length(call) > 1L && identical(call[[2L]], quote(`*tmp*`))

# Whether a call is meant to change its first argument. It is not under another name, such as
# magrittr's set_colnames(), or as a step of a pipe.
is_replacement <- function(call) {
  if (is_assignment(call)) {
    return(TRUE)
  }
  name <- call[[1L]]
  named <- is.function(name) || any(grepl("<-", all.names(name), fixed = TRUE))
  named && length(call) > 1L && !identical(call[[2L]], quote(.))
}

is_part_of_r <- function(home) {
  isNamespace(home) && any(getNamespaceName(home) == c("base", "stats", "utils", "graphics"))
}

# A package that does not name this one was written for R's values.
package_mode <- function(home) {
  if (!isNamespace(home)) {
    return(NULL)
  }
  name <- getNamespaceName(home)
  if (!identical(state$package_modes[[name]]$home, home)) {
    knows <- name == "clstats" || "clstats" %in% packages_named_by(home)
    state$package_modes[[name]] <- list(home = home, mode = if (knows) "reference" else "copy")
  }
  state$package_modes[[name]]$mode
}

packages_named_by <- function(namespace) {
  file <- if (!isBaseNamespace(namespace)) {
    file.path(getNamespaceInfo(namespace, "path"), "DESCRIPTION")
  }
  if (isTRUE(file.exists(as.character(file)))) {
    fields <- read.dcf(file, c("Depends", "Imports", "LinkingTo", "Suggests", "Enhances"))
    unlist(strsplit(fields, "[^[:alnum:].]+"))
  }
}
