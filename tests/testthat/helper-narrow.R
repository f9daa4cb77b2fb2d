# The forms of the narrow loop, and products without rounding.

# The forms that the device may be given. Without double precision there is one, so that tests skip.
narrow_forms <- function() {
  if (nrow(listContexts()) == 0L || !deviceHasDouble()) {
    return("portable")
  }
  union(clstats:::offered_narrow_forms(), "portable")
}

# Rates at which the narrow loop pays at almost any size, for these forms in order.
local_cheap_narrow <- function(forms, envir = parent.frame()) {
  rows <- sprintf("any,%s,3,1000,1e-5,1e-5,1000", forms)
  path <- withr::local_tempfile(lines = rows, .local_envir = envir)
  withr::local_options(clstats.rates = path, clstats.narrow = NULL, .local_envir = envir)
}

# got - a %*% b. Each term is split into exact halves (Dekker), and what each addition loses is kept
# (Knuth), so this is off by about 2^-100 of abs(a) %*% abs(b).
product_error <- function(got, a, b) {
  high <- function(x) {
    spread <- x * (2^27 + 1)
    spread - (spread - x)
  }
  total <- got
  lost <- 0
  for (k in seq_len(ncol(a))) {
    for (u in list(high(a[, k]), a[, k] - high(a[, k]))) {
      for (v in list(high(b[k, ]), b[k, ] - high(b[k, ]))) {
        term <- -outer(u, v)
        after <- total + term
        taken <- after - total
        lost <- lost + ((total - (after - taken)) + (term - taken))
        total <- after
      }
    }
  }
  total + lost
}

# The errors of a product, as shares of sqrt(k) u |A||B|.
shares_of_bound <- function(got, a, b, type = "double") {
  roundoff <- if (type == "double") 2^-53 else 2^-24
  error <- abs(product_error(got, a, b))
  ifelse(error == 0, 0, error / (sqrt(ncol(a)) * roundoff * (abs(a) %*% abs(b))))
}
