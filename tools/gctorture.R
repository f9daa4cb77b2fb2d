# The run of tools/gctorture: Rscript tools/gctorture.R API-CLIENT
source("tools/catalogue.R")
api_client <- dyn.load(commandArgs(trailingOnly = TRUE))

tortured <- function(code, on = TRUE) {
  before <- gctorture(on)
  on.exit(gctorture(before))
  code
}

# Torturing R code too would take hours, and could find nothing.
reached <- character()
native_call <- .Call
unlockBinding(".Call", baseenv())
assign(".Call", envir = baseenv(), function(.NAME, ...) { # nolint: object_name_linter.
  if (!is.list(.NAME) || !.NAME$dll[["name"]] %in% c("clstats", "api-client")) {
    return(native_call(.NAME, ...))
  }
  list(...)
  reached <<- union(reached, .NAME$name)
  tortured(native_call(.NAME, ...))
})

# Native code calls these. R still collects on the way in and out.
spared <- function(f) {
  force(f)
  function(...) tortured(f(...), on = FALSE)
}
called <- c(
  "prototype_for", "abort_native", "warn", "setting", "lend_matrix", "explain_builds",
  "plain_operand", "default_real", "refuse_shapes", "product_labels", "multiply_lazy",
  "next_uniform"
)
for (name in called) {
  utils::assignInNamespace(name, spared(getFromNamespace(name, "clstats")), "clstats")
}

labelled <- function(x) `dimnames<-`(deepcopy(x), dimnames(with_labels(x[])))
relabelled <- function(x) {
  alias <- x
  rownames(alias) <- c("a", "b")
  x <- deepcopy(x)
  colnames(x) <- c("c", "d")
  c(dimnames(alias)[[1L]], dimnames(x)[[2L]])
}
error_class <- function(code) class(tryCatch(code, error = identity))[[1L]]

# Paths through the glue that the catalogue leaves out. Each is TRUE if all went well.
x <- vclMatrix(c(1, 2, 3, 4), 2)
options(clstats.assign = "reference")
others <- expression(
  is.character(clstats:::offered_forms()),
  is.character(clstats:::offered_narrow_forms()),
  any(grepl("fill", clstats:::built_programs())),
  is.null(synchronize()),
  is.null(synchronize(x * 2)),
  clstats:::usage()$launches > 0,
  nzchar(clstats:::load_failure("no such library")),
  is.integer(.Call(clstats:::cpp_claim_device_slot, "gctorture")),
  .Call(clstats:::cpp_same_object, x, x),
  .Call(clstats:::cpp_is_plain_variable, quote(x)),
  identical(deepcopy(block(x, 1, 1, 1, 2), source = TRUE)[], x[]),
  identical(vclMatrix(1:4, 2, byrow = TRUE)[], matrix(1:4, 2, byrow = TRUE)),
  identical(dimnames(labelled(x) + 1), list(c("r1", "r2"), c("c1", "c2"))),
  identical(relabelled(deepcopy(x)), letters[1:4]),
  identical((c(a = 1, b = 2) * vclVector(c(2, 3)))[], c(a = 2, b = 6)),
  identical(tortured(unserialize(serialize(x, NULL)))[], x[]),
  identical(tortured(unserialize(serialize(x, NULL, version = 2)))[], x[]),
  identical(dimnames(labelled(x) %*% labelled(x)), list(c("r1", "r2"), c("c1", "c2"))),
  identical(names(labelled(x) %*% vclVector(1:2)), c("r1", "r2")),
  identical(pmax(x, data.frame(1:2, 5))[], pmax(x[], cbind(1:2, 5))),
  error_class(x + matrix(1:3)) == "clstats_error_shape",
  error_class(vclMatrix(0, 1e9, 1e9)) == "clstats_error_memory",
  inherits(tryCatch(sqrt(-x), warning = identity), "clstats_warning"),
  .Call(api_client$first_element, gpuMatrix(x)) == 1,
  .Call(api_client$first_element, x) == "type"
)

# Host matrices differ, for the glue, in being R's vectors.
on_host <- catalogue[c("read", "save", "assign", "arithmetic", "euclidean")]
found <- c(run_catalogue("vclMatrix", "double"), run_catalogue("gpuMatrix", "double", on_host))
found <- c(found, as.character(others[!vapply(others, function(call) isTRUE(eval(call)), NA)]))
entries <- names(getDLLRegisteredRoutines("clstats")$.Call)
finish_catalogue(c(found, sprintf("%s was never reached.", setdiff(entries, reached))))
