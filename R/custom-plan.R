# Matches the kernels of a user's file with the arguments from setup_opencl(), before any call.

# What a pointer may point to, for each type of the objects.
pointer_types <- list(integer = c("int", "uint"), float = "float", double = "double")

# R's numbers are exact only up to 2^53.
whole_ranges <- list(
  int = c(-2^31, 2^31 - 1), uint = c(0, 2^32 - 1), long = c(-2^53, 2^53), ulong = c(0, 2^53)
)

number_types <- c(names(whole_ranges), "float", "double")

# Brings `source` and `plan` up to date with the file. If that has gone, as it may have for a
# function that was saved, its last text serves.
update_plan <- function(custom, context) {
  source <- custom$source
  if (is_readable_file(custom$path)) source <- readBin(custom$path, "raw", file.size(custom$path))
  # The preprocessor may give another device other kernels.
  device <- all_devices()[[context]]$name
  if (!identical(source, custom$source) || !identical(device, custom$device)) {
    custom$plan <- plan_kernels(source, custom, context)
    custom$source <- source
    custom$device <- device
  }
}

plan_kernels <- function(source, custom, context) {
  refuse <- function(problem) abort("argument", sprintf("'%s' %s.", custom$label, problem))
  if (any(source == 0L)) refuse("is not a text file in ASCII or UTF-8")
  kernels <- if (length(source) > 0L) .Call(cpp_custom_kernels, context, source, custom$label)
  if (length(kernels) == 0L) refuse("holds no kernel")
  for (name in setdiff(split_queue(custom$arguments$queues), names(kernels))) {
    refuse(sprintf("has no kernel \"%s\", only %s", name, show_choices(names(kernels))))
  }
  outline <- outline_source(source)
  plan <- lapply(in_file_order(names(kernels), outline), function(kernel) {
    plan_kernel(kernel, matrix(kernels[[kernel]], nrow = 3L), outline, custom)
  })
  for (name in setdiff(custom$arguments$map, unlist(lapply(plan, `[[`, "uses")))) {
    refuse(sprintf("has no kernel with a parameter for the argument `%s`", name))
  }
  plan
}

# The argument behind each name that a parameter other than a pointer may have.
number_owners <- function(arguments) {
  is_scalar <- arguments$object == "scalar"
  names <- Map(size_names, arguments$map, endsWith(arguments$object, "Matrix"))
  names[is_scalar] <- arguments$map[is_scalar]
  first <- order(!is_scalar)
  `names<-`(rep(arguments$map[first], lengths(names[first])), unlist(names[first]))
}

# `parameters` has the name, type and space of a parameter in each column.
plan_kernel <- function(kernel, parameters, outline, custom) {
  objects <- custom$arguments$map[custom$arguments$object != "scalar"]
  owners <- number_owners(custom$arguments)
  bound_type <- function(name, declared, space) {
    refuse <- function(kind, problem, ...) {
      abort(kind, sprintf(paste0("The parameter `%s` of `%s` ", problem, "."), name, kernel, ...))
    }
    if (space == "local") refuse("type", "is __local: declare such memory inside the kernel")
    is_pointer <- space == "buffer"
    known <- if (is_pointer) objects else names(owners)
    if (!name %in% known) {
      what <- if (is_pointer) "matrix or vector" else "scalar or size"
      offered <- if (length(known) > 0L) toString(known) else "none"
      refuse("argument", "names no %s. There are: %s", what, offered)
    }
    type <- plain_type(declared, outline)
    if (is_pointer) type <- sub("(2|4|8|16)$", "", type)
    allowed <- if (is_pointer) pointer_types[[custom$type]] else number_types
    if (!type %in% allowed) {
      wanted <- paste(allowed, collapse = " or ")
      refuse("type", "is declared with `%s`, but needs %s", declared, wanted)
    }
    if (is_pointer) "object" else type
  }
  names <- parameters[1L, ]
  types <- as.character(Map(bound_type, names, parameters[2L, ], parameters[3L, ]))
  uses <- unique(c(names[types == "object"], unname(owners[names[types != "object"]])))
  list(
    kernel = kernel, rank = grid_rank(kernel, outline), names = names, types = types, uses = uses,
    objects = intersect(uses, objects)
  )
}
