# The programs, as built_programs() names them, that an NVIDIA card of `architecture` gets for its
# tensor cores. The current device is given that card's rows of the tuning table, one at a time, and
# asks for each program whether or not it can build it.
tile_programs <- function(architecture) {
  table <- readLines(system.file("kernels", "tuning.csv", package = "clstats"))
  rows <- table[startsWith(table, paste0(architecture, ",")) & grepl(",mma,", table)]
  other_work <- grep("^any,(light|heavy),", table, value = TRUE)
  ask <- function(call) tryCatch(call, clstats_error_build = function(error) NULL)
  ask_for_products <- function(x) {
    y <- deepcopy(x)
    for (a in c(FALSE, TRUE)) {
      for (b in c(FALSE, TRUE)) ask(gemm(x, y, transA = a, transB = b))
    }
  }
  ask_for_distances <- function(x) {
    for (method in c("euclidean", "sqEuclidean", "cosine")) {
      ask(dist(x, method))
      ask(knnGpu(x, k = 2, method = method))
    }
    withr::with_options(list(clstats.fusion = "always"), ask(exp(-distLazy(x)) %*% seq_len(40L)))
  }

  for (row in rows) {
    any_work <- paste0("any,", c("product", "small"), sub("^[^,]*,[^,]*", "", row))
    path <- withr::local_tempfile(lines = c(any_work, other_work))
    withr::with_options(list(clstats.tuning = path), {
      for (type in c("float", "double")) {
        ask_for_products(vclMatrix(1, 40, 40, type = type))
        ask_for_products(vclMatrix(1, 41, 41, type = type)) # Not aligned.
        if (grepl(",small,", row)) ask_for_distances(vclMatrix(1, 40, 40, type = type))
      }
    })
  }
  programs <- grep("tile/forms/mma", built_programs(), value = TRUE)
  sizes <- vapply(strsplit(rows, ","), function(fields) {
    paste0(fields[4:10], collapse = " -D[A-Z_]+=")
  }, "")
  programs <- grep(paste0("-DTILE_ROWS=", sizes, " ", collapse = "|"), programs, value = TRUE)
  capability <- paste0("-DCOMPUTE_CAPABILITY=", gsub("[^0-9]", "", architecture))
  sub("-DCOMPUTE_CAPABILITY=[0-9]+", capability, programs)
}
