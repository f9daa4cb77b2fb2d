# Complex test data.

complex_of <- c(float = "fcomplex", double = "dcomplex")

from_parts <- function(re, im) `dim<-`(complex(real = re, imaginary = im), dim(re))

random_complex <- function(rows, cols, type = "double", seed = 1L) {
  from_parts(random_matrix(rows, cols, type, seed), random_matrix(rows, cols, type, seed + 100L))
}
