#' Distances and matrix statistics on any OpenCL device
#'
#' Wrap data in [gpuMatrix()] or [vclMatrix()], and functions such as [dist()] run on a graphics
#' card, or on another OpenCL device, and give the answers of base R. See [contexts] for choosing
#' the device, [clstats-options] for limits on memory and threads, and [clstats-migration] if you
#' come from gpuR. If a device is missing or fails, [clstats_doctor()] says why.
#'
#' @section Errors:
#' Errors have the class `clstats_error`, and one that names their kind: `clstats_error_` followed
#' by `argument`, `type`, `shape`, `index`, `option`, `device`, `context`, `memory`, `fork`,
#' `build`, `saved`, `singular`, `indefinite`, `nonfinite`, `convergence`, `worker` or `internal`.
#' Warnings have the class `clstats_warning`.
#'
#' After an error or an interrupt, the inputs are intact. An object that the call writes to in
#' place, as [inplace()] and [gemm()] do, may be partly written.
#'
#' R drops the class of an error that arises in an argument of an S4 generic, as in
#' `dist(vclMatrix(x))`. To catch it by class, assign the argument first.
#'
#' @section Parallel processes:
#' A process forked after its parent has used OpenCL, as by [parallel::mclapply()], cannot reach
#' the device, and gets an error. Workers that start afresh, as those of [parallel::makeCluster()]
#' do, can use it. See [clstats-workers].
#'
#' @useDynLib clstats, .registration = TRUE
#' @import methods
#' @importFrom Rcpp evalCpp
#' @keywords internal
"_PACKAGE"

# What belongs to this R process: the current context, the devices found, and so on.
state <- new.env(parent = emptyenv())
