# Seeded test data, already rounded to an element type.

matrix_families <- list(gpuMatrix = gpuMatrix, vclMatrix = vclMatrix)
vector_families <- list(gpuVector = gpuVector, vclVector = vclVector)

real_types <- c("float", "double")
all_types <- c("logical", "integer", real_types)

# The R values that an object of `type` gives back when it is made from `x`.
stored_as <- function(x, type) {
  if (type == "float") {
    rounded <- readBin(writeBin(as.double(x), raw(), size = 4L), "double", length(x), size = 4L)
    x[] <- replace(rounded, is.na(x) & !is.nan(x), NA) # Rounding turns NA into NaN.
  } else {
    storage.mode(x) <- type
  }
  x
}

# The same values on every call, which `type` holds exactly. The global seed is left alone.
random_matrix <- function(rows, cols, type = "double", seed = 1L) {
  values <- withr::with_seed(seed, stats::rnorm(rows * cols))
  values <- switch(type, logical = values > 0, integer = round(10 * values), values)
  stored_as(matrix(values, rows, cols), type)
}

# Replaces a share of the elements by a random choice of `values`.
sprinkle <- function(x, values, share = 0.1, seed = 2L) {
  withr::with_seed(seed, {
    at <- sample.int(length(x), ceiling(share * length(x)))
    x[at] <- values[sample.int(length(values), length(at), replace = TRUE)]
  })
  x
}

with_labels <- function(x) {
  dimnames(x) <- list(paste0("r", seq_len(nrow(x))), paste0("c", seq_len(ncol(x))))
  x
}

# A subscript of any kind that is valid along a dimension of `extent`.
random_subscript <- function(extent, labels = NULL, na = TRUE) {
  some <- sample.int(extent, sample(0:extent, 1L), replace = TRUE)
  kinds <- list(
    some, -some, c(0, some), some + 0.5, sample.int(extent, 1L), seq_len(extent), TRUE,
    sample(c(TRUE, FALSE), sample.int(extent, 1L), replace = TRUE)
  )
  if (na) kinds <- c(kinds, list(c(some, NA), c(TRUE, NA)))
  if (!is.null(labels)) kinds <- c(kinds, list(labels[some]))
  kinds[[sample.int(length(kinds), 1L)]]
}
