# The differences from base R that ?"clstats-migration" lists.

in_any_call <- list(
  describe_the_object = c(
    "asS4", "attr.all.equal", "attributes", "class", "class<-", "data.class", "deparse", "deparse1",
    "identical", "is.array", "is.atomic", "is.double", "is.integer", "is.logical", "is.matrix",
    "is.object", "is.vector", "isS4", "isTRUE", "mode", "oldClass", "print", "storage.mode",
    "unclass", "base::typeof"
  ),
  own_result = c("dist", "eigen", "qr"),
  arbitrary_signs = c("prcomp", "svd"),
  past_the_mask = c(
    "base::I", "base::backsolve", "base::forwardsolve", "base::noquote",
    "base::pmax", "base::pmin", "base::qr.solve", "stats::Pair", "stats::spec.taper"
  )
)

unless_first <- list(
  dispatch_on_the_first = c("base::all.equal", "base::append", "c", "replicate"),
  own_result = "crossprod",
  as_an_option = c(
    "as.data.frame", "cancor", "contrasts", "dQuote", "encodeString", "fft", "gettextf", "grepRaw",
    "makeARIMA", "mvfft", "nzchar", "rep", "sQuote", "scale",
    outer(c("d", "p", "q"), c("exp", "geom", "pois", "signrank"), paste0)
  )
)

single_calls <- c(
  # Options again.
  "builtins(x)", "rWishart(x, y, y)", "dQuote(x, x)", "sQuote(x, x)",
  # Numbers serve as flags, where base R takes only TRUE.
  "which(x, 1)", "which(x, 2)", "which(x, 1, 2)",
  # A BLAS may skip a zero, and so the NA that it would meet.
  "backsolve(x, x)",
  # The label of the second argument.
  "chisq.test(x, x)"
)

is_known <- function(name, calls) {
  first <- grepl("(x", calls, fixed = TRUE)
  name %in% unlist(in_any_call) | name %in% unlist(unless_first) & !first | calls %in% single_calls
}
