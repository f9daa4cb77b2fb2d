# Classed errors and warnings that carry the user's call, and the formatting of values in them.

# The call through which the user entered the package.
user_call <- function() {
  package <- topenv(environment(user_call))
  call <- NULL
  for (frame in rev(seq_len(sys.nframe()))) {
    home <- topenv(environment(sys.function(frame)))
    if (identical(home, package)) {
      call <- sys.call(frame)
    } else if (!isBaseNamespace(home)) {
      break
    }
  }
  without_values(call)
}

# do.call() and the group Summary put values in a call. A condition must not keep them alive, print
# them, or carry them to another process.
without_values <- function(call) {
  for (k in seq_along(call)) {
    short <- is.atomic(call[[k]]) && length(call[[k]]) <= 6L
    if (!short && !is.language(call[[k]]) && !is.null(call[[k]])) {
      call[[k]] <- as.name(sprintf("<%s>", class(call[[k]])[[1L]]))
    }
  }
  call
}

abort <- function(kind, message, ...) {
  classes <- c(paste0("clstats_error_", kind), "clstats_error")
  stop(errorCondition(message, ..., class = classes, call = user_call()))
}

# `failure` holds the kind, the message and the detail of a C++ exception.
abort_native <- function(failure) {
  abort(failure[[1L]], failure[[2L]], detail = failure[[3L]])
}

warn <- function(messages, call = user_call()) {
  for (message in messages) {
    warning(warningCondition(message, class = "clstats_warning", call = call))
  }
}

inform <- function(text) {
  message(structure(
    class = c("clstats_message", "message", "condition"),
    list(message = paste0(text, "\n"), call = NULL)
  ))
}

# Muffles the repeats among this package's warnings.
with_unique_warnings <- function(code) {
  given <- character()
  withCallingHandlers(code, clstats_warning = function(warning) {
    if (conditionMessage(warning) %in% given) invokeRestart("muffleWarning")
    given <<- c(given, conditionMessage(warning))
  })
}

# Lets base R judge an argument, and gives its complaint our class.
with_error_class <- function(kind, expr) {
  # A promise would keep the caller's variables referenced, so that assigning to them made copies.
  force(kind)
  withCallingHandlers(expr, simpleError = function(error) abort(kind, conditionMessage(error)))
}

# Calls an S4 generic. An error in an argument would lose its class if dispatch evaluated it first.
eagerly <- function(generic, ...) {
  for (k in seq_len(...length())) ...elt(k)
  generic(...)
}

# A value as it appears in a message.
show_value <- function(x) {
  if (is.atomic(x) && is.vector(x) && length(x) > 6L) {
    return(sprintf("a %s vector of length %s", mode(x), show_count(length(x))))
  }
  if (!is.atomic(x) || is.object(x) || length(x) > 6L) {
    return(sprintf("an object of class \"%s\"", class(x)[[1L]]))
  }
  text <- paste(deparse(x, control = NULL), collapse = "")
  if (nchar(text) > 60L) paste0(substr(text, 1L, 57L), "...") else text
}

show_count <- function(n) {
  format(n, big.mark = ",", decimal.mark = ".", scientific = FALSE, trim = TRUE)
}

show_choices <- function(choices) paste0("\"", choices, "\"", collapse = ", ")
