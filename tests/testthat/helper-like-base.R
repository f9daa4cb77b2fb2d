# Runs a call on objects of the package and on R's values, and compares the outcomes.

# An object with the values and names of `x`. A view lies inside a larger object that holds NA.
as_device <- function(x, type = NULL, family = "vcl", view = FALSE) {
  make <- get(paste0(family, if (is.matrix(x)) "Matrix" else "Vector"))
  if (!view || length(x) == 0L) {
    return(make(x, type = type))
  }
  if (is.matrix(x)) {
    whole <- make(rbind(NA, cbind(NA, x, NA), NA, NA), type = type)
    `dimnames<-`(block(whole, 2, nrow(x) + 1, 2, ncol(x) + 1), dimnames(x))
  } else {
    slice(make(c(NA, x, NA), type = type), 2, length(x) + 1)
  }
}

as_host <- function(x) if (inherits(x, "clArray")) x[] else x

# The value or the error of `call`, and whether it warned.
outcome_of <- function(call, values, envir) {
  warned <- FALSE
  record_warning <- function(condition) {
    warned <<- TRUE
    invokeRestart("muffleWarning")
  }
  value <- tryCatch(
    withCallingHandlers(as_host(eval(call, values, envir)), warning = record_warning),
    error = identity
  )
  list(value = value, warned = warned)
}

expect_same_outcome <- function(got, wanted, type, info) {
  if (inherits(wanted$value, "error")) {
    return(testthat::expect(inherits(got$value, "clstats_error"), "No classed error.", info = info))
  }
  if (inherits(got$value, "error")) {
    return(testthat::fail(conditionMessage(got$value), info = info))
  }
  if (!is.double(wanted$value)) {
    return(expect_same(got, wanted, info))
  }
  outline <- function(x) {
    list(base::typeof(x$value), names(x$value), dimnames(x$value), warned = x$warned)
  }
  expect_same(outline(got), outline(wanted), info)
  expect_close(got$value, wanted$value, type, info)
}

# Each call gives the same with `values` on the device as with them in R: value, type, shape, names,
# and whether there is a warning or an error. It leaves the objects as they were. Doubles are stored
# as `type`. "mixed" alternates between the families.
expect_like_base <- function(calls, values, type = "double", families = c("vcl", "gpu"),
                             views = FALSE, envir = parent.frame()) {
  values <- lapply(values, function(x) if (is.double(x)) stored_as(x, type) else x)
  wanted <- lapply(calls, outcome_of, values, envir)
  for (family in families) {
    objects <- Map(
      function(x, family) as_device(x, if (is.double(x)) type, family, views),
      values, rep_len(if (family == "mixed") c("gpu", "vcl") else family, length(values))
    )
    before <- lapply(objects, as_host)
    for (k in seq_along(calls)) {
      info <- paste(deparse1(calls[[k]]), family, type, toString(lengths(values)))
      expect_same_outcome(outcome_of(calls[[k]], objects, envir), wanted[[k]], type, info)
    }
    expect_same(lapply(objects, as_host), before, "An argument has changed.")
  }
}

# The call `name`(...) for each of the names.
calls_to <- function(names, ...) {
  arguments <- as.list(substitute(list(...)))[-1L]
  lapply(names, function(name) as.call(c(as.name(name), arguments)))
}

# Small whole numbers, whose sums and products are exact in any order and type.
whole_matrix <- function(rows, cols, seed = 1L) {
  withr::with_seed(seed, matrix(as.double(sample(-4:4, rows * cols, TRUE)), rows, cols))
}

# Both real types where kernels are quick to build, and elsewhere the widest.
types_to_try <- function() {
  lacks_double <- nrow(listContexts()) > 0L && !deviceHasDouble()
  if (every_variant()) real_types else if (lacks_double) "float" else "double"
}
