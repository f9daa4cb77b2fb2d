# A developer's own settings must not change what the tests see.
withr::local_options(
  list(
    gpuR.default.type = NULL, clstats.form = NULL, clstats.tuning = NULL,
    clstats.memory_limit = NULL, clstats.assign = NULL, cli.progress_show_after = Inf
  ),
  .local_envir = teardown_env()
)
