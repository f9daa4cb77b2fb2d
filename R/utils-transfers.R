# The message of options(clstats.report_transfers).

# The fewest bytes that are worth a message.
least_reported <- function() {
  value <- getOption("clstats.report_transfers", FALSE)
  if (isTRUE(value) || isFALSE(value)) {
    return(if (value) 1e6 else Inf)
  }
  if (!is_number(value) || value < 0) {
    wanted <- "TRUE, FALSE or a number of bytes"
    refuse_argument("options(clstats.report_transfers)", wanted, value, "option")
  }
  value
}

# Called by native code, after a call that has brought `bytes` to the host.
report_transfer <- function(bytes) {
  if (bytes < least_reported()) {
    return(invisible())
  }
  frames <- frames_from_user(max(1L, sys.nframe() - 1L))
  # A frame of another package's is followed by the call that it made to this one.
  own <- vapply(frames, function(frame) identical(frame_home(frame), topenv()), NA)
  entry <- frames[[match(TRUE, own, nomatch = 1L)]]
  calls <- unique(c(show_frame_call(frames[[1L]]), show_frame_call(entry)))
  size <- format(structure(bytes, class = "object_size"), units = "auto", standard = "SI")
  inform(sprintf(
    "%s copied %s from the device to the host%s.",
    calls[[1L]], size, if (length(calls) > 1L) paste(", in", calls[[2L]]) else ""
  ))
}

frame_home <- function(frame) topenv(sys.frame(frame), NULL)

# The chain of callers that ends with `frame`, and starts with the last call that no package made.
frames_from_user <- function(frame) {
  parents <- sys.parents()
  repeat {
    parent <- parents[[frame[[1L]]]]
    # R makes a frame its own parent if its caller's environment is not on the stack.
    if (parent == 0L || parent >= frame[[1L]] || !isNamespace(frame_home(parent))) {
      return(frame)
    }
    frame <- c(parent, frame)
  }
}

# As it was written: R puts an S3 method's name in the place of its generic's.
show_frame_call <- function(frame) {
  call <- without_values(sys.call(frame))
  generic <- get0(".Generic", sys.frame(frame), inherits = FALSE)
  if (is_string(generic)) call[[1L]] <- as.name(generic)
  text <- deparse(call, width.cutoff = 100L, nlines = 2L)
  shortened <- length(text) > 1L || nchar(text[[1L]]) > 80L
  sprintf("`%s`", if (shortened) paste0(substr(text[[1L]], 1L, 77L), "...") else text)
}
