# The tolerances, and element-by-element expectations.

tolerance_for <- function(type) switch(type, float = 1e-5, double = 1e-12, logical = , integer = 0)

# Every element is within the relative tolerance, so zeros and infinities must be exact.
# expect_equal() would let a small wrong element hide among large right ones.
expect_close <- function(object, expected, type = "double", info = NULL) {
  if (length(object) != length(expected) || !identical(dim(object), dim(expected))) {
    return(testthat::fail("The shapes differ.", info = info))
  }
  got <- as.double(object)
  wanted <- as.double(expected)
  near <- got == wanted | is.finite(wanted) & abs(got - wanted) <= tolerance_for(type) * abs(wanted)
  # A float may turn NA into NaN.
  missing <- is.na(got) & is.na(wanted) & (type == "float" | is.nan(got) == is.nan(wanted))
  wrong <- which(!(near %in% TRUE | missing))
  testthat::expect(length(wrong) == 0L, sprintf(
    "%d of %d elements are wrong. Element %d is %.17g, not %.17g.",
    length(wrong), length(got), wrong[1L], got[wrong[1L]], wanted[wrong[1L]]
  ), info = info)
}

# Unlike expect_identical(), this tells NA from NaN and stays quick on a large mismatch.
expect_same <- function(object, expected, info = NULL) {
  same <- identical(object, expected)
  detail <- if (!same) toString(utils::head(all.equal(expected, object, tolerance = 0), 3L))
  testthat::expect(same, paste("The values are not identical:", detail), info = info)
}
