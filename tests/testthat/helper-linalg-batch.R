# Batches as base R would compute them, and the two ways in which a matrix is factored.

# By the blocked algorithms, which otherwise take only large matrices.
in_blocks <- function(code) withr::with_options(list(clstats.one_group = 0), code)

test_both_ways <- function(description, code) {
  code <- substitute(code)
  test <- function(suffix) bquote(test_that(.(paste0(description, suffix)), .(code)))
  caller <- parent.frame()
  eval(test(""), caller)
  in_blocks(eval(test(", in blocks"), caller))
}

side_by_side <- function(x) matrix(x, nrow(x))

# An array of `f` of the arrays' members.
map_members <- function(f, ...) {
  members <- function(x) lapply(seq_len(dim(x)[[3L]]), function(k) matrix(x[, , k], nrow(x)))
  found <- lapply(.mapply(f, lapply(list(...), members), NULL), as.matrix)
  array(unlist(found), c(dim(found[[1L]]), length(found)))
}

random_batch <- function(rows, cols, count, type = "double", seed = 1L) {
  array(random_matrix(rows, cols * count, type, seed), c(rows, cols, count))
}

definite_batch <- function(n, count, type = "double") {
  stored_as(map_members(function(z) crossprod(z) + diag(n), random_batch(n, n, count)), type)
}

# x, twice x and thrice x.
multiples <- function(x) cbind(x, 2 * x, 3 * x)

catalogue <- c(catalogue, list(
  small_cholesky = new_operation(chol(spd)),
  shared_cholesky = new_operation(withr::with_options(list(clstats.form = "portable"), chol(spd))),
  small_solve = new_operation(solve(square)),
  small_determinant = new_operation(det(square)),
  small_backsolve = new_operation(backsolve(spd, square)),
  batch_cholesky = new_operation(
    cholBatch(multiples(spd)), cbind(chol(spd), chol(2 * spd), chol(3 * spd))
  ),
  batch_by_member = new_operation(
    in_blocks(cholBatch(cbind(spd, spd))), cbind(chol(spd), chol(spd))
  ),
  batch_diagonals = new_operation(diagBatch(multiples(spd)), multiples(diag(spd))),
  batch_solve = new_operation(
    solveBatch(multiples(square), seq_len(nrow(square))),
    outer(solve(square, seq_len(nrow(square))), 1 / 1:3)
  ),
  batch_backsolve = new_operation(
    backsolveBatch(multiples(spd), multiples(square)),
    matrix(backsolve(spd, square), nrow(spd), 3L * nrow(spd))
  ),
  batch_product = new_operation(
    gemmBatch(multiples(x), x, transA = TRUE, batch = c(3, 1)), multiples(crossprod(x))
  ),
  batch_matern = new_operation(
    maternGpu(abs(x), 1, c(1, 0.5)), cbind(abs(x) * besselK(abs(x), 1), exp(-abs(x)))
  )
))
