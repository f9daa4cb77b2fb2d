#' Run your own OpenCL kernels
#'
#' `custom_opencl()` turns a file of OpenCL C into an R function, whose arguments `setup_opencl()`
#' describes. The function runs every kernel of the file, in the order of the file, and works by
#' changing its arguments. The device's driver builds the file, so no C++ compiler is needed. If the
#' file has been edited, the next call builds it again.
#'
#' @section Parameters:
#' A kernel's parameters are matched by name, in any order.
#'
#' * A `__global` or `__constant` pointer gets the matrix or vector of its name. Its element type
#'   must be `type`: `int` (or `uint`), `float` or `double`, or an OpenCL vector of these.
#' * Another parameter gets the scalar of its name, or a size: `X_size` for a vector `X`, and
#'   `X_size1`, `X_size2` (rows, columns), `X_internal_size1` and `X_internal_size2` (the same,
#'   padded) for a matrix. It may be an `int`, `uint`, `long`, `ulong`, `float` or `double`.
#'
#' @section Layout:
#' Kernels work on copies, in the layout of gpuR. A matrix is **row-major**, with both extents
#' padded with zeros to a multiple of 128, so that element `(i, j)`, counted from 0, is at
#' `i * X_internal_size2 + j`. A vector is padded likewise. An integer `NA` is `INT_MIN`. Each
#' argument must fit the device whole, even if it is a `gpuMatrix`.
#'
#' Every copy starts with the values of its argument, and has its own memory even if two arguments
#' are one object. After the last kernel, the `"OUT"` and `"INOUT"` arguments are written back, in
#' order. An `"IN"` argument never changes.
#'
#' @section Work-items:
#' A kernel that asks for `get_global_id(0)` alone gets a work-item for each element of its largest
#' argument, padding included. One that asks for dimension 1 too gets a grid that covers the padded
#' rows (dimension 0) and columns (dimension 1) of all its matrices, or its longest vector both ways
#' if it has none. One that asks for neither runs once. Work-groups are of 128, or 16 by 16, where
#' the device allows, unless the kernel has a `reqd_work_group_size`. What a kernel asks for is read
#' from its text and that of the functions and macros it uses, without following `#if` or
#' `#include`.
#'
#' **A kernel must test its own bounds.** One that writes outside its arguments can crash R, and a
#' running kernel cannot be interrupted.
#'
#' @param objects For each argument, `"gpuMatrix"`, `"vclMatrix"`, `"gpuVector"`, `"vclVector"` or
#'   `"scalar"`. The function takes either family, and [views], wherever one is named.
#' @param intents For each argument, `"IN"`, `"OUT"` or `"INOUT"`. A scalar is `"IN"`.
#' @param queues A list with, for each argument, the names of the kernels that use it.
#' @param kernel_maps For each argument, its name in the kernels and in the function. The default is
#'   `names(objects)`.
#' @param kernel The path of the file.
#' @param cl_args The result of `setup_opencl()`.
#' @param type `"integer"`, `"float"` or `"double"`: the type of all the matrices and vectors.
#' @param envir Where to assign the function, under the name of the file without its extension.
#' @return `setup_opencl()` returns a data frame with a row for each argument. `custom_opencl()`
#'   returns the function, invisibly, and that returns `NULL`. A file that does not compile is an
#'   error of class `clstats_error_build`, with the compiler's log in its message and its `detail`.
#' @examplesIf nrow(listContexts()) > 0
#' arguments <- setup_opencl(
#'   objects = c(A = "vclMatrix", B = "vclMatrix", C = "vclMatrix"),
#'   intents = c("IN", "IN", "OUT"),
#'   queues = list("iMatMult", "iMatMult", "iMatMult")
#' )
#' custom_opencl(system.file("CL", "basic_gemm.cl", package = "clstats"), arguments, "integer")
#'
#' product <- vclMatrix(0L, 2, 2)
#' basic_gemm(vclMatrix(1:6, 2, 3), vclMatrix(1:6, 3, 2), product)
#' product
#' @export
custom_opencl <- function(kernel, cl_args, type, envir = parent.frame()) {
  if (!is_string(kernel) || !is_readable_file(kernel)) {
    refuse_argument("kernel", "the path of a file that can be read", kernel)
  }
  columns <- c("object", "intents", "queues", "map")
  if (!is.data.frame(cl_args) || !all(columns %in% names(cl_args))) {
    refuse_argument("cl_args", "the result of setup_opencl()", cl_args)
  }
  if (!is.environment(envir)) refuse_argument("envir", "an environment", envir)
  custom <- new.env(parent = emptyenv())
  custom$path <- normalizePath(kernel)
  custom$label <- basename(kernel)
  custom$arguments <- setup_opencl(cl_args$object, cl_args$intents, cl_args$queues, cl_args$map)
  custom$type <- check_choice(type, names(pointer_types), kind = "type")
  if (type == "double") assert_has_double()
  update_plan(custom, currentContext())

  run <- custom_function(custom)
  with_error_class("argument", assign(tools::file_path_sans_ext(custom$label), run, envir = envir))
  invisible(run)
}

#' @rdname custom_opencl
#' @export
setup_opencl <- function(objects, intents, queues, kernel_maps = NULL) {
  if (!is.character(objects) || length(objects) == 0L) {
    refuse_argument("objects", "a character vector with an element for each argument", objects)
  }
  maps <- kernel_maps %||% names(objects)
  if (is.null(maps)) abort("argument", "Give `kernel_maps`, or give `objects` names.")
  counts <- lengths(list(intents = intents, queues = queues, kernel_maps = maps))
  for (name in names(counts)[counts != length(objects)]) {
    abort("argument", sprintf(
      "There are %d `objects` but %d `%s`.", length(objects), counts[[name]], name
    ))
  }
  for (k in seq_along(objects)) {
    check_choice(objects[[k]], c(families, "scalar"), sprintf("objects[%d]", k))
    allowed <- c("IN", if (objects[[k]] != "scalar") c("OUT", "INOUT"))
    check_choice(intents[[k]], allowed, sprintf("intents[%d]", k))
    check_identifiers(split_queue(queues[[k]]), Inf, sprintf("queues[[%d]]", k))
    check_identifiers(maps[[k]], 1L, sprintf("kernel_maps[%d]", k))
  }
  maps <- as.character(maps)
  if (anyDuplicated(maps) > 0L) {
    abort("argument", sprintf("Two arguments are named `%s`.", maps[[anyDuplicated(maps)]]))
  }
  data.frame(
    object = unname(objects), intents = as.character(intents),
    queues = vapply(queues, paste, "", collapse = ",", USE.NAMES = FALSE), map = maps
  )
}

check_identifiers <- function(x, most, name) {
  fits <- is.character(x) && length(x) > 0L && length(x) <= most
  if (!fits || !all(grepl(paste0("^", identifier, "$"), x, perl = TRUE, useBytes = TRUE))) {
    refuse_argument(name, paste(if (most == 1L) "a name" else "names", "as in OpenCL C"), x)
  }
}

split_queue <- function(x) if (is.character(x)) unlist(strsplit(x, ",", useBytes = TRUE)) else x

is_readable_file <- function(path) file.access(path, 4L) == 0L && !dir.exists(path)

# The names here have dots, so that no argument can hide them.
custom_function <- function(.custom) {
  force(.custom)
  run <- function(...) call_custom(.custom, environment(), ...length())
  maps <- .custom$arguments$map
  formals(run) <- c(`names<-`(rep(as.list(formals(run)), length(maps)), maps), formals(run))
  run
}

call_custom <- function(custom, frame, surplus) {
  arguments <- custom$arguments
  values <- mget(arguments$map, frame)
  absent <- arguments$map[vapply(values, function(value) is.name(value) && !nzchar(value), NA)]
  if (surplus > 0L || length(absent) > 0L) {
    abort("argument", sprintf(
      "The function takes %s, but %s.", toString(sprintf("`%s`", arguments$map)),
      if (surplus > 0L) "got something else too" else sprintf("`%s` is missing", absent[[1L]])
    ))
  }
  values <- Map(check_custom_value, values, arguments$map, arguments$object, custom$type)
  is_object <- arguments$object != "scalar"
  objects <- values[is_object]
  context <- if (any(is_object)) describe(objects[[1L]]@address)$context else currentContext()
  update_plan(custom, context)

  numbers <- c(values[!is_object], do.call(c, unname(Map(custom_sizes, objects, names(objects)))))
  launches <- lapply(custom$plan, custom_launch, objects, numbers)
  copies <- Map(custom_copy, objects, arguments$intents[is_object] != "IN")
  invisible(.Call(cpp_run_custom, context, custom$source, custom$label, copies, launches))
}

check_custom_value <- function(value, name, object, type) {
  if (object == "scalar") {
    if (!(is.double(value) || is.integer(value) || is.logical(value)) || length(value) != 1L) {
      refuse_argument(name, "one number", value, "type")
    }
    return(as.double(plain_values(value, name)))
  }
  check_array(value, if (endsWith(object, "Matrix")) "clMatrix" else "clVector", name)
  if (typeof(value) != type) {
    abort("type", sprintf(
      "`%s` is of type \"%s\", but the kernels take \"%s\".", name, typeof(value), type
    ))
  }
  value
}

# Never 0, so that a kernel gets no null pointer.
padded <- function(extents) 128 * base::pmax(1, ceiling(extents / 128))

size_names <- function(name, is_matrix) {
  of_matrix <- c("_size1", "_size2", "_internal_size1", "_internal_size2")
  paste0(name, if (is_matrix) of_matrix else "_size")
}

custom_sizes <- function(x, name) {
  sizes <- if (is_vector(x)) length(x) else c(dim(x), padded(dim(x)))
  `names<-`(as.list(as.double(sizes)), size_names(name, !is_vector(x)))
}

# An object as native code takes it, for which a vector is one row.
custom_copy <- function(x, written) {
  if (is_vector(x)) {
    return(list(.Call(cpp_reshaped, x@address, 1, length(x)), 1, padded(length(x)), written))
  }
  list(x@address, padded(nrow(x)), padded(ncol(x)), written)
}

custom_grid <- function(rank, objects) {
  shapes <- lapply(objects, function(x) padded(dim(x) %||% length(x)))
  matrices <- shapes[lengths(shapes) == 2L]
  if (rank == 2L && length(matrices) > 0L) {
    return(Reduce(base::pmax, matrices))
  }
  rep(max(1, vapply(shapes, prod, 0)), rank)
}

# One step of a plan, with the values of its parameters. A pointer's is the position of its object.
custom_launch <- function(step, objects, numbers) {
  bind <- function(name, type) {
    if (type == "object") {
      return(match(name, names(objects)))
    }
    range <- whole_ranges[[type]]
    value <- numbers[[name]]
    if (is.null(range)) value else check_whole(value, range[[1L]], range[[2L]], name, "type")
  }
  values <- as.double(Map(bind, step$names, step$types))
  list(step$kernel, custom_grid(step$rank, objects[step$objects]), step$types, values)
}
