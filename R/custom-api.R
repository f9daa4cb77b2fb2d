#' Use matrices from another package's C++
#'
#' Two headers lend the memory of a matrix, or of a [block()] of one, without a copy:
#'
#' | Header | Class | Takes | `matrix()` gives |
#' | --- | --- | --- | --- |
#' | `<clstats/viennacl.h>` | `clstats::ViennaclView<T>` | `vclMatrix` | `viennacl::matrix_base` |
#' | `<clstats/eigen.h>` | `clstats::EigenView<T>` | `gpuMatrix` | `Eigen::Map` |
#'
#' `T` is `int`, `float` or `double`, and must be the type of the matrix. It is `const` for a view
#' that only reads.
#'
#' ```
#' #include <Rcpp.h>
#' #include <clstats/viennacl.h>
#'
#' // [[Rcpp::export]]
#' void add_twice(SEXP x, SEXP total) {
#'   clstats::ViennaclView<const double> from(x);
#'   clstats::ViennaclView<double> to(total);
#'   to.matrix() += 2.0 * from.matrix();
#' }
#' ```
#'
#' Name clstats in `LinkingTo` and `Imports`. The first header needs the ViennaCL headers,
#' `-DVIENNACL_WITH_OPENCL -DCL_TARGET_OPENCL_VERSION=120` in `PKG_CPPFLAGS`, and `-lOpenCL` in
#' `PKG_LIBS`. The second needs `RcppEigen` in `LinkingTo`. C code can use `<clstats/api.h>`.
#'
#' On Windows add `RViennaCL` and `Rcpp` to `LinkingTo`, and leave `-lOpenCL` out of `Makevars.win`.
#' There clstats installs a `<CL/cl.h>` for C++, with OpenCL 1.2's calls for buffers, programs and
#' kernels. It loads `OpenCL.dll` at first use, so your package too needs no SDK, and loads without
#' a driver.
#'
#' @section Views:
#' A view keeps its memory alive. Make and destroy it on R's thread, within one call from R: if R
#' code changes the object meanwhile, the view may be left with the old values.
#'
#' Writing changes the object and its references, but never the R matrix that it was made from: a
#' writable view first copies memory that is still shared with one. A result of [dist()] is expanded
#' to its square, in place for a writable view and as a copy for one that reads.
#'
#' A view that cannot be made throws `clstats::ViewError`, which is a `std::runtime_error` whose
#' `kind()` is that of the package's [errors][clstats-package], or `"interrupt"`. R never jumps over
#' the caller's destructors.
#'
#' @section ViennaCL:
#' Work is queued on the package's own queue, so neither side has to wait for the other. Give
#' `view.context()` to the ViennaCL objects that you make. ViennaCL's own limits apply:
#'
#' * It counts bytes in 32 bits. A view that reaches 4 GiB is refused. The copies and temporaries
#'   that ViennaCL makes are padded to multiples of 128, and must stay below that size too.
#' * `prod()` reads its output, so a `NaN` that was there survives. On a few old cards its product
#'   with a transposed right factor needs padded factors, which a copy has and a view has not.
#' * `clear()` and `norm_frobenius()` take a matrix to own its whole buffer. Do not use them on a
#'   block, and do not resize a view.
#'
#' @name clstats-cpp
#' @examples
#' list.files(system.file("include", package = "clstats"), recursive = TRUE)
NULL

# For src/r/api.cpp. `wanted` holds the object, whether it must be on the device, its type and the
# request to fill. Returns NULL, or the kind and message of an error.
lend_matrix <- function(wanted) {
  x <- wanted[[1L]]
  family <- if (wanted[[2L]]) "vclMatrix" else "gpuMatrix"
  lend <- function() {
    if (!inherits(x, family) || describe(x@address)$on_device != wanted[[2L]]) {
      abort("type", sprintf("A %s is needed, not %s.", family, show_value(x)))
    }
    if (type_of(x) != wanted[[3L]]) {
      abort("type", sprintf(
        "A matrix of type \"%s\" is needed, not one of type \"%s\".", wanted[[3L]], type_of(x)
      ))
    }
    .Call(cpp_lend, x@address, wanted[[4L]])
  }
  tryCatch(lend(), error = function(error) {
    ours <- inherits(error, "clstats_error")
    kind <- if (ours) sub("clstats_error_", "", class(error)[[1L]]) else "internal"
    c(kind, conditionMessage(error))
  })
}
