# Runs a small kernel in a fresh R, and returns how many programs had to be compiled.
compiled_with_cache <- function(folder) {
  seen <- in_fresh_r(function(folder) {
    options(clstats.cache_dir = folder, clstats.cache_pocl = TRUE)
    list(values = vclMatrix(1:9, 3)[c(3, 1), 2], compiled = clstats:::usage()$compiled)
  }, list(folder))
  testthat::expect_identical(seen$values, c(6L, 4L))
  seen$compiled
}

test_that("kernels are cached on disk, and a damaged entry is replaced", {
  skip_without_device("integer")
  folder <- file.path(withr::local_tempdir(), "new", "cache")
  cold <- compiled_with_cache(folder)
  expect_gt(cold, 0)
  expect_identical(compiled_with_cache(folder), 0)

  damages <- list(
    truncated = function(bytes) utils::head(bytes, -100),
    flipped = function(bytes) replace(bytes, length(bytes) - 100, !bytes[length(bytes) - 100])
  )
  for (damage in damages) {
    for (file in list.files(folder, full.names = TRUE)) {
      writeBin(damage(readBin(file, raw(), file.size(file))), file)
    }
    expect_identical(compiled_with_cache(folder), cold)
  }
  expect_identical(compiled_with_cache(folder), 0)
})

test_that("PoCL's programs are left to its own cache", {
  skip_without_pocl()
  folder <- withr::local_tempdir()
  compiled <- in_fresh_r(function(folder) {
    options(clstats.cache_dir = folder)
    setContext(grep("pocl", listContexts()$platform, ignore.case = TRUE)[[1L]])
    vclMatrix(1:9, 3)[c(3, 1), 2]
    clstats:::usage()$compiled
  }, list(folder))
  expect_gt(compiled, 0)
  expect_identical(list.files(folder), character())
})

test_that("a cache that cannot be written costs only time", {
  skip_without_device("integer")
  folder <- withr::local_tempdir()
  Sys.chmod(folder, "555")
  withr::defer(Sys.chmod(folder, "755"))
  expect_gt(compiled_with_cache(folder), 0)
  # Permissions do not stop root, but nobody can make a folder inside a file.
  expect_gt(compiled_with_cache(file.path(withr::local_tempfile(lines = ""), "cache")), 0)
})

test_that("processes can fill one cache at the same time", {
  skip_without_device("integer")
  skip_if_not_installed("callr")
  folder <- withr::local_tempdir()
  writeLines("mine", file.path(folder, "notes.txt"))
  workers <- lapply(1:2, function(worker) {
    callr::r_bg(function(folder) {
      options(clstats.cache_dir = folder, clstats.cache_pocl = TRUE)
      clstats::vclMatrix(1:9, 3)[c(3, 1), 2]
    }, list(folder), user_profile = FALSE)
  })
  for (worker in workers) expect_identical(worker$wait(120000)$get_result(), c(6L, 4L))
  expect_identical(compiled_with_cache(folder), 0)
  expect_identical(grep("[.]clbin$", list.files(folder), value = TRUE, invert = TRUE), "notes.txt")
})

test_that("programs that differ only in generated source are kept apart, in memory and on disk", {
  skip_without_device()
  folder <- withr::local_tempdir()
  fill_both <- function(folder) {
    options(clstats.cache_dir = folder, clstats.cache_pocl = TRUE)
    values <- list(vclMatrix(7L, 2, 3)[], vclMatrix(0.1, 2, 3, type = "double")[])
    list(values = values, programs = clstats:::built_programs(), built = clstats:::usage()$compiled)
  }
  for (built in c(2, 0)) {
    seen <- in_fresh_r(fill_both, list(folder))
    expect_identical(seen$values, list(matrix(7L, 2, 3), matrix(0.1, 2, 3)))
    expect_identical(seen$built, built)
    expect_match(seen$programs, "^ common source:typedef%20u(int|long)%20word; runtime/fill$")
  }
})

test_that("the cache drops its least recently used entries, and no other file", {
  skip_without_device("integer")
  folder <- withr::local_tempdir()
  files <- file.path(folder, c(paste0(strrep(c("a", "b"), 16), ".clbin"), "mine.clbin"))
  for (file in files) writeBin(raw(20e6), file)
  Sys.setFileTime(files, Sys.time() - c(100, 200, 300))
  compiled_with_cache(folder)
  expect_identical(file.exists(files), c(TRUE, FALSE, TRUE))
})

test_that("kernels and tables with CRLF are read from a folder of any name, and share the cache", {
  skip_without_device("integer")
  skip_if_not(l10n_info()[["UTF-8"]], "not a UTF-8 locale")
  folder <- file.path(withr::local_tempdir(), "\u00e9 \u0436 \u6570")
  dir.create(folder)
  file.copy(clstats:::kernel_dir(), folder, recursive = TRUE)
  for (file in list.files(folder, full.names = TRUE, recursive = TRUE)) {
    writeBin(charToRaw(paste0(readLines(file), "\r\n", collapse = "")), file)
  }
  product_with <- function(kernels) {
    in_fresh_r(function(kernels, cache) {
      options(clstats.cache_dir = cache, clstats.cache_pocl = TRUE)
      assign("kernel_dir", kernels, clstats:::state)
      values <- crossprod(vclMatrix(1:4, 2, type = "float"))[]
      list(values = values, compiled = clstats:::usage()$compiled > 0)
    }, list(kernels, file.path(folder, "cache")))
  }
  seen <- product_with(file.path(folder, "kernels"))
  expect_identical(seen, list(values = crossprod(matrix(1:4, 2)), compiled = TRUE))
  expect_false(product_with(clstats:::kernel_dir())$compiled)
})

test_that("a kernel is built once in a process", {
  skip_without_device()
  withr::local_options(clstats.cache_dir = "")
  dist(vclMatrix(random_matrix(5, 3)))
  expect_identical(usage_of(dist(vclMatrix(random_matrix(9, 4))))$compiled, 0)
})

test_that("dropped objects are freed without gc()", {
  skip_without_device()
  x <- vclMatrix(1, 1024, 1024)
  # A card may leave a share of its memory to garbage, so the limit makes that share small.
  limit <- local_memory_limit(1e9)
  for (i in 1:200) y <- x + x
  expect_lt(usage()$peak, limit / 3)
  expect_identical(y[1024, 1024], 2)
})

test_that("garbage never causes a refusal", {
  skip_without_device()
  limit <- local_memory_limit(3e6)
  for (rows in 1000:1005) y <- vclMatrix(1, rows, 128)
  expect_lte(usage()$peak, limit)
})

test_that("a forked child gets an error, and the parent carries on", {
  skip_without_fork()
  skip_without_device()
  seen <- in_fresh_r(function() {
    x <- vclMatrix(c(0, 3))
    dist(x)
    calls <- expression(x[], dist(x), vclMatrix(1), dist(gpuMatrix(c(0, 3))), serialize(x, NULL))
    errors <- parallel::mclapply(calls, function(call) {
      on.exit(gc())
      tryCatch(eval(call), error = identity)
    }, mc.cores = 2)
    list(errors = errors, after = dist(x)[])
  })
  for (error in seen$errors) expect_s3_class(error, "clstats_error_fork")
  expect_identical(seen$after, matrix(c(0, 3, 3, 0), 2))
})

test_that("children forked before the first use can use the device", {
  skip_without_fork()
  skip_without_device("integer")
  seen <- in_fresh_r(function() parallel::mclapply(1:2, function(k) vclVector(k)[], mc.cores = 2))
  expect_identical(seen, list(1L, 2L))
})

test_that("a fork is refused once any ancestor has used the device", {
  skip_without_fork()
  skip_without_device("integer")
  seen <- in_fresh_r(function() {
    in_fork <- function(code) parallel::mccollect(parallel::mcparallel(code))[[1L]]
    use <- function() tryCatch(vclVector(1L)[], error = function(error) class(error)[[1L]])
    in_fork(list(clstats:::is_worker(), use(), in_fork(use())))
  })
  expect_identical(seen, list(TRUE, 1L, "clstats_error_fork"))
})

test_that("queues write to one buffer at once only where the driver is known to allow it", {
  skip_without_pocl()
  overlaps <- function(disguised) {
    in_faulty_r(function(disguised) {
      if (disguised) .C("pose_as_clover", PACKAGE = "faults")
      setContext(grep("pocl", listContexts()$platform, ignore.case = TRUE)[[1L]])
      .C("watch_writes", 0L, PACKAGE = "faults")
      stopifnot(identical(vclVector(1:8e6)[], 1:8e6))
      .C("watch_writes", 0L, PACKAGE = "faults")[[1L]]
    }, list(disguised))
  }
  expect_gt(overlaps(FALSE), 0L)
  expect_identical(overlaps(TRUE), 0L)
})
