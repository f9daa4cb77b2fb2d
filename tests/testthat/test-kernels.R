# A driver with double precision accepts a stray double in a float kernel, so clang stands in for
# one without.
find_clang <- function() {
  found <- Sys.which(c("clang", paste0("clang-", 30:11)))
  found <- found[nzchar(found)]
  if (length(found) == 0L && nzchar(Sys.getenv("CLSTATS_REQUIRE_DEVICE"))) {
    stop("There is no clang, but CLSTATS_REQUIRE_DEVICE is set.", call. = FALSE)
  }
  skip_if(length(found) == 0L, "no clang")
  found[[1L]]
}

# What clang objects to. A double literal is only a warning, so warnings count.
complaints <- function(source, options = character(), fp64 = FALSE) {
  file <- withr::local_tempfile(fileext = ".cl")
  writeLines(source, file)
  flags <- c(
    "-x", "cl", "-cl-std=CL1.2", "-target", "spir64", "-fsyntax-only", "-Werror",
    "-Wno-constant-logical-operand", # Build options are constants.
    "-Xclang", paste0("-cl-ext=", if (fp64) "+" else "-", "cl_khr_fp64"), options, file
  )
  said <- suppressWarnings(system2(find_clang(), shQuote(flags), stdout = TRUE, stderr = TRUE))
  c(said, attr(said, "status"))
}

# Between them, these calls must build a program from every file of kernels.
use_every_kernel <- function() {
  options(gpuR.default.type = "float")
  x <- vclMatrix(matrix(c(NA, 1:59 / 7), 20))
  x %*% t(x)
  for (method in c("euclidean", "maximum", "canberra", "binary")) dist(x, method)
  dist(x, "minkowski", p = 2.5)
  list(knnGpu(x * 1e30, k = 2), hclust(dist(block(x, 2, 20, 1, 3), "cosine")))
  crossprod(vclMatrix(1, 2e4, 2))
  x %*% vclVector(c(1, 2, 3))
  list(sum(exp(x)), prod(x), max(x), cumsum(x), which(x > 1), x[c(3, 1), ])
  square <- vclMatrix(c(2, 1, 1, 2), 2)
  list(chol(square), det(square), qr(square), eigen(square))
  vclMatrix(1i, 2, 2) / square

  streams <- createStreamsGpu()
  list(runifGpu(2, streams), runifGpu(2, max = 2), runifGpu(2, type = "integer"))
  list(rnormGpu(2), rexpGpu(2))
  grDevices::pdf(NULL)
  qqnormGpu(1:3)
  clstats:::built_programs()
}

# A device without double precision is never given these files.
double_only <- c(
  "fisher", "forms/matrix", "forms/vector", "metrics/angle", "metrics/gram", "metrics/product"
)

test_that("clang notices a double literal or type", {
  kernel <- function(value) sprintf("__kernel void f(__global float* x) { *x *= %s; }", value)
  expect_identical(complaints(kernel("0.1f")), character())
  expect_match(complaints(kernel("0.1")), "double", all = FALSE)
  expect_match(complaints(kernel("(double)3")), "double", all = FALSE)
})

test_that("every float kernel compiles for a device without double precision", {
  skip_without_device("float")
  find_clang()
  programs <- strsplit(trimws(in_fresh_r(use_every_kernel, env = c(CLSTATS_HIDE_FP64 = "1"))), " ")
  used <- character()
  for (words in programs) {
    files <- words[!startsWith(words, "-D")]
    source <- unlist(lapply(file.path(kernel_dir(), paste0(files, ".cl")), readLines))
    said <- complaints(source, c("-DUSES_DOUBLE=0", setdiff(words, files)))
    expect_identical(said, character(), info = paste(words, collapse = " "))
    used <- c(used, files)
  }

  all <- sub("[.]cl$", "", list.files(kernel_dir(), "[.]cl$", recursive = TRUE))
  expect_identical(
    setdiff(all, c(used, double_only)), character(),
    info = "Add a call that uses each of these files to use_every_kernel()."
  )
})

test_that("users' kernels can include the generator", {
  folder <- system.file("include", package = "clstats")
  skip_if(folder == "", "installed without headers")
  header <- readLines(file.path(folder, "clstats", "mrg31k3p.cl"))
  example <- sub("^//", "", grep("^//   ", header, value = TRUE))
  expect_match(example, "__kernel", all = FALSE)
  expect_identical(complaints(example, c("-I", folder)), character())
  in_double <- sub("mrg31k3p_float", "mrg31k3p_double", example)
  expect_identical(complaints(in_double, c("-I", folder), fp64 = TRUE), character())
})
