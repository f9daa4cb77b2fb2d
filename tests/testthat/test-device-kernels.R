# A driver with double precision accepts a stray double in a float kernel, so clang stands in for
# one without.
complaints <- function(source, options = character(), fp64 = FALSE) {
  clang_complaints(source, c("-target", "spir64", "-fsyntax-only", options), fp64)
}

# A device without double precision is never given these files.
double_only <- c(
  "linalg/bisection", "linalg/secular", "linalg/secular_arguments",
  "random/fisher", "tile/forms/mma", "tile/forms/vector", "pairwise/metrics/angle",
  "pairwise/metrics/gram", "pairwise/metrics/dot_product", "pairwise/metrics/gram_missing",
  "pairwise/metrics/overlap", "pairwise/expand", "pairwise/prefilter", "pairwise/rounding",
  "pairwise/choose_centre", "pairwise/mark_centres", "pairwise/strands"
)
double_only_folders <- "^tile/(narrow|residues)/"

# The catalogue reaches these only on a CPU device.
for_processors <- c("linalg/cholesky", "linalg/batch/cholesky_serial")

test_that("clang notices a double literal or type", {
  kernel <- function(value) sprintf("__kernel void f(__global float* x) { *x *= %s; }", value)
  expect_identical(complaints(kernel("0.1f")), character())
  expect_match(complaints(kernel("0.1")), "double", all = FALSE)
  expect_match(complaints(kernel("(double)3")), "double", all = FALSE)
})

test_that("every float kernel compiles for a device without double precision", {
  skip_without_device("float")
  find_clang()
  ran <- in_r_with_helpers(function() {
    list(found = run_catalogue("vclMatrix", "float"), programs = clstats:::built_programs())
  }, env = c(CLSTATS_HIDE_FP64 = "1"))
  expect_identical(ran$found, character())
  used <- character()
  for (id in ran$programs) {
    program <- read_program(id)
    said <- complaints(program$source, c("-DUSES_DOUBLE=0", program$options))
    expect_identical(said, character(), info = id)
    used <- c(used, program$files)
  }

  all <- sub("[.]cl$", "", list.files(kernel_dir(), "[.]cl$", recursive = TRUE))
  if (deviceType() == "gpu") all <- setdiff(all, for_processors)
  expect_identical(
    setdiff(all[!grepl(double_only_folders, all)], c(used, double_only)), character(),
    info = "Add an operation that uses each of these files to the catalogue in helper-catalogue.R."
  )
})

# What goes wrong in these operations, on PoCL with the variables `...` and empty caches.
catalogue_on_pocl <- function(operations, ..., form = NULL) {
  skip_without_pocl()
  skip_without_device("double")
  in_r_with_helpers(function(operations, form) {
    options(clstats.cache_dir = "", clstats.form = form)
    setContext(grep("pocl", listContexts()$platform, ignore.case = TRUE)[[1L]])
    run_catalogue("vclMatrix", "double", catalogue[operations], catalogue_data(order = 70L))
  }, list(operations, form), c(POCL_CACHE_DIR = withr::local_tempdir(), ...))
}

test_that("loops that hold barriers are right however PoCL forms its work-groups", {
  operations <- c("determinant", "cholesky", "eigen", "product")
  found <- catalogue_on_pocl(operations, POCL_WORK_GROUP_METHOD = "loops", form = "portable")
  expect_identical(found, character())
})

test_that("elimination needs work-groups of two items, and says so", {
  expect_identical(catalogue_on_pocl("determinant", POCL_MAX_WORK_GROUP_SIZE = "2"), character())
  found <- catalogue_on_pocl("determinant", POCL_MAX_WORK_GROUP_SIZE = "1")
  expect_match(found, "groups of one item")
})

test_that("work-groups keep to each kernel's own limit, below the device's", {
  skip_without_device("float")
  some <- c("transpose", "integers", "scan", "neighbours", "complete", "solve", "least_squares")
  found <- in_faulty_r(function(operations) {
    .C("limit_groups", 24L, PACKAGE = "faults")
    options(clstats.form = "portable")
    run_catalogue("vclMatrix", "float", catalogue[operations])
  }, list(if (every_variant()) setdiff(names(catalogue), "custom") else some))
  expect_identical(found, character())
})

test_that("whole quotients and roots are exact on a device that divides by reciprocals", {
  skip_without_device("float")
  seen <- in_r_with_helpers(function(folder) {
    local_kernels(folder, "common", function(lines) {
      source <- sub("rough = a / b", "rough = a * (1 / b)", lines, fixed = TRUE)
      source <- sub("rough = sqrt(a)", "rough = sqrt(a) * 1.0000002f", source, fixed = TRUE)
      stopifnot(sum(source != lines) == 2L)
      c("#undef ROUGH_DIVISION", "#define ROUGH_DIVISION 1", source)
    })
    inexact_results()
  }, list(withr::local_tempdir()))
  expect_identical(seen, character())
})

test_that("users' kernels can include the generator", {
  folder <- system.file("include", package = "clstats")
  skip_or_fail_if(folder == "", "installed without headers")
  header <- readLines(file.path(folder, "clstats", "mrg31k3p.cl"))
  example <- sub("^//", "", grep("^//   ", header, value = TRUE))
  expect_match(example, "__kernel", all = FALSE)
  expect_identical(complaints(example, c("-I", folder)), character())
  in_double <- sub("mrg31k3p_float", "mrg31k3p_double", example)
  expect_identical(complaints(in_double, c("-I", folder), fp64 = TRUE), character())
})
