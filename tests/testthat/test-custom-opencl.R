local_kernel_file <- function(lines, envir = parent.frame()) {
  withr::local_tempfile(lines = lines, fileext = ".cl", .local_envir = envir)
}

# The function of a file whose kernels all use all of `objects`, a named vector.
custom_from <- function(path, objects, intents, type = "float", kernels = "k") {
  arguments <- setup_opencl(objects, intents, rep(list(kernels), length(objects)))
  custom_opencl(path, arguments, type, envir = new.env())
}

gemm_file <- system.file("CL", "basic_gemm.cl", package = "clstats")

gemm_arguments <- function(family = "vclMatrix") {
  setup_opencl(rep(family, 3L), c("IN", "IN", "OUT"), as.list(rep("iMatMult", 3L)), LETTERS[1:3])
}

axpy_source <- function(real) {
  c(
    sprintf("typedef %s real;", real),
    "__kernel void k(const real a, __global real* y, __global real* x, unsigned int y_size) {",
    "  const uint i = get_global_id(0);",
    "  if (i < y_size) { y[i] += a * x[i]; x[i] = 0; }",
    "}"
  )
}

axpy_from <- function(path, type) {
  custom_from(path, c(a = "scalar", x = "vclVector", y = "vclVector"), c("IN", "IN", "INOUT"), type)
}

test_that("setup_opencl() gives a row for each argument", {
  expect_identical(
    setup_opencl(c(a = "scalar", x = "gpuVector"), c("IN", "OUT"), list("f", c("f", "g"))),
    data.frame(
      object = c("scalar", "gpuVector"), intents = c("IN", "OUT"), queues = c("f", "f,g"),
      map = c("a", "x")
    )
  )
})

test_that("setup_opencl() names the argument that is wrong", {
  refused <- function(cause, objects = c(x = "vclVector"), intents = "IN", queues = list("k"),
                      ...) {
    expect_error(
      setup_opencl(objects, intents, queues, ...), cause,
      fixed = TRUE, class = "clstats_error_argument"
    )
  }
  refused("`objects`", objects = NULL)
  refused("`objects[1]`", objects = c(x = "matrix"))
  refused("`kernel_maps`", objects = "vclVector")
  refused("2 `intents`", intents = c("IN", "IN"))
  refused("`intents[1]`", intents = "in")
  refused("`intents[1]`", objects = c(x = "scalar"), intents = "OUT")
  refused("`queues[[1]]`", queues = list(1))
  refused("`kernel_maps[1]`", kernel_maps = "x y")
  refused("named `x`", c(x = "scalar", x = "scalar"), c("IN", "IN"), list("k", "k"))
})

test_that("the function is returned, and assigned in the caller's frame alone", {
  skip_without_device("float")
  made <- expect_invisible(custom_opencl(gemm_file, gemm_arguments(), "integer"))
  expect_identical(get("basic_gemm", inherits = FALSE), made)
  expect_false(exists("basic_gemm", globalenv(), inherits = FALSE))
  expect_named(formals(made), c("A", "B", "C", "..."))
})

for (family in names(matrix_families)) {
  make <- matrix_families[[family]]

  test_that(paste("the sample multiplies integers in a", family), {
    skip_without_device("float")
    custom_opencl(gemm_file, gemm_arguments(family), "integer")
    for (n in list(c(1, 1, 1), c(3, 129, 2), c(129, 5, 257), c(128, 128, 128), c(2, 0, 3), 0:2)) {
      a <- random_matrix(n[[1L]], n[[2L]], "integer")
      b <- random_matrix(n[[2L]], n[[3L]], "integer", seed = 2L)
      before <- matrix(7L, n[[1L]], n[[3L]])
      out <- make(before)
      expect_null(basic_gemm(make(a), make(b), out))
      expect_same(out[], stored_as(a %*% b, "integer"), info = toString(n))
      expect_true(all(before == 7L))
    }
    out <- make(0L, 3, 1)
    basic_gemm(make(c(NA, 2L, 50000L)), make(50000L), out)
    expect_same(out[], matrix(c(NA, 100000L, NA)))
  })

  test_that(paste("a kernel reads and writes blocks of a", family, "and nothing around them"), {
    skip_without_device("float")
    custom_opencl(gemm_file, gemm_arguments(), "integer")
    m <- random_matrix(6L, 7L, "integer")
    x <- make(m)
    basic_gemm(block(x, 2, 4, 2, 3), block(x, 1, 2, 4, 7), block(x, 2, 4, 3, 6))
    m[2:4, 3:6] <- as.integer(m[2:4, 2:3] %*% m[1:2, 4:7])
    expect_same(x[], m)
  })

  test_that(paste("a", family, "of distances arrives square, row-major and padded with zeros"), {
    skip_without_device("float")
    run <- custom_from(local_kernel_file(c(
      "__kernel void k(__global float* X, long X_internal_size1, int X_internal_size2) {",
      "  float sum = 0;",
      "  for (int i = 0; i < X_internal_size1 * X_internal_size2; ++i) sum += X[i];",
      "  X[1] = sum; X[2] = X_internal_size1; X[X_internal_size2] = X_internal_size2;",
      "}"
    )), c(X = family), "INOUT")
    d <- dist(make(c(0, 1, 3), type = "float"))
    expected <- d[]
    expected[cbind(c(1, 1, 2), c(2, 3, 1))] <- c(sum(expected), 128, 128)
    run(d)
    expect_same(d[], expected)
  })
}

for (type in real_types) {
  test_that(paste("scalars, vectors and slices of", type, "reach a kernel, and IN never changes"), {
    skip_without_device(type)
    axpy <- axpy_from(local_kernel_file(axpy_source(type)), type)
    for (make in vector_families) {
      x <- make(1:300, type = type)
      y <- make(1:302, type = type)
      axpy(0.5, y = slice(y, 2, 301), x)
      expect_same(y[], 1:302 + c(0, 0.5 * 1:300, 0))
      expect_same(x[], as.double(1:300))
    }
    m <- vclMatrix(0, 2, 3, type = type)
    axpy(2L, vclVector(1:6, type = type), as.vclVector(m, shared = TRUE))
    expect_same(m[], matrix(2 * 1:6, 2, byrow = TRUE))
  })
}

test_that("kernels run in the order of the file, each on a grid of its own rank", {
  skip_without_device("float")
  run <- custom_from(local_kernel_file(c(
    "// __kernel void a_once() { get_global_id(1); }",
    "#define COLUMN get_global_id(1)",
    "int column(void) { return COLUMN; }",
    "__kernel void z_grid(__global int* X, int X_internal_size2) {",
    "  X[get_global_id(0) * X_internal_size2 + column()] = 1000 * get_global_id(0) + column();",
    "}",
    "__kernel __attribute__((reqd_work_group_size(4, 1, 1))) void m_line(__global int* X) {",
    "  atomic_add(X + get_global_id(0), get_local_size(0) + 0 * get_global_id(0u));",
    "}",
    "__kernel void a_once(__global int* X, int by) { /* get_global_id(0) } */ X[0] *= by; }"
  )), c(X = "vclMatrix", by = "scalar"), c("OUT", "IN"), "integer", c("a_once", "z_grid", "m_line"))
  x <- vclMatrix(0L, 3, 130)
  run(x, -3)
  expected <- outer(0:2 * 1000L, 0:129, "+") + 4L
  expected[[1L]] <- -12L
  expect_same(x[], expected)
  for (by in list(0.5, NA, 2^31)) expect_error(run(x, by), "`by`", class = "clstats_error_type")
})

test_that("a macro may write a kernel, unless that hides its order", {
  skip_without_device("float")
  macro <- "#define MAKE(name) __kernel void name(__global float* x) { x[get_global_id(0)] += 1; }"
  x <- vclVector(1:3, type = "float")
  custom_from(local_kernel_file(c(macro, "MAKE(k)")), c(x = "vclVector"), "INOUT")(x)
  expect_same(x[], c(2, 3, 4))
  expect_error(
    custom_from(local_kernel_file(c(macro, "MAKE(k) MAKE(m)")), c(x = "vclVector"), "INOUT"),
    "written out",
    class = "clstats_error_argument"
  )
})

test_that("a file is built once, and again when it has been edited", {
  skip_without_device("float")
  setting <- function(value) sprintf("__kernel void k(__global float* x) { x[0] = %s; }", value)
  path <- local_kernel_file(setting("1"))
  run <- custom_from(path, c(x = "vclVector"), "OUT")
  x <- vclVector(c(0, 9), type = "float")
  run(x)
  expect_identical(usage_of(run(x))$compiled, 0)
  expect_same(x[], c(1, 9))

  writeLines(setting("no_such_name"), path)
  error <- expect_error(run(x), "no_such_name", class = "clstats_error_build")
  expect_match(error$detail, "no_such_name")
  writeLines(setting("2"), path)
  run(x)
  expect_same(x[], c(2, 9))

  unlink(path)
  x[] <- 0
  unserialize(serialize(run, NULL))(x)
  expect_same(x[], c(2, 0))
})

test_that("a call that does not fit is refused before any launch", {
  skip_without_device("float")
  axpy <- axpy_from(local_kernel_file(axpy_source("float")), "float")
  x <- vclVector(1:3, type = "float")
  whole <- vclVector(1:3)
  square <- vclMatrix(0, 2, 2, type = "float")
  used <- usage_of({
    expect_error(axpy(1, x), "`y` is missing", class = "clstats_error_argument")
    expect_error(axpy(1, x, x, x), "takes `a`, `x`, `y`", class = "clstats_error_argument")
    expect_error(axpy(1, x, whole), "\"integer\"", class = "clstats_error_type")
    expect_error(axpy(1, square, x), "`x`", class = "clstats_error_type")
    expect_error(axpy(1, 1:3, x), "`x`", class = "clstats_error_type")
    for (a in list(1:2, "1", 1i, x, factor(1))) {
      expect_error(axpy(a, x, x), "`a`", class = "clstats_error_type")
    }
  })
  expect_identical(used$launches, 0)
})

test_that("a file that does not fit its arguments is refused with the cause", {
  skip_without_device("float")
  refused <- function(kind, cause, parameters, body = "", objects = c(x = "vclVector"), ...) {
    path <- local_kernel_file(sprintf("__kernel void k(%s) { %s }", parameters, body))
    expect_error(
      custom_from(path, objects, rep("IN", length(objects)), ...), cause,
      fixed = TRUE, class = paste0("clstats_error_", kind)
    )
  }
  fitting <- "__global float* x"
  refused("argument", "no kernel \"other\"", fitting, kernels = "other")
  refused("argument", "`x` of `k` names no matrix", fitting, objects = c(y = "vclVector"))
  refused("argument", "argument `a`", fitting, objects = c(x = "vclVector", a = "scalar"))
  refused("type", "needs int", fitting, type = "integer")
  refused("type", "`type`", fitting, type = "logical")
  refused("argument", "`x_size1` of `k`", "__global float* x, int x_size1")
  refused("type", "`int2`", "__global float* x, int2 x_size")
  refused("type", "__local", "__local float* x")
  refused("argument", "dimension `2`", fitting, "x[get_global_id(2)] = 0;")
  refused("build", "no_such_name", fitting, "no_such_name = 0;")
})

test_that("custom_opencl() refuses what is not a file of kernels or a table of arguments", {
  skip_without_device("float")
  binary <- withr::local_tempfile()
  writeBin(0:3, binary)
  for (path in list(tempfile(), tempdir(), 1, binary, local_kernel_file(character()))) {
    expect_error(custom_opencl(path, gemm_arguments(), "integer"), class = "clstats_error_argument")
  }
  expect_error(custom_opencl(gemm_file, list(), "integer"), "cl_args", class = "clstats_error")
  expect_error(
    custom_opencl(gemm_file, gemm_arguments(), "integer", envir = 1), "envir",
    class = "clstats_error_argument"
  )
})

test_that("the generator's example draws from streams as runifGpu() does", {
  skip_without_device("float")
  header <- system.file("include", "clstats", "mrg31k3p.cl", package = "clstats")
  skip_or_fail_if(header == "", "installed without headers")
  path <- local_kernel_file(sub("^//", "", grep("^//   ", readLines(header), value = TRUE)))
  objects <- c(streams = "vclMatrix", heads = "vclVector")
  coins <- custom_from(path, objects, c("INOUT", "OUT"), "integer", "coins")
  streams <- createStreamsGpu()
  same <- deepcopy(streams)
  heads <- vclVector(integer(128))
  coins(streams, heads)
  expect_identical(heads[], as.integer(t(runifGpu(c(16, 8), same, type = "float")[] < 0.5)))
  expect_identical(streams[], same[])
})
