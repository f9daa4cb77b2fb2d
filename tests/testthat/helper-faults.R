# Fault injection: fails each call of one kind, one by one, in the operations of the catalogue. This
# runs in an R that has fixtures/faults.cpp preloaded.

# The class of the condition that each kind of fault must give.
fault_kinds <- list(
  device_memory = "clstats_error_memory",
  cpp_memory = "clstats_error_memory",
  r_memory = "clstats_error_memory",
  thread = "clstats_error_memory",
  build = c("clstats_error_build", "clstats_error_device"),
  transfer = c("clstats_error_device", "clstats_error_memory"),
  launch = c("clstats_error_device", "clstats_error_memory"),
  interrupt = "interrupt"
)

# Gives the path of the library made from fixtures/NAME.cpp, or NULL if there is no compiler.
build_preload <- function(name) {
  source <- testthat::test_path("fixtures", paste0(name, ".cpp"))
  compilers <- Filter(nzchar, Sys.which(c("c++", "g++", "clang++")))
  if (Sys.info()[["sysname"]] != "Linux" || length(compilers) == 0L) {
    return(NULL)
  }
  library <- file.path(tempdir(), paste0(name, ".so"))
  flags <- c("-std=c++17", "-O1", "-shared", "-fPIC", source, "-o", library, "-ldl")
  if (!file.exists(library)) stopifnot(system2(compilers[[1L]], shQuote(flags)) == 0L)
  library
}

disarm_faults <- function() {
  .C("disarm", counts = c(calls = 0L, buffers = 0L, loaded = 0L), PACKAGE = "faults")$counts
}

# The value or the condition of `code`, while the calls of `kind` from `first` to `last` fail.
with_fault <- function(kind, first, last, code) {
  number <- match(kind, names(fault_kinds))
  .C("arm", number, as.integer(first), as.integer(last), PACKAGE = "faults")
  outcome <- tryCatch(code, error = identity, interrupt = identity)
  c(list(outcome = outcome), disarm_faults())
}

# What live objects hold, by the package's count and by the driver's.
device_holdings <- function(full = TRUE) {
  gc(full = full)
  c(clstats:::usage(reset = TRUE)$in_use, disarm_faults()[["buffers"]])
}

# A call may get round a fault, and then its result must be right.
judge_attempt <- function(job, kind, inputs, outcome) {
  if (!inherits(outcome, "condition")) {
    return(if (!job$is_right(outcome)) "the result is wrong")
  }
  if (!inherits(outcome, fault_kinds[[kind]])) {
    return(paste(class(outcome)[[1L]], conditionMessage(outcome)))
  }
  if (!job$is_intact(inputs)) {
    return("an input has changed")
  }
  # A call that succeeds would build all that is left to build.
  if (kind == "build") {
    return(NULL)
  }
  if (!is.null(inputs$target)) inputs$target <- job$inputs()$target
  tryCatch(
    if (!job$is_right(job$run(inputs))) "the next result is wrong",
    error = function(error) paste("the next call fails:", conditionMessage(error))
  )
}

# Fails the 1st, 2nd, ... call until `job` makes no more. A `lasting` fault fails the later calls
# too. Returns the number of faults, and what went wrong.
fail_each_call <- function(job, kind, lasting) {
  if (kind != "build") job$run(job$inputs())
  found <- character()
  faults <- 0L
  at <- 1L
  repeat {
    inputs <- job$inputs()
    # An idle buffer would spare the driver a call.
    if (kind == "device_memory") device_holdings(full = FALSE)
    loaded <- disarm_faults()[["loaded"]]
    seen <- with_fault(kind, at, if (lasting) .Machine$integer.max else at, job$run(inputs))
    verdict <- judge_attempt(job, kind, inputs, seen$outcome)
    found <- c(found, sprintf("call %d: %s", at, verdict))
    if (seen$calls < at) {
      if (inherits(seen$outcome, "condition")) found <- c(found, "it fails without a fault")
      break
    }
    faults <- faults + 1L
    # What has been built stays, so the count starts again after it.
    at <- if (seen$loaded > loaded) 1L else at + 1L
  }
  list(faults = faults, found = found)
}

# The package gets round some single faults, and must be able to report a lack of memory without
# any more of it.
fault_lasts <- function(kind) {
  switch(kind, device_memory = , thread = c(FALSE, TRUE), cpp_memory = , build = TRUE, FALSE)
}

# The number of faults of each kind, and what went wrong.
sweep_faults <- function(operations, family, type, kinds = names(fault_kinds)) {
  faults <- stats::setNames(integer(length(fault_kinds)), names(fault_kinds))
  found <- character()
  sweep_kinds <- function(job, label, kinds) {
    for (kind in kinds) {
      for (lasts in fault_lasts(kind)) {
        swept <- fail_each_call(job, kind, lasts)
        faults[[kind]] <<- faults[[kind]] + swept$faults
        fault <- paste(c(if (lasts) "lasting", kind), collapse = " ")
        found <<- c(found, sprintf("%s, %s, %s", label, fault, swept$found))
      }
    }
  }
  operations <- supported_operations(operations)
  for (name in names(operations)) {
    label <- sprintf("%s (%s)", name, family)
    holdings <- device_holdings()
    job <- prepare_operation(operations[[name]], family, type)
    sweep_kinds(job, label, intersect(kinds, "build"))
    # The context keeps its flags and each expression's bytecode. They come with the first call that
    # succeeds, or with a lack of memory, which cuts expressions elsewhere. A leak would come again.
    job$run(job$inputs())
    for (round in 1:2) {
      holdings[[2L]] <- device_holdings()[[2L]]
      sweep_kinds(job, label, setdiff(kinds, "build"))
      leaks <- !identical(device_holdings(), holdings)
      if (!leaks) break
    }
    if (leaks) found <- c(found, paste(label, "leaks device memory"))
  }
  list(faults = faults, found = found)
}

# Calls `f` in a new R that has the library of faults preloaded, and those named in `also`.
in_faulty_r <- function(f, args = list(), also = character()) {
  testthat::skip_on_cran()
  testthat::skip_if_not(Sys.info()[["sysname"]] == "Linux", "needs Linux")
  libraries <- unlist(lapply(c("faults", also), build_preload))
  skip_or_fail_if(is.null(libraries), "no C++ compiler")
  preload <- trimws(paste(c(libraries, Sys.getenv("LD_PRELOAD")), collapse = " "))
  in_r_with_helpers(f, args, c(LD_PRELOAD = preload), libraries)
}
