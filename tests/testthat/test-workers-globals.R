test_that("the workspace's variables are needed, and not those that a closure holds", {
  skip_if_not_installed("globals")
  local_workspace(
    used_for_test = NULL, large_for_test = 1, unused_for_test = 2,
    again_for_test = detached(function(n) if (n > 0) again_for_test(n - 1) else used_for_test)
  )
  make <- detached(function(large_for_test) function() median(large_for_test) + again_for_test(1))
  globals <- find_globals(list(1, list(sum, rowMeans, make(numeric(1e4)))))
  expect_mapequal(globals$variables, mget(c("again_for_test", "used_for_test"), globalenv()))
  expect_setequal(globals$packages, c("base", "stats"))
})

test_that("a closure's arguments are evaluated before it travels, and may be missing", {
  skip_if_not_installed("globals")
  make <- detached(function(one, absent, ...) function() if (one > 0) c(one, ..1) else absent)
  closure <- local({
    local_workspace(lazy_for_test = 5)
    made <- do.call(make, alist(lazy_for_test, other = -lazy_for_test), envir = globalenv())
    expect_length(find_globals(list(made))$variables, 0L)
    made
  })
  expect_identical(closure(), c(5, -5))
})
