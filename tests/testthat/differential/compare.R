# Judges one step against base R.

epsilon <- c(float = 2^-23, double = 2^-52)
largest <- c(float = (2 - 2^-23) * 2^127, double = .Machine$double.xmax)

# A device may flush smaller floats to zero. Doubles there are spaced evenly.
underflow <- c(float = 2^-126, double = 2^-1068)

# stored_as(), with NA kept apart from NaN.
held_as <- function(x, type) {
  if (type != "float") {
    return(stored_as(x, type))
  }
  replace(stored_as(x, type), is.na(x) & !is.nan(x), NA)
}

# The type in which these variables meet if the result is real. R's doubles do not widen a float.
real_type <- function(variables) {
  types <- unlist(lapply(variables, function(x) if (is_object(x)) typeof(actual(x))))
  if ("float" %in% types && !"double" %in% types) "float" else "double"
}

# The same for the functions that do not round an object's whole numbers to float.
unrounded_type <- function(variables) {
  is_whole <- function(x) is_object(x) && !is.double(host(x))
  if (any(vapply(variables, is_whole, NA))) "double" else real_type(variables)
}

# Left out: base R's warnings about its own accuracy, one that any() gives only for the arguments
# that it reaches, and ours about a double that no float can hold and about distances taken as data.
unimportant <- "loss of accuracy|full precision|coercing argument|range of float|holds distances"

attempt <- function(call, envir) {
  warnings <- character()
  record_warning <- function(warning) {
    text <- conditionMessage(warning)
    if (!grepl(unimportant, text)) warnings <<- c(warnings, text)
    invokeRestart("muffleWarning")
  }
  value <- tryCatch(
    withCallingHandlers(eval(call, envir), warning = record_warning),
    error = identity
  )
  list(value = value, failed = inherits(value, "error"), warnings = warnings)
}

# Objects do not keep empty lists of names.
outline <- function(x) {
  labels <- dimnames(x)
  if (all(lengths(labels) == 0L) && is.null(names(labels))) labels <- NULL
  list(length = length(x), dim = dim(x), names = if (length(x) > 0L) names(x), dimnames = labels)
}

differ <- function(what, got, wanted) {
  if (!identical(got, wanted)) {
    shown <- substr(c(deparse1(got), deparse1(wanted)), 1L, 300L)
    fault(paste("wrong", what), sprintf("It is %s, not %s.", shown[[1L]], shown[[2L]]))
  }
}

compare_class <- function(result, wanted, real, operands) {
  on_device <- "vcl" %in% vapply(operands, family_of, "")
  differ("family", grepl("vcl", class(result), fixed = TRUE), on_device)
  differ("type", typeof(result), if (is.double(wanted)) real else typeof(wanted))
}

compare_reals <- function(got, wanted, real, error, either_missing) {
  got <- c(got)
  wanted <- c(wanted)
  fine <- got == wanted | got == stored_as(wanted, real)
  missing <- is.na(got) & is.na(wanted)
  fine[missing] <- either_missing | is.nan(got[missing]) == is.nan(wanted[missing])
  if (isTRUE(all(fine))) {
    return(invisible())
  }
  bound <- rep_len(c(error(wanted)) * epsilon[[real]], length(got))
  bound[is.na(bound)] <- 0
  if (real == "float" || any(bound > 0)) bound <- bound + underflow[[real]]
  in_range <- function(x) base::pmax(base::pmin(x, largest[[real]]), -largest[[real]])
  near <- is.finite(wanted) & abs(in_range(got) - wanted) <= bound
  wrong <- which(!(fine | near) %in% TRUE)
  if (length(wrong) > 0L) {
    k <- wrong[[1L]]
    fault("wrong value", sprintf(
      "Element %d is %.17g, not %.17g within %.3g.", k, got[[k]], wanted[[k]], bound[[k]]
    ))
  }
}

# Whether NA and NaN may have met, after which either is right.
mixes_missing <- function(call, inputs) {
  values <- as.double(unlist(inputs, use.names = FALSE))
  makes_nan <- "%%" %in% c(all.names(call), as.character(call))
  any(is.na(values) & !is.nan(values)) && (makes_nan || any(is.nan(values) | is.infinite(values)))
}

# A graphics card may turn NA into NaN when the portable form multiplies floats.
loses_na <- function(call, type) {
  type == "float" && any(c("%*%", "%o%", "crossprod", "tcrossprod") %in% all.names(call)) &&
    deviceType() == "gpu" && clstats:::offered_forms()[[1L]] == "portable"
}

# like      The call for base R.
# object    Whether the result is an object of the package, or else R values.
# ulps      The error allowed, in units of the type's precision times `size`, which by default is
#           that of the result. Without it the values must be base R's, rounded to the type.
# typed_by  The variables that decide between float and double, or `type` does.
# target    The variable whose family the result keeps, such as one that is written to.
judge <- function(call, like = call, object = TRUE, ulps = NULL, size = NULL,
                  typed_by = operands_of(call), type = real_type(typed_by), target = NULL) {
  operands <- operands_of(call)
  inputs <- mget(operands, case$host)
  force(type)
  if (object && type == "float") {
    # A logical needs no rounding, and may be a subscript too.
    rounded <- operands %in% as.character(typed_by) & !vapply(inputs, is.logical, NA)
    inputs[rounded] <- lapply(inputs[rounded], held_as, "float")
  }
  wanted <- attempt(like, list2env(inputs, parent = case$host))
  got <- attempt(call, case$actual)
  # By its text, because S4 dispatch drops the class of an error in an argument.
  if (case$tight && got$failed && grepl("clstats.memory_limit", conditionMessage(got$value))) {
    stop(errorCondition("The case does not fit.", class = "differential_refusal"))
  }
  if (got$failed) {
    complaint <- conditionMessage(got$value)
    if (!wanted$failed) fault("an error that base R does not give", complaint)
    if (!inherits(got$value, "clstats_error")) fault("an error without a class", complaint)
    return(NULL)
  }
  if (wanted$failed) fault("no error", conditionMessage(wanted$value))

  differ("sort of result", inherits(got$value, "clArray"), object)
  values <- values_of(got$value)
  differ("shape or names", outline(values), outline(wanted$value))
  differ("type", typeof(values), typeof(wanted$value))
  if (object && any(vapply(operands, is_object, NA))) {
    compare_class(got$value, wanted$value, type, if (is.null(target)) operands else c(target))
  }
  if (is.double(values)) {
    error <- function(wanted) (ulps %||% 0) * (size %||% abs(wanted))
    blurred <- !is.null(ulps) && (mixes_missing(call, inputs) || loses_na(like, type))
    compare_reals(values, wanted$value, type, error, blurred)
  } else {
    differ("value", as.vector(values), as.vector(wanted$value))
  }
  if (xor(length(got$warnings), length(wanted$warnings))) {
    differ("warnings", got$warnings, wanted$warnings)
  }
  list(result = got$value, values = values)
}
