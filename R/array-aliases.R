# The message for a write in place to an object that may have another name.
#
# source() and knitr keep a reference to each statement's value, so under them R counts every object
# as shared. The workspace is therefore searched before the message is given. The search decides
# nothing else, so it cannot change a value.

inform_reference <- function(x, in_workspace) {
  if (is.null(state$told_reference) && !(in_workspace && has_one_name(x))) {
    state$told_reference <- TRUE
    inform(paste0(
      "This assignment changes the object in place, under every name and view that it has.\n",
      "Set options(clstats.assign = \"copy\") to copy on write as R does, or \"reference\" to ",
      "keep this without the message."
    ))
  }
}

# FALSE unless the workspace surely holds x just once. These loops make no list of the variables,
# for which R would count each as shared.
has_one_name <- function(x) {
  if (is_complex(x) || describe(x@address)$has_views) {
    return(FALSE)
  }
  count <- 0
  for (name in setdiff(names(globalenv()), "*tmp*")) {
    readable <- .Call(cpp_is_plain_variable, as.name(name))
    count <- count + if (readable) occurrences(x@address, globalenv()[[name]]) else Inf
    if (count > 1) break
  }
  count == 1
}

# A loop searches at each write, so a process looks at no more values than this.
most_values_searched <- 1e5

# How often `value` holds the object with this pointer. Inf if it has parts that are not searched.
occurrences <- function(address, value, depth = 0L) {
  state$values_searched <- (state$values_searched %||% 0) + 1
  type <- base::typeof(value)
  if (state$values_searched > most_values_searched || depth > 20L) {
    Inf
  } else if (type == "closure") {
    occurrences(address, environment(value))
  } else if (type == "environment") {
    if (identical(value, globalenv()) || isNamespace(value)) 0 else Inf
  } else if (type == "S4") {
    if (is_array(value)) identical(value@address, address) else Inf
  } else {
    count <- 0
    for (part in if (type == "list") value) {
      count <- count + if (missing(part)) 0 else occurrences(address, part, depth + 1L)
      if (count > 1) break
    }
    count
  }
}
