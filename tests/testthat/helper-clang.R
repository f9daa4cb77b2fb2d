# Compiles kernels with clang, which stands in for drivers that are not here.
find_clang <- function() {
  found <- Sys.which(c("clang", paste0("clang-", 30:11)))
  found <- found[nzchar(found)]
  skip_or_fail_if(length(found) == 0L, "no clang")
  found[[1L]]
}

# What clang objects to, warnings included.
clang_complaints <- function(source, flags, fp64) {
  file <- withr::local_tempfile(fileext = ".cl")
  writeLines(source, file)
  flags <- c(
    "-x", "cl", "-cl-std=CL1.2", "-Werror",
    "-Wno-constant-logical-operand", # Build options are constants.
    "-Xclang", paste0("-cl-ext=", if (fp64) "+" else "-", "cl_khr_fp64"), flags, file
  )
  said <- suppressWarnings(system2(find_clang(), shQuote(flags), stdout = TRUE, stderr = TRUE))
  c(said, attr(said, "status"))
}

# The files, build options and source of a program that built_programs() names.
read_program <- function(id) {
  words <- strsplit(trimws(id), " +")[[1L]]
  is_option <- startsWith(words, "-D")
  source <- unlist(lapply(words[!is_option], function(word) {
    if (startsWith(word, "source:")) {
      return(utils::URLdecode(sub("^source:", "", word)))
    }
    readLines(file.path(clstats:::kernel_dir(), paste0(word, ".cl")))
  }))
  files <- words[!is_option & !startsWith(words, "source:")]
  list(files = files, options = words[is_option], source = source)
}
