test_that("the machine is described in four valid strings", {
  info <- get_system_info()
  expect_named(info, c("1. Operating System", "2. CPU", "3. GPU", "4. OpenCL Version"))
  for (text in info) expect_true(is_string(text) && validUTF8(text) && nzchar(text))
  expect_identical(info[[3L]] == "none", detectGPUs() == 0)
})
