#' Coming from gpuR and clrng
#'
#' A script written for gpuR or clrng runs after its `library()` line is changed. Where those
#' packages gave a wrong value, refused, or differed from base R, clstats does as base R does. These
#' are the differences that a script can notice.
#'
#' @section Loading and devices:
#' * Attaching sets no option, opens no device and prints only R's note on `ifelse`, `pmax` and
#'   `pmin`. The package loads without an OpenCL driver.
#' * The first context is that of the best GPU, not context 1.
#' * Errors have [classes][clstats-package] and other wording.
#'
#' @section Types:
#' * Doubles stay double. For gpuR's default, set `options(gpuR.default.type = "float")`.
#' * Logical data stay logical, in classes with the prefix `l`, and `NA` is kept in every type.
#' * Mixed types are widened, and mixed families give a `vclMatrix`.
#' * `/`, `^`, products and mathematical functions of integers give double. Integer overflow gives
#'   `NA` with a warning. A scalar is not truncated first.
#' * Assigning a wider value widens the object.
#'
#' @section Construction and subscripts:
#' * Dimnames are kept, and carried to results. Data frames and tables are accepted.
#' * Data are recycled, and an explicit `NA` gives missing values, not zeros.
#' * Every kind of subscript works, and `A[i, j]` drops dimensions unless `drop = FALSE`.
#' * `A[] <- v` and `v[] <- A` go column by column. `as.vclVector(A)` still goes row by row.
#' * Printing shows the size, type and device, and a corner of any object.
#' * Objects survive [saveRDS()].
#'
#' @section Results:
#' * [dist()] has all methods of [stats::dist()], its rules for `NA`, and no cancellation.
#'   `distance(x, x)` does not warn.
#' * Operands are recycled, and matrices that do not conform are an error. Comparisons give objects
#'   of this package, which `[]` turns into R's.
#' * `na.rm` is honoured, and `cov(x, y)` is the cross-covariance.
#' * [eigen()] and [svd()] sort their values, and take the shapes that base R takes. [solve()] and
#'   [det()] pivot. Singular and indefinite matrices are errors.
#' * [qr()] takes any shape, has `rank` and `pivot`, and gives base R's signs.
#' * [hclust()] takes the result of `dist()`. Other functions need `as.dist()`, as in gpuR.
#' * `scale()` and `backsolve()` run on the device. `scale()` gives a matrix of this package.
#'
#' @section Random numbers:
#' * With the same streams and `Nglobal`, the numbers are clrng's. `streams` may be left out, and
#'   [set.seed()] then decides the numbers.
#' * [setBaseCreator()] takes effect at any time, and recycles a short seed. A `.Random.seed.clrng`
#'   is honoured but never written, so assigning the same variable to it again has no effect. The
#'   options `clrng.Nglobal` and `clrng.type` are never set.
#' * [fisher.sim()] takes R's tables, and needs a device with double precision. [qqnormGpu()] has
#'   the plotting positions of [qqnorm()].
#' * The data sets `month` and `week` are not included.
#'
#' @section Custom kernels and C++:
#' * [custom_opencl()] returns its function, and assigns it in the caller's environment. It needs no
#'   C++ compiler. Kernels work on copies, so an `"IN"` argument never changes.
#' * The grid's rank is the highest dimension that a kernel asks for, not its number of calls to
#'   `get_global_id`. Kernels with `__local` parameters or a third dimension are refused.
#' * Complex matrices of both families can be built, and have [arithmetic][clstats-complex].
#' * The [C++ headers][clstats-cpp] are this package's own, so code for gpuR's must be adapted.
#'
#' @section Differences from base R that remain:
#' * Objects are [references][clstats-classes].
#' * `rowSums()` and its relatives, `diag()`, the values of `eigen()` and `svd()`, and the product
#'   of a matrix and a vector of this package are vectors of this package, as in gpuR.
#' * `is.matrix()`, `is.vector()` and `is.double()` are `FALSE`, and there are no arrays of more
#'   than two dimensions.
#' * Functions without methods need `x[]`. Among them are `%in%`, `rank()`, `lm()`, `dnorm()` and
#'   the subscripts of R objects. `sprintf()` formats only the first element without it.
#' * Objects of the Matrix package need `as.matrix()` before they meet those of this one.
#' * Where `NA` meets `NaN`, either may result. The type of `ifelse()` does not depend on `test`.
#' * In `cor()`, `sd()` and `scale()`, sums of squares must fit the type. `digamma()` has only
#'   absolute accuracy near its roots. Arithmetic drops the attributes that `scale()` adds.
#' * Spearman's and Kendall's correlations are refused.
#' * An error in an argument of an S4 generic, as in `dist(gpuMatrix(iris))`, keeps its message but
#'   not its class.
#'
#' @name clstats-migration
NULL
