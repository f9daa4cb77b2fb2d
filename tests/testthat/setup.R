# A developer's own settings must not change what the tests see. CLSTATS_TEST_NARROW forces
# a form of the narrow loop on all of them.
withr::local_options(
  list(
    gpuR.default.type = NULL, clstats.form = NULL, clstats.tuning = NULL, clstats.rates = NULL,
    clstats.narrow = Sys.getenv("CLSTATS_TEST_NARROW"),
    clstats.memory_limit = NULL, clstats.assign = NULL, cli.progress_show_after = Inf
  ),
  .local_envir = teardown_env()
)
