# The rules for element types.

has_double <- function(context) all_devices()[[context]]$has_double

# The type that R's doubles get when none is asked for.
default_real <- function(context) {
  chosen <- getOption("gpuR.default.type")
  if (!is.null(chosen)) {
    return(check_choice(chosen, c("float", "double"), "options(gpuR.default.type)", "option"))
  }
  if (has_double(context)) {
    return("double")
  }
  if (!context %in% state$told_float) {
    state$told_float <- c(state$told_float, context)
    message(sprintf(
      "The device (%s) has no double precision, so numbers are stored as float.",
      all_devices()[[context]]$name
    ))
  }
  "float"
}

widest_real <- function(x) if (has_double(describe(x@address)$context)) "double" else "float"

type_of <- function(x) if (isS4(x)) describe(x@address)$type else base::typeof(x)

is_whole <- function(x) type_of(x) %in% c("logical", "integer")

is_storable <- function(x) is_array(x) || is.numeric(x) || is.logical(x)

choose_type <- function(type, values, context) {
  if (is.null(type)) {
    type <- if (is.double(values)) default_real(context) else type_of(values)
  }
  type <- check_choice(type, element_types, kind = "type")
  if (type == "double") require_double(all_devices()[[context]])
  type
}

# The type that holds both an object's elements and `other`. R has no floats, so its doubles do not
# widen a float object.
common_type <- function(type, other, context) {
  if (is.double(other)) {
    return(if (type == "float" || type == "double") type else default_real(context))
  }
  element_types[[max(match(c(type, type_of(other)), element_types))]]
}
