# Builds C++ as a package with these headers in LinkingTo would. Gives the library's path, or NULL,
# and the compiler's output.
build_library <- function(code) {
  force(code)
  folder <- tempfile()
  dir.create(folder)
  withr::local_dir(folder)
  included <- function(package) system.file("include", package = package)
  packages <- c("clstats", "Rcpp", "RcppEigen")
  headers <- c(Sys.getenv("VIENNACL_INCLUDE"), vapply(packages, included, ""))
  opencl <- switch(Sys.info()[["sysname"]], Darwin = "-framework OpenCL", Windows = "", "-lOpenCL")
  writeLines(code, "client.cpp")
  writeLines(c(
    "CXX_STD = CXX17",
    paste(
      "PKG_CPPFLAGS = -DVIENNACL_WITH_OPENCL -DCL_TARGET_OPENCL_VERSION=120 $(OPENCL_CPPFLAGS)",
      paste0("-I", shQuote(headers[nzchar(headers)]), collapse = " "),
      # As in configure, the system's copy comes first.
      paste("-idirafter", shQuote(included("RViennaCL")))[nzchar(included("RViennaCL"))]
    ),
    paste("PKG_LIBS =", Sys.getenv("OPENCL_LIBS", opencl))
  ), "Makevars")
  writeLines("CXX17FLAGS = -O0 -w", "flags")
  withr::local_envvar(R_MAKEVARS_USER = file.path(folder, "flags"), R_TESTS = "")
  status <- suppressWarnings(tools::Rcmd(c("SHLIB", "client.cpp"), stdout = "log", stderr = "log"))
  list(
    path = if (status == 0L) file.path(folder, paste0("client", .Platform$dynlib.ext)),
    log = if (file.exists("log")) readLines("log")
  )
}

# Needs all that the client does, apart from the headers under test.
probe <- c(
  "#include <viennacl/ocl/error.hpp>",
  "#if !__has_include(<Rinternals.h>) || !__has_include(<Eigen/Core>)", "#error", "#endif",
  "int probe() { return clGetPlatformIDs(0, nullptr, nullptr); }"
)

built <- new.env()

# The functions of fixtures/client.cpp, by name.
compiled_client <- function(type = "float") {
  skip_without_device(type)
  testthat::skip_on_cran()
  if (is.null(built$probe)) built$probe <- build_library(probe)
  reason <- "R cannot compile against OpenCL, ViennaCL and Eigen here"
  skip_or_fail_if(is.null(built$probe$path), reason, built$probe$log)
  if (is.null(built$library)) {
    client <- build_library(readLines(testthat::test_path("fixtures", "client.cpp")))
    if (is.null(client$path)) stop(paste(client$log, collapse = "\n"), call. = FALSE)
    built$library <- dyn.load(client$path)
  }
  function(name, ...) .Call(getNativeSymbolInfo(name, built$library), ...)
}

for (family in names(matrix_families)) {
  make <- function(x, type = "float") matrix_families[[family]](x, type = type)
  place <- c(gpuMatrix = "_on_host", vclMatrix = "_on_device")[[family]]
  add_product <- paste0("add_product", place)

  test_that(paste("a client computes on a", family, "in place, in step with the package"), {
    client <- compiled_client()
    a <- random_matrix(131L, 133L, "integer")
    b <- random_matrix(133L, 3L, "integer", seed = 2L)
    operands <- list(t(make(t(a))), make(b), make(matrix(1, 131L, 3L)))
    used <- usage_of(expect_null(do.call(client, c(add_product, operands))))
    expect_identical(c(used$uploaded, used$downloaded, used$launches), c(0, 0, 0))
    expect_same(t(operands[[3L]])[], t(1 + a %*% b))
    expect_null(client(add_product, make(a[0L, ]), make(b), make(b[0L, ])))
  })

  test_that(paste("a client sees blocks of a", family, "and the square of its distances"), {
    client <- compiled_client()
    m <- random_matrix(7L, 8L, "integer") + 0
    x <- make(m)
    d <- dist(make(c(0, 1, 3)))
    square <- d[]
    expect_null(client(add_product, block(x, 2, 3, 2, 4), d, block(x, 5, 6, 4, 6)))
    m[5:6, 4:6] <- m[5:6, 4:6] + m[2:3, 2:4] %*% square
    expect_same(x[], m)
    expect_null(client(add_product, block(x, 1, 3, 1, 2), block(x, 1, 2, 1, 3), d))
    expect_same(d[], square + m[1:3, 1:2] %*% m[1:2, 1:3])
  })

  test_that(paste("a view of a", family, "keeps its memory when the object lets go of it"), {
    client <- compiled_client()
    x <- deepcopy(make(matrix(1:6, 2L), "integer"))
    widen <- function() {
      x[] <- vclMatrix(0.5, type = "float")
      gc()
      replicate(20L, make(matrix(0L, 2L, 3L), "integer"))
    }
    expect_identical(client(paste0("last", place), x, widen), 6L)
    expect_same(x[], matrix(0.5, 2L, 3L))
  })

  test_that(paste("a client that wants a", family, "gets an exception for anything else"), {
    client <- compiled_client()
    x <- make(diag(2))
    failure <- function(object) client(add_product, x, x, object)
    other <- matrix_families[[setdiff(names(matrix_families), family)]](x)
    for (object in list(other, diag(2), NULL, quote(stop("evaluated")), vclVector(1:2))) {
      expect_match(failure(object), paste("^type: A", family, "is needed"))
    }
    expect_match(failure(make(diag(2), "integer")), "^type: .*\"float\".*\"integer\"")
    expect_match(failure(make(diag(2), "fcomplex")), "^type: .*complex")
    expect_match(failure(new(class(x))), "^saved: ")

    restored <- unserialize(serialize(x, NULL))
    expect_null(failure(restored))
    expect_same(restored[], 2 * diag(2))
  })
}

test_that("a view that reads lies in R's own memory, and one that writes does not", {
  client <- compiled_client("double")
  m <- matrix(1, 2048L, 2048L) # Less would be copied.
  x <- gpuMatrix(m)
  expect_true(client("lies_in", x, m))
  expect_null(client("negate_on_host", x))
  expect_identical(range(x[]), c(-1, -1))
  expect_identical(range(m), c(1, 1))
})
