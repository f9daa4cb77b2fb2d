#' Coming from gpuR and clrng
#'
#' A script written for gpuR or clrng runs after its `library()` line, and any `gpuR::` or
#' `clrng::`, is changed. Where those packages gave a wrong value, refused, or differed from base R,
#' clstats does as base R does. These are the differences that a script can notice.
#'
#' @section Loading and devices:
#' * Attaching opens no device, and prints nothing. The package loads without an OpenCL driver.
#' * No option is set or overwritten. `gpuR.default.type`, `clrng.Nglobal` and `clrng.type` are
#'   honoured, but `getOption()` gives `NULL` for them until you set them. So write
#'   `prod(getOption("clrng.Nglobal", c(16, 8)))`.
#' * The first context is that of the best GPU, not context 1.
#' * Errors have [classes][clstats-package] and other wording. Mixing two contexts, using a device
#'   in a forked child, and running out of memory are such errors.
#' * Plain R objects get base R's answers from every function, `pmax(na.rm = TRUE)` included.
#'
#' @section Types and classes:
#' * Doubles stay double. For gpuR's default, set `options(gpuR.default.type = "float")`. A device
#'   without double precision uses float, and says so once.
#' * Logical data stay logical, in classes with the prefix `l`, and `NA` is kept in every type.
#' * Mixed types are widened, and mixed families give a `vclMatrix`.
#' * Every function takes integers. `/`, `^`, products and mathematical functions of them give
#'   double. Integer overflow gives `NA` with a warning. A scalar is not truncated first.
#' * Assigning a wider value widens the object.
#' * The virtual [classes][clstats-classes] `clMatrix`, `clVector` and `clArray` replace the union
#'   `gpuRmatrix`. A `dvclVectorSlice` is a `dvclVector`, and likewise for the other types.
#' * Complex matrices of both families can be built, and have [arithmetic][clstats-complex].
#'
#' @section Construction:
#' * Dimnames and names are kept by `A[]` and `deepcopy()`, and carried to results. Data frames,
#'   tables and logical vectors are accepted.
#' * Data are recycled, and an explicit `NA` gives missing values, not zeros. A vector without
#'   `nrow` and `ncol` becomes one column, and an extent may be 0.
#' * Doubles are truncated for `type = "integer"`, whatever their shape. Lengths, bounds and
#'   `ctx_id` may be whole doubles.
#' * An unknown argument of a constructor is an error.
#' * `as.gpuMatrix()`, `vclVector(A, col = j)` and `vclVector(A, row = i)` work, and
#'   `as.gpuVector()` honours `type`. `as.vclVector(A, shared = TRUE)` has no padding.
#' * Printing shows the size, type and device, and a corner of any object.
#' * Objects survive [saveRDS()].
#'
#' @section Subscripts and changes in place:
#' * [Assignment][clstats-assignment] writes in place, with one message unless
#'   `options(clstats.assign = "reference")` is set. In a package, it does so only if the
#'   DESCRIPTION names clstats.
#' * Every kind of subscript works, and `A[i, j]` drops dimensions unless `drop = FALSE`.
#' * A row or column out of bounds is an error. Past the end of a vector, reading gives `NA` and
#'   writing makes a longer one.
#' * Assigned values are recycled, and may be R's or of either family. That goes for `diag<-` too.
#' * `A[] <- v` and `v[] <- A` go column by column. `as.vclVector(A)` still goes row by row.
#' * [block()], [slice()] and [permute()] take both families and all types but complex. `permute()`
#'   also reorders columns, and does reorder vectors.
#' * [inplace()] knows a function by its value, not by its name in the call, and takes more of them.
#'
#' @section Results:
#' * Operands are recycled, and matrices that do not conform are an error. Comparisons give objects
#'   of this package, which `[]` turns into R's.
#' * All of [Ops], [Math] and [Summary] work, as do `mean()`, `cor()` and `which()`. `na.rm` and
#'   further arguments count, and `NA` is not skipped without it.
#' * `vclMatrix %*% vclVector` is a `vclVector`, and a vector times a matrix has an element for each
#'   column.
#' * [dist()] has all methods of [stats::dist()], its rules for `NA`, and no cancellation. `p`
#'   counts, and `diag` and `upper` reach `as.dist()`. `distance(x, x)` does not warn.
#' * [hclust()] takes the result of `dist()`. So do other packages' functions that take a square
#'   matrix of distances. The rest need `as.dist()`, as in gpuR, and warn or stop without it.
#' * `cov(x, y)` is the cross-covariance, and `use` is honoured.
#' * [eigen()] and [svd()] sort their values, and take the shapes that base R takes. `symmetric` may
#'   be left out, `nu` and `nv` count, and with `only.values` the `vectors` are `NULL`.
#' * [solve()] and [det()] pivot. Singular and indefinite matrices are errors. A right side may be a
#'   vector of this package, and one of R values is solved on the device too.
#' * [qr()] takes any shape, moves dependent columns to the end, has `rank` and `pivot`, and gives
#'   base R's signs. `complete` counts. `chol(upper = FALSE)` warns, and gives the upper factor.
#' * `scale()`, `prcomp()` and `backsolve()` run on the device. `scale()` gives a matrix of this
#'   package, as does `backsolve()` for a right side that is one.
#'
#' @section Random numbers:
#' * With the same streams and `Nglobal`, the numbers are clrng's. The exception is where clrng's
#'   surplus draws overwrote other cells, which needs an `Nglobal[2]` that does not divide 128.
#' * `streams` may be left out, and [set.seed()] then decides the numbers. Streams that are not
#'   integers, or hold an invalid state such as zeros, are an error.
#' * [setBaseCreator()] takes effect at any time. clrng ignored it once a stream existed, so to
#'   repeat an old run, delete such later calls. A short `initial` is recycled, with a warning.
#'   For a single number there is `seed`. Workers warn of [streams] that they may have in common.
#' * A `.Random.seed.clrng` is honoured but never written, so assigning the same variable to it
#'   again has no effect.
#' * The default type is double on every device that has it, also on macOS.
#' * [fisher.sim()] takes R's tables and any type, and its result also has `alternative`. It counts
#'   in double and without overflow, so p-values differ where clrng's were wrong: for
#'   `type = "float"`, and for counts above about 46,000. Too few streams, or one row or column, are
#'   errors. Spare streams give no warning.
#' * `fisher.sim()` and [logfactSum()] need a device with double precision.
#' * [qqnormGpu()] has the plotting positions of [qqnorm()]. It and `logfactSum()` ignore `Nglobal`.
#' * `verbose` gives one message. [get_system_info()] says `"none"` where there is no GPU.
#' * The data sets `month` and `week` are not included.
#'
#' @section Custom kernels and C++:
#' * [custom_opencl()] returns its function, and assigns it in the caller's environment. It needs no
#'   C++ compiler. Kernels work on copies, so an `"IN"` argument never changes.
#' * The grid's rank is the highest dimension that a kernel asks for, not its number of calls to
#'   `get_global_id`. Kernels with `__local` parameters or a third dimension are refused.
#' * The [C++ headers][clstats-cpp] are this package's own, so code for gpuR's must be adapted.
#'
#' @section Differences from base R that remain:
#' * Objects are [references][clstats-assignment] unless you set `options(clstats.assign = "copy")`,
#'   and `identical()` always compares them as such.
#' * `rowSums()` and its relatives, `diag()`, the values of `eigen()` and `svd()`, and the product
#'   of a matrix and a vector of this package are vectors of this package, as in gpuR. `dist()`
#'   gives a square matrix, whose `length()`, `mean()` or `hist()` is not that of `as.dist(d)`.
#' * `is.matrix()`, `is.vector()` and `is.double()` are `FALSE`. There are no arrays of more than
#'   two dimensions, and a list of dimnames that holds nothing is dropped. [dist()] says when
#'   `is.matrix()` is `TRUE`.
#' * `is.complex()` is `FALSE` too. Use `inherits(x, "clComplex")`.
#' * Functions without methods stop, and need `x[]`. Among them are `if`, `for`, `%in%`, `lm()`,
#'   `dweibull()`, `sprintf()` and the subscripts of R objects. So do `sum()`, `max()` and the like,
#'   unless the object comes first.
#' * A function given to `optim()` or `nlm()` must return R values, or they stop. `nlminb()` only
#'   warns of "NA/NaN function evaluation", and returns its start.
#' * The signs of eigenvectors, singular vectors and principal components may differ.
#' * Where `NA` meets `NaN`, either may result. On some graphics cards, a product of floats gives
#'   `NaN` for `NA`.
#' * The type of `ifelse()` does not depend on `test`.
#' * R's doubles are rounded to float when they meet a float object, in comparisons too. The sum
#'   or product of floats has the range of a float, although it is returned as a double.
#' * `digamma()` has only absolute accuracy near its roots. Arithmetic drops the attributes that
#'   `scale()` adds.
#' * Missing and infinite values in the matrix of `solve()` and `rcond()` are refused.
#' * `solve()` and `rcond()` detect collinear columns that base R's estimate of the condition now
#'   and then misses.
#' * An error in an argument of an S4 generic, as in `dist(gpuMatrix(iris))`, keeps its message but
#'   not its class.
#'
#' @section Where base R differs without an error:
#' Other functions of base and stats give base R's result or stop. In these cases R gives a package
#' no way to step in, so write `x[]`:
#'
#' * `c(1, x)` and `c(NULL, x)` give a list, because `c()` looks only at its first argument. So do
#'   `unlist()`, `simplify2array()`, `sapply()`, `replicate()` and `apply()` when the values to be
#'   joined are objects of this package. `unique()` of a list compares them as references.
#' * An object given as an option is misread, as in `fft(z, inverse = x)`, `dpois(1, 2, log = x)` or
#'   `rep(1, 2, length.out = x)`.
#' * `class()`, `mode()`, `attributes()`, `unclass()`, `deparse()`, `identical()` and the tests
#'   `is.atomic()`, `is.integer()` and so on describe the object, not its values. Setting its class
#'   leaves an object that cannot be used.
#' * Another package's code gets base R's own functions, not the [masks][clstats-masks]. There
#'   `append(1, x)` gives a list, `all.equal(1, x)` finds differences, and `isTRUE(x)` is `FALSE`.
#'   `I()`, `noquote()`, `Pair()` and `spec.taper()` give an object that cannot be used.
#'   `backsolve()`, `forwardsolve()` and `qr.solve()` give the right values but may drop dimensions
#'   or names, and `pmax()` and `pmin()` of logicals stay logical.
#'
#' @section Distances in other packages:
#' A few functions take the square `d[]` but not the result `d` of [dist()], because they ask it
#' nothing that a package can answer. They stop, so give them `d[]`:
#'
#' * `energy::D_center()`, `U_center()`, `U_product()`, `dcovU_stats()` and `calc_dist()` start with
#'   compiled code.
#' * `energy::mvnorm.test()` and its relatives call R's own `var()`.
#' * `dbscan::glosh()` looks at the class.
#'
#' A function that only takes a summary, such as `cluster::meanabsdev()`, gives without a warning
#' what it gives for the square, where each distance counts twice. `energy::is.dmatrix(d)` is
#' `TRUE`, as for the square.
#'
#' @name clstats-migration
NULL
