# Only NVIDIA's driver builds the kernels that have inline PTX, so clang takes them as far as PTX.
# That checks the OpenCL C, and the operands and constraints of each asm, but not its instruction.

# An asm's text passes through unread, so the oldest target with these instructions serves for all.
to_ptx <- function(source, options = character(), fp64 = TRUE) {
  output <- withr::local_tempfile(fileext = ".ptx")
  flags <- c(
    "-target", "nvptx64-nvidia-nvcl", "-march=sm_80", "-O0", "-S", "-o", output,
    "-fasm", # NVIDIA's compiler has this keyword.
    paste0("-DUSES_DOUBLE=", as.integer(fp64)), options
  )
  said <- clang_complaints(source, flags, fp64)
  list(complaints = said, ptx = if (file.exists(output)) readLines(output) else character())
}

expect_emits <- function(program, instructions, fp64 = TRUE) {
  built <- to_ptx(program$source, program$options, fp64)
  id <- paste(c(program$options, program$files), collapse = " ")
  expect_identical(built$complaints, character(), info = id)
  emitted <- vapply(instructions, function(text) any(grepl(text, built$ptx, fixed = TRUE)), NA)
  expect_identical(instructions[!emitted], character(), info = id)
}

test_that("clang notices a wrong constraint or operand of an asm", {
  said <- function(asm) {
    to_ptx(sprintf("__kernel void f(__global double* x, int n) { asm volatile(%s); }", asm))[[1L]]
  }
  expect_identical(said('"neg.f64 %0, %0;" : "+d"(*x)'), character())
  expect_match(said('"neg.f64 %0, %0;" : "+q"(*x)'), "constraint", all = FALSE)
  expect_match(said('"neg.f64 %0, %1;" : "=d"(*x)'), "operand", all = FALSE)
  # Only the back end sees that this is not a constant.
  expect_match(said('"cp.async.wait_group %0;" :: "n"(n)'), "constraint", all = FALSE)
})

mma_shapes <- c("nvidia-8.0" = "mma.sync.aligned.m8n8k", "nvidia-9.0" = "mma.sync.aligned.m16n8k")
for (architecture in names(mma_shapes)) {
  test_that(paste("every tensor-core program compiles for", architecture), {
    skip_on_cran()
    find_clang()
    skip_without_device("double")
    programs <- tile_programs(architecture)
    expect_gt(length(programs), 0L)
    for (id in programs) expect_emits(read_program(id), c(mma_shapes[[architecture]], "cp.async"))
  })
}

for (type in real_types) {
  test_that(paste("the LU panel with maxima over warps compiles in", type), {
    skip_without_device(type)
    skip_on_cran()
    find_clang()
    in_blocks(determinant(vclMatrix(diag(3), type = type)))
    ids <- grep(sprintf("=%s .* linalg/lu( |$)", type), clstats:::built_programs(), value = TRUE)
    program <- read_program(ids[[1L]])
    on_nvidia <- c("-DWARP_MAXIMA=1", "-DGROUP=256", "-DPANEL=32")
    places <- match(sub("=.*", "", on_nvidia), sub("=.*", "", program$options))
    program$options[places] <- on_nvidia
    expect_emits(program, c("redux.sync.max", "ld.volatile.global"), fp64 = type == "double")
  })
}

test_that("the reductions with chained phases compile", {
  skip_without_device("float")
  skip_on_cran()
  find_clang()
  withr::local_options(clstats.form = "portable")
  x <- vclMatrix(diag(3), type = "float")
  eigen(x, TRUE)
  svd(x)
  ids <- grep("=float .*SERIAL=0 -DCHAINED=0", clstats:::built_programs(), value = TRUE)
  expect_length(ids, 2L)
  for (id in sub("CHAINED=0", "CHAINED=1", ids)) {
    expect_emits(read_program(id), c("ld.acquire.gpu", "red.release.gpu"), fp64 = FALSE)
  }
})

test_that("Canberra's quotient by Newton's steps compiles", {
  skip_without_device("double")
  skip_on_cran()
  find_clang()
  withr::local_options(clstats.form = "portable")
  dist(vclMatrix(diag(3)), "canberra")
  ids <- grep("REAL=double .*canberra_finite.*portable", clstats:::built_programs(), value = TRUE)
  program <- read_program(ids[[1L]])
  program$options <- c(program$options, "-D__NV_CL_C_VERSION=120")
  expect_emits(program, "rcp.approx.ftz.f64")
})

test_that("the scan that looks back and the sort that votes compile", {
  skip_without_device("double")
  skip_on_cran()
  find_clang()
  withr::local_options(clstats.form = "portable")
  order(vclVector(c(random_matrix(5000L, 1L))))
  with_ptx <- function(option) {
    id <- grep(paste0(option, "=0"), clstats:::built_programs(), value = TRUE)[[1L]]
    read_program(sub(paste0(option, "=0"), paste0(option, "=1"), id))
  }
  expect_emits(with_ptx("-DLOOK_BACK"), c("ld.acquire.gpu", "st.release.gpu", "trap"))
  expect_emits(with_ptx("-DWARP_VOTES"), c("vote.sync.ballot", "bar.warp.sync"))
})

narrow_instructions <- list(
  wgmma = c("wgmma.mma_async", "cp.async.bulk", "mbarrier.try_wait"),
  mma = c("mma.sync.aligned.m16n8k", "ldmatrix", "cp.async.cg")
)
test_that("every program of the narrow loop compiles in the tensor-core forms", {
  skip_without_device("double")
  skip_on_cran()
  find_clang()
  withr::local_options(clstats.narrow = "portable")
  x <- vclMatrix(random_matrix(3L, 40L))
  dist(x)
  knnGpu(x, k = 1L)
  kmeansGpu(x, 2L)
  dbscanGpu(x, 1, 2L)
  built <- clstats:::built_programs()
  loops <- grep("narrow/forms/portable", built, value = TRUE)
  expect_gte(length(loops), 4L)
  for (form in names(narrow_instructions)) {
    ids <- sub("-DSTAGES=[0-9]+", "-DSTAGES=3", loops)
    ids <- sub("forms/portable", paste0("forms/", form), ids)
    for (id in ids) expect_emits(read_program(id), narrow_instructions[[form]])
  }

  last_with <- function(part) utils::tail(grep(part, built, value = TRUE), 1L)
  split <- last_with("MODULI=[1-9].* tile/residues/split")
  expect_emits(read_program(sub("-DDP4A=0", "-DDP4A=1", split)), "dp4a")
  gram <- last_with("ROOTED=1.*metrics/gram .*residues/rebuild")
  expect_emits(read_program(paste("-D__NV_CL_C_VERSION=120", gram)), "rsqrt.approx")
})

test_that("no other kernel has inline PTX", {
  folder <- clstats:::kernel_dir()
  files <- list.files(folder, "[.]cl$", recursive = TRUE)
  has_asm <- function(file) any(grepl("\\b(__)?asm(__)?\\b", readLines(file.path(folder, file))))
  expect_setequal(Filter(has_asm, files), c(
    "linalg/lu.cl", "tile/forms/mma.cl", "tile/narrow/forms/mma.cl", "tile/narrow/forms/wgmma.cl",
    "tile/residues/split.cl", "pairwise/metrics/dot_product.cl",
    "pairwise/metrics/quotient.cl",
    "linalg/two_sided.cl",
    "elementwise/scan.cl", "elementwise/sort/radix.cl"
  ))
})
