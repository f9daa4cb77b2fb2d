# What drivers have been seen to get wrong, beyond the catalogue. tools/portability.R runs these.

# The calls whose float results are not base R's, rounded.
inexact_results <- function() {
  whole <- matrix(c(41, withr::with_seed(1L, sample(4000, 9999L, TRUE))), ncol = 2L)
  values <- lapply(stored_as, type = "float", X = list(
    a = whole[, 1L] * whole[, 2L], b = whole[, 1L], squares = whole[, 1L]^2,
    tiny = whole[, 1L] * whole[, 2L] * 2^-120, huge = whole[, 2L] * 1e20,
    edges = rep_len(c(0, Inf, -Inf, NaN, 1), 25L), others = rep(c(0, Inf, -Inf, NaN, 1), each = 5L)
  ))
  on_device <- lapply(values, vclVector, type = "float")
  exact_remainder <- function(a, b) ((a / 2^43) %% b * (2^43 %% b)) %% b
  calls <- expression(
    b / b, a / b, tiny / b, b / a, edges / others, b %/% b, a %/% b, sqrt(squares), sqrt(b),
    a %% b, huge %% b
  )
  wrong <- Filter(x = calls, function(call) {
    wanted <- if (identical(call, quote(huge %% b))) quote(exact_remainder(huge, b)) else call
    !identical(eval(call, on_device)[], stored_as(eval(wanted, values), "float"))
  })
  vapply(wrong, deparse1, "")
}

# A loop of more passes than the driver makes must give an error, not a wrong result. Each work-item
# of a QR panel takes a share of the rows, which is long if the device claims few compute units.
long_loop_faults <- function() {
  x <- vclMatrix(1, 4e6, 1, type = "float")
  factors <- tryCatch(qr(x), clstats_error_device = conditionMessage)
  if (is.character(factors)) {
    return(grep("cannot run loops as long", factors, value = TRUE, invert = TRUE))
  }
  norm <- abs(qr.R(factors)[1, 1])
  if (abs(norm / sqrt(4e6) - 1) > 1e-3) paste("A column has the norm", norm)
}
