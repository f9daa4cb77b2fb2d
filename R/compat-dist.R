# Distances in the hands of other packages.
#
# The result of dist() is neither of the two things that their functions look for: a "dist" object,
# or a symmetric R matrix. So one that asks whether it has a matrix is given one, and one that would
# have treated a "dist" object differently draws a warning.

is_distances <- function(x) !is.null(metadata(x, "dist"))

# For is.matrix(), whose frame has the number `frame`. TRUE to a test for a square of distances, and
# for the result of dist() to any other package. That may then pass its variable to compiled code,
# so the variable becomes the R matrix. The user's variables are left alone. So are an enclosing
# function's, since a local copy would miss what `<<-` does to them.
answer_as_matrix <- function(x, frame) {
  asker <- sys.parents()[[frame]]
  callers <- trace_callers(frame)
  if (is_complex(x) || !is_function_frame(asker) || callers$through_ours) {
    return(FALSE)
  }
  recognises <- remembered(recognises_squares, sys.function(asker))
  if (!(recognises || is_distances(x)) || nrow(x) != ncol(x)) {
    return(FALSE)
  }
  variable <- sys.call(frame)[[2L]]
  foreign <- identical(package_mode(topenv(sys.frame(asker), NULL)), "copy")
  if (!foreign || !is.name(variable) || !as.character(variable) %in% names(sys.frame(asker))) {
    return(recognises)
  }
  if (!recognises) warn_if_misread(callers)
  replace_variable(variable, read_matrix(x@address, dimnames(x)), sys.frame(asker))
  TRUE
}

# An argument keeps its expression, from which functions make their labels. That is evaluated where
# its leading name stands for the value, or for a function that returns it.
replace_variable <- function(variable, value, frame) {
  expression <- do.call(substitute, list(variable, frame))
  leading <- expression
  constant <- function(value) {
    force(value)
    function(...) value
  }
  stand_in <- value
  while (is.call(leading)) {
    stand_in <- constant(stand_in)
    leading <- leading[[1L]]
  }
  if (!is.name(leading) || startsWith(as.character(leading), "..")) {
    return(assign(as.character(variable), value, frame))
  }
  holder <- list2env(stats::setNames(list(stand_in), as.character(leading)), parent = emptyenv())
  do.call(delayedAssign, list(as.character(variable), expression, holder, frame))
}

# Two functions of cluster never call is.matrix(). daisy() asks is.numeric() before its compiled
# code, and sizeDiss() takes length() for the number of pairs.
is_asked_by_cluster <- function(x, asker, name) {
  is_distances(x) && !is.null(asking_function(asker, list(cluster = name)))
}

# For the methods that give an object's values to R.
check_reader <- function(x) {
  if (is_distances(x)) warn_if_misread(trace_callers(sys.parent()))
}

is_function_frame <- function(frame) frame > 0L && base::typeof(sys.function(frame)) == "closure"

# Follows a frame's callers back to the user's code.
#   foreign       the frames of other packages' functions, from the inside out
#   generic       the generic by which they entered this package
#   through_ours  whether the frame was called on behalf of this package
trace_callers <- function(frame) {
  parents <- sys.parents()
  out <- list(foreign = integer(), through_ours = FALSE)
  first <- frame
  while (frame > 0L) {
    home <- topenv(sys.frame(frame), NULL)
    if (identical(home, environment(trace_callers))) {
      if (length(out$foreign) > 0L) break
      out$generic <- sys.frame(frame)$.Generic
      out$through_ours <- frame != first
    } else if (!identical(package_mode(home), "copy")) {
      break
    } else if (!is_part_of_r(home) && is_function_frame(frame)) {
      out$foreign <- c(out$foreign, frame)
    }
    # A frame is its own parent if its caller has returned.
    frame <- if (parents[[frame]] < frame) parents[[frame]] else 0L
  }
  out
}

# These give the same for a "dist" object, or only show the values.
harmless_generics <- c("as.dist", "hclust", "isSymmetric", "print", "show", "str")

# These give each distance twice and the diagonal too, where a "dist" object gives each once.
flattening_generics <- c("as.double", "as.numeric", "as.vector", "c", "quantile", "sort")

warn_if_misread <- function(callers) {
  frames <- callers$foreign
  if (length(frames) == 0L || any(callers$generic %in% harmless_generics)) {
    return(invisible())
  }
  outermost <- frames[[length(frames)]]
  entry <- sys.frame(outermost)
  misread <- is.null(entry$.clstats_warned) &&
    (any(callers$generic %in% flattening_generics) || any(vapply(frames, expects_dist, NA)))
  if (misread) {
    entry$.clstats_warned <- TRUE
    warn(call = without_values(sys.call(outermost)), sprintf(paste(
      "The package %s gets the result of dist() as a square matrix, and may take it for raw data.",
      "Pass it through as.dist(), or through as.matrix() if you mean the square."
    ), getNamespaceName(topenv(entry, NULL))))
  }
}

# Whether the function of this frame, or its generic, has another way for "dist" objects.
expects_dist <- function(frame) {
  generic <- sys.frame(frame)$.Generic
  f <- sys.function(frame)
  remembered(names_dist_class, f) ||
    (is_string(generic) && exists(paste0(generic, ".dist"), topenv(environment(f))))
}

# In its own code, or in that of a function of its package that it calls.
names_dist_class <- function(f) {
  called <- mget(unique(all.names(body(f))), topenv(environment(f)), "function", list(NULL))
  code <- unlist(lapply(c(f, Filter(is.function, called)), deparse))
  any(grepl("\"(dist|dissimilarity|Size)\"", code))
}

# Whether a function has `if (is.matrix(x) && isSymmetric(x))`, `if (is.matrix(x)) as.dist(x)` or
# the like.
recognises_squares <- function(f) {
  has_test <- function(code) {
    if (!is.call(code)) {
      return(FALSE)
    }
    here <- identical(code[[1L]], quote(`if`)) && "is.matrix" %in% all.names(code[[2L]]) &&
      any(c("as.dist", "is.dmatrix", "isSymmetric") %in% all.names(code[1:3]))
    here || any(vapply(as.list(code), has_test, NA))
  }
  has_test(body(f))
}

# `question(f)`, worked out once for each function, since a loop may ask for each element.
remembered <- function(question, f) {
  answers <- state$answers <- state$answers %||% utils::hashtab()
  key <- list(deparse1(substitute(question)), body(f))
  answers[[key]] %||% (answers[[key]] <- question(f))
}
