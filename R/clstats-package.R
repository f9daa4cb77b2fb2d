#' Distances and matrix statistics on any OpenCL device
#'
#' Wrap data in [gpuMatrix()] or [vclMatrix()], and functions such as [dist()] run on a graphics
#' card, or on another OpenCL device, and give the answers of base R. `x[]` brings values back.
#' If a device is missing or fails, [clstats_doctor()] says why. If you come from gpuR or clrng, see
#' [clstats-migration].
#'
#' @section Matrices and vectors:
#' * Make them: [gpuMatrix()] and [vclMatrix()], [gpuVector()] and [vclVector()]; their
#'   [classes][clstats-classes], [complex][clstats-complex] ones, and [printing][clstats-printing].
#' * Take them apart and change them: [subscripts][clstats-indexing],
#'   [assignment][clstats-assignment], [copies and views][views], [diagonals][clstats-diagonals],
#'   [cbind() and rbind()][clstats-binding], and [permute()].
#' * Compute element by element: [arithmetic][clstats-arithmetic],
#'   [ifelse() and pmax()][clstats-choosing], [`outer()`][clstats-outer],
#'   [special functions][clstats-special], and [distributions][clstats-distributions].
#' * Use [sparse matrices][clstats-sparse] of the Matrix package without making them dense.
#'
#' @section Describe data:
#' * Summarise [all elements][clstats-summaries], [rows and columns][clstats-margins], or
#'   [groups][clstats-rowsum].
#' * [Sort and rank][clstats-order], and find [medians and quantiles][clstats-quantile].
#' * [Centre and scale][clstats-sweep], and find [covariances and correlations][clstats-cov], also
#'   [with weights][clstats-weighted].
#'
#' @section Distances and neighbours:
#' * [dist()] and [distance()] store them, [by name][clstats-distances] or
#'   [by your own function][clstats-distance-functions].
#' * [distLazy()] and [distApply()] serve those that fit nowhere.
#' * [knnGpu()] finds nearest neighbours.
#'
#' @section Clusters, ordination and tests:
#' * Cluster: [kmeansGpu()], [dbscanGpu()] or [`hclust()`][clstats-hclust], and judge the result by
#'   [silhouettes][clstats-silhouette].
#' * Ordinate: [`prcomp()`][clstats-prcomp] and [`cmdscale()`][clstats-cmdscale], or [svdsGpu()] for
#'   long or sparse data.
#' * Test distances [by permutation][clstats-permutations]: [permanovaGpu()], [mantelGpu()] and
#'   [anosimGpu()].
#'
#' @section Matrix algebra:
#' * Multiply: [products and gemm()][clstats-products], and
#'   [`kronecker()`][clstats-kronecker].
#' * Factor and solve: [solve() and det()][clstats-solve], [`chol()`][clstats-chol],
#'   [`qr()`][clstats-qr], and [eigen() and svd()][clstats-spectral].
#' * Do so for [many small matrices at once][clstats-batches]: [cholBatch()] and its kin.
#' * Find a few eigenvalues or singular values: [eigsGpu()] and [svdsGpu()].
#' * Measure: [`norm()`][clstats-norm] and [`rcond()`][clstats-rcond].
#' * Make the covariance of a Gaussian process: [maternGpu()].
#'
#' @section Simulation:
#' * Draw from the [uniform, normal and exponential][random] and from
#'   [other distributions][variates], or with [sampleGpu()]. [Streams][streams] make it repeatable.
#' * [fisher.sim()] is Fisher's exact test, and [qqnormGpu()] a normal quantile plot.
#'
#' @section Devices, and other code:
#' * [Choose][contexts] and [describe][devices] the device or [the machine][get_system_info], set
#'   [limits][clstats-options] on memory and threads, and use [several devices][clstats-workers].
#' * See which functions [run on the host][clstats-host], and which
#'   [share a name][clstats-masks] with another package's.
#' * Run your own kernels with [custom_opencl()], use matrices [from C++][clstats-cpp], and
#'   [skip tests][skips] that need a device.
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
