counts <- matrix(c(3, 1, 4, 1, 5, 9, 2, 6, 5), 3L)

simulated <- function(...) {
  result <- fisher.sim(counts, ..., returnStatistics = TRUE)
  c(result[c("p.value", "threshold", "simNum", "counts")], list(class(result$sim), result$sim[]))
}

# The tests in this block share two workers, which are slow to start.
local({
  ready <- nrow(listContexts()) > 0L && deviceHasDouble() &&
    requireNamespace("future", quietly = TRUE)
  # A limit from before the plan, which newer versions of future keep with the plan.
  if (ready) {
    withr::with_options(
      list(future.globals.maxSize = 1e5),
      local_workers(env = c(CLSTATS_DEVICE = currentContext()))
    )
  }
  skip_without_workers <- function() {
    skip_without_device()
    skip_if_not_installed("future")
  }

  test_that("a refusal to send references is not taken for a worker's death", {
    skip_without_workers()
    withr::local_options(future.globals.onReference = "error")
    count <- detached(function(d, rows) length(rows))
    x <- gpuMatrix(random_matrix(4L, 2L))
    error <- expect_error(distApply(x, FUN = count), class = "clstats_error_worker")
    expect_match(conditionMessage(error), "rows 1 to 2: the future package refused.*onReference")
    withr::local_options(future.globals.onReference = "ignore")
    expect_identical(sum(unlist(distApply(x, FUN = count))), 4L)
  })

  test_that("each worker gets some rows, with clstats attached and the caller's options", {
    skip_without_workers()
    x <- with_labels(random_matrix(601L, 5L))
    withr::local_options(clstats.memory_limit = 2e6, gpuR.default.type = "float")
    blocks <- distApply(x, FUN = detached(function(d, rows) {
      list(process = Sys.getpid(), rows = rows, attached = "package:clstats" %in% search(), d = d[])
    }))
    field <- function(name) lapply(blocks, `[[`, name)
    expect_identical(unlist(field("rows")), 1:601)
    expect_gt(length(blocks), 2L)
    expect_setequal(unlist(field("process")), unlist(on_each_worker(Sys.getpid())))
    expect_true(all(unlist(field("attached"))))
    withr::local_options(clstats.memory_limit = NULL)
    expect_same(do.call(rbind, field("d")), distance(vclMatrix(x), x)[])
    expect_identical(on_each_worker(getOption("clstats.memory_limit")), list(NULL, NULL))
    withr::local_options(clrng.type = "float")
    type <- distApply(1, FUN = detached(function(d, rows) getOption("clrng.type")))
    expect_identical(type, list("float"))
  })

  test_that("FUN finds its variables, and device objects go in and come out", {
    skip_without_workers()
    local_workspace(twice_for_test = detached(function(v) v * factor_for_test), factor_for_test = 2)
    make <- detached(function(shift) function(d, rows, by, then) then(d * by) + shift)
    blocks <- distApply(
      vclVector(c(1, 5, 6)), c(0, 2), make(100),
      by = vclVector(10), then = detached(function(v) twice_for_test(v))
    )
    expect_s4_class(blocks[[2L]], "vclMatrix")
    expect_identical(do.call(rbind, blocks)[], 20 * abs(outer(c(1, 5, 6), c(0, 2), "-")) + 100)
    expect_identical(distApply(1, FUN = detached(function(d, rows) NULL)), list(NULL))
  })

  test_that("a closure's variables do not take the place of the workspace's", {
    skip_without_workers()
    make <- detached(function(k_for_test) function(d, rows, more) c(k_for_test, more[[1L]]()))
    local_workspace(
      k_for_test = 2, made_for_test = make(3),
      read_for_test = detached(function() made_for_test(more = list(function() k_for_test)))
    )
    seen <- distApply(1, FUN = make(1), more = list(detached(function() read_for_test())))
    expect_identical(seen, list(c(1, 3, 2)))
  })

  test_that("data reach a worker once a call, whatever future.globals.maxSize is", {
    skip_without_workers()
    x <- random_matrix(1500L, 10L)
    withr::local_options(future.globals.maxSize = 1e3, clstats.memory_limit = 16e6)
    sent <- NULL
    record <- function(globals) sent <<- c(sent, length(serialize(globals, NULL)))
    namespace <- asNamespace("future")
    suppressMessages(trace("future", bquote(.(record)(globals)), print = FALSE, where = namespace))
    withr::defer(suppressMessages(untrace("future", where = namespace)))
    expect_gt(length(distApply(x, FUN = detached(function(d, rows) 0))), 4L)
    small <- sent
    distApply(cbind(x, x), FUN = detached(function(d, rows) 0))
    expect_length(small, 2L)
    expect_equal(sent[3:4] - small, rep(8 * length(x), 2L), tolerance = 0.05)
    expect_identical(getOption("future.globals.maxSize"), 1e3)
    large <- numeric(1e5)
    expect_error(future::future(large), "exceeds")
  })

  test_that("knnGpu() gives identical results, also for ties and missing values", {
    skip_without_workers()
    x <- random_matrix(301L, 40L)
    ties <- rbind(random_matrix(5L, 2L, "integer")[rep(1:5, 12L), ], NA, 1:2, NA)
    searches <- expression(
      knnGpu(x), knnGpu(vclMatrix(x), x[1:7, ], 3), knnGpu(x, vclMatrix(x[9, , drop = FALSE]), 1),
      knnGpu(x, k = 300), knnGpu(x, k = 2, method = "cosine"), knnGpu(x, x[0, ]),
      knnGpu(ties + 0, k = 1), knnGpu(ties + 0, k = 13), knnGpu(vclVector(x[, 1]), k = 2)
    )
    for (search in searches) {
      expect_same(eval(search), without_workers(eval(search)), info = deparse(search))
    }
  })

  test_that("fisher.sim() gives identical results, and leaves streams in the same state", {
    skip_without_workers()
    streams <- new_streams(9)
    copy <- deepcopy(streams)
    for (replicates in c(100, 7)) {
      got <- simulated(replicates, streams, c(7, 1))
      expect_same(got, without_workers(simulated(replicates, copy, c(7, 1))))
      expect_same(streams[], copy[])
    }
    seeded <- function(...) withr::with_seed(1, list(simulated(1001, ...), stats::runif(1)))
    expect_same(seeded(), without_workers(seeded()))
    expect_same(seeded(type = "float"), without_workers(seeded(type = "float")))
    expect_message(bare <- withr::with_seed(1, fisher.sim(counts, 1001, verbose = TRUE)), "2 work")
    expect_identical(bare$counts, seeded()[[1L]]$counts)
  })

  test_that("small jobs stay local, and large ones do not", {
    skip_without_workers()
    x <- random_matrix(301L, 40L)
    expect_identical(usage_of(knnGpu(x))$launches + usage_of(fisher.sim(counts, 99))$launches, 0)
    withr::local_options(clstats.share_seconds = NULL)
    expect_gt(usage_of(knnGpu(x))$launches, 0)
    expect_gt(usage_of(fisher.sim(counts, 99))$launches, 0)
    repaid <- function(queries, rows, returned = 0) {
      seconds <- search_seconds(queries, c(rows, 100), cost = 1)
      worthwhile_workers(queries, seconds, 800 * rows, returned)
    }
    expect_identical(repaid(1e6, 1e6), 2)
    expect_identical(repaid(10, 1e9), 0)
    expect_identical(repaid(1e6, 1e6, returned = 1e13), 0)
    withr::local_options(clstats.share_seconds = -1)
    expect_error(knnGpu(x), "share_seconds", class = "clstats_error_option")
  })

  test_that("progress reaches progressr, from blocks and from native code", {
    skip_without_workers()
    skip_if_not_installed("progressr")
    withr::local_options(progressr.enable = TRUE, clstats.memory_limit = 4e6)
    amounts <- function(code) {
      seen <- NULL
      note_amount <- function(news) if (news$type == "update") seen <<- c(seen, news$amount)
      progressr::with_progress(
        withCallingHandlers(code, progression = note_amount),
        handlers = progressr::handler_void()
      )
      seen
    }
    seen <- amounts(distApply(random_matrix(700L, 5L), FUN = detached(function(d, rows) 0)))
    expect_gt(length(seen), 2L)
    expect_identical(sum(seen), 200)
    native <- detached(function(task) clstats:::show_progress(0.3, 0))
    expect_setequal(amounts(dispatch_shares(2, "rows", 2, native, identity)), c(30, 70))
  })

  test_that("device objects pass through users' futures, and tasks have streams of their own", {
    skip_without_workers()
    x <- with_labels(random_matrix(4L, 3L))
    on_device <- vclMatrix(x)
    doubled <- future::future(on_device + on_device, packages = "clstats")
    expect_identical(future::value(doubled)[], x + x)

    sets <- list(new_streams(), createStreamsGpu())
    draw <- detached(function(set, streams = deepcopy(set)) list(runifGpu(5, streams), streams))
    tasks <- lapply(sets, function(set) future::future(draw(set), packages = "clstats"))
    drawn <- future::value(tasks)
    expect_length(intersect(drawn[[1L]][[1L]][], drawn[[2L]][[1L]][]), 0L)
    for (task in 1:2) {
      expect_same(drawn[[task]][[1L]][], runifGpu(5, sets[[task]])[])
      expect_same(drawn[[task]][[2L]][], sets[[task]][])
    }
  })

  test_that("workers warn of streams that other tasks may have too", {
    skip_without_workers()
    on_worker <- function(task, ...) {
      task <- detached(task)
      arguments <- list(...)
      future::value(future::future(do.call(task, arguments), packages = "clstats"))
    }
    unseeded <- function() createStreamsGpu()[]
    for (again in 1:2) {
      expect_warning(on_worker(unseeded), "setBaseCreator\\(seed", class = "clstats_warning")
    }

    streams <- new_streams()
    twice <- function(streams) c(runifGpu(2, streams)[], runifGpu(2, streams)[])
    warned <- capture_warnings(drawn <- on_worker(twice, streams))
    expect_length(warned, 1L)
    expect_match(warned, "copy of `streams`.*seed = k")
    expect_same(drawn, expect_silent(twice(unserialize(serialize(streams, NULL)))))
    part <- function(streams) runifGpu(2, block(streams, 1L, 2L, 1L, 12L), c(1, 2))
    expect_warning(on_worker(part, streams), "copy of `streams`")

    own <- list(
      function(streams) runifGpu(2, deepcopy(streams))[],
      function(streams) runifGpu(2, vclMatrix(streams[]))[],
      function(streams) {
        setBaseCreator(seed = 3)
        runifGpu(2, createStreamsGpu())[]
      }
    )
    for (task in own) expect_same(expect_silent(on_worker(task, streams)), task(streams))
  })

  test_that("a fork leaves its parent's workers alone", {
    skip_without_fork()
    skip_without_workers()
    attempt <- function(x) tryCatch(distApply(x, FUN = detached(function(...) 0)), error = identity)
    for (error in parallel::mclapply(c(1, 2), attempt, mc.cores = 2L)) {
      expect_s3_class(error, "clstats_error_fork")
    }
    expect_identical(attempt(c(1, 2)), list(0, 0))
  })

  test_that("an error in FUN keeps its class and fields, and other conditions arrive", {
    skip_without_workers()
    failing <- detached(function(d, rows) {
      if (8L %in% rows) stop(errorCondition("too far", limit = 3, class = "mine"))
    })
    error <- expect_error(distApply(1:10 + 0, FUN = failing), class = "mine")
    expect_match(conditionMessage(error), "^Worker 2 of 2 \\(process .*rows 6 to 10: too far$")
    expect_identical(list(error$limit, error$worker, error$rows), list(3, 2L, c(6, 10)))
    warning_once <- detached(function(d, rows) if (1L %in% rows) warning("careful"))
    expect_warning(distApply(1:10 + 0, FUN = warning_once), "careful")
    cautious <- detached(function(d, rows) clstats:::warn("alike"))
    expect_identical(capture_warnings(distApply(1:10 + 0, FUN = cautious)), "alike")
  })

  test_that("a warning that FUN gives to stop() arrives, and the workers live on", {
    skip_without_workers()
    strict <- detached(function(d, rows) tryCatch(as.integer("a"), warning = function(w) stop(w)))
    error <- tryCatch(distApply(1:2 + 0, FUN = strict), error = identity)
    expect_s3_class(error, "simpleWarning")
    expect_match(conditionMessage(error), "^Worker . of 2.*coercion")
    expect_identical(distApply(1:2 + 0, FUN = detached(function(d, rows) rows)), list(1L, 2L))
  })

  test_that("a worker that is interrupted is named, and can work again", {
    skip_without_signals()
    skip_without_workers()
    halted <- detached(function(d, rows) {
      if (rows == 2L && tools::pskill(Sys.getpid(), tools::SIGINT)) Sys.sleep(10)
    })
    error <- expect_error(distApply(1:2 + 0, FUN = halted), class = "clstats_error_worker")
    expect_match(conditionMessage(error), "^Worker 2 of 2.*interrupted")
    expect_identical(distApply(1:2 + 0, FUN = detached(function(d, rows) rows)), list(1L, 2L))
  })

  test_that("a worker that runs out of memory is named, and changes nothing", {
    skip_without_workers()
    x <- gpuMatrix(random_matrix(301L, 40L))
    withr::local_options(clstats.memory_limit = 1e4)
    error <- expect_error(knnGpu(x), class = "clstats_error_memory")
    expect_match(conditionMessage(error), "Worker . of 2.* rows (1 to 150|151 to 301).*_limit")
    expect_identical(conditionCall(error), quote(knnGpu(x)))
    expect_identical(x[], random_matrix(301L, 40L))
  })
})

test_that("the workers of a socket cluster take two devices round-robin, unless assigned", {
  skip_without_pocl()
  skip_if_not(Sys.info()[["sysname"]] == "Linux", "devices go by process number")
  skip_if(any(!grepl("pocl", listContexts()$platform, ignore.case = TRUE)), "other drivers")
  cluster <- local_workers("cluster", c(POCL_DEVICES = "pthread basic", CLSTATS_DEVICE = NA))
  parallel::clusterEvalQ(cluster, suppressMessages(library(clstats)))
  skip_if(parallel::clusterEvalQ(cluster, nrow(listContexts()))[[1L]] != 2L, "one PoCL device")

  objects <- list(vclMatrix(1:6, 2), gpuVector(c(a = 1L, b = NA)))
  copies <- parallel::parLapply(cluster, objects, detached(function(x) deepcopy(x)))
  expect_identical(lapply(copies, `[`), lapply(objects, `[`))
  contexts <- unlist(parallel::clusterEvalQ(cluster, currentContext()))
  expect_setequal(contexts, 1:2)

  x <- random_matrix(10L, 5L, "float")
  visit <- function() {
    distApply(gpuMatrix(x, type = "float"), FUN = detached(function(d, rows) {
      list(context = d@.context_index, values = d[])
    }))
  }
  blocks <- visit()
  expect_identical(vapply(blocks, `[[`, 0L, "context"), contexts)
  expect_close(do.call(rbind, lapply(blocks, `[[`, "values")), as.matrix(stats::dist(x)), "float")
  parallel::clusterCall(cluster, setContext, 2L)
  expect_identical(vapply(visit(), `[[`, 0L, "context"), c(2L, 2L))
})

test_that("a worker that is killed in the middle of a job is named, and changes nothing", {
  skip_without_device()
  local_workers("cluster", c(CLSTATS_DEVICE = currentContext()))
  x <- vclMatrix(random_matrix(700L, 5L))
  withr::local_options(clstats.memory_limit = usage()$in_use + 4e6)
  # The other worker is busy, so the death shows while the second share waits for a worker.
  future::future(Sys.sleep(100))
  dying <- detached(function(d, rows) {
    if (300L %in% rows) tools::pskill(Sys.getpid(), tools::SIGTERM)
  })
  error <- expect_error(suppressWarnings(distApply(x, FUN = dying)), class = "clstats_error_worker")
  expect_match(conditionMessage(error), "Worker 1 of 2 failed on rows 1 to 350: it died")
  expect_identical(error$rows, c(1, 350))
  expect_identical(x[], random_matrix(700L, 5L))
})

test_that("streams stay as they were when a worker dies after advancing its own", {
  skip_without_device()
  local_workers(env = c(CLSTATS_DEVICE = currentContext()))
  on_each_worker(suppressMessages(trace(
    "simulate_tables",
    exit = quote(if (range[[1L]] > 1) tools::pskill(Sys.getpid(), tools::SIGTERM)),
    where = asNamespace("clstats"), print = FALSE
  )))
  streams <- new_streams()
  before <- streams[]
  error <- expect_error(fisher.sim(counts, 1000, streams), class = "clstats_error_worker")
  expect_match(conditionMessage(error), "Worker 2 of 2 failed on streams 65 to 128: it died")
  expect_same(streams[], before)
})

test_that("a worker without a device is named, and the streams stay as they were", {
  skip_without_device()
  skip_if_not(Sys.info()[["sysname"]] == "Linux", "the loader may ignore OCL_ICD_VENDORS")
  cluster <- local_workers("cluster")
  hide_drivers <- detached(function(folder) {
    Sys.setenv(OCL_ICD_VENDORS = folder)
    Sys.unsetenv("OCL_ICD_FILENAMES")
    nrow(clstats::listContexts())
  })
  devices <- parallel::clusterCall(cluster[2L], hide_drivers, withr::local_tempdir())
  expect_identical(devices, list(0L))
  streams <- new_streams()
  before <- streams[]
  error <- expect_error(fisher.sim(counts, 1000, streams), class = "clstats_error_device")
  expect_match(conditionMessage(error), "Worker 2 of 2.* streams 65 to 128.*no OpenCL platform")
  expect_same(streams[], before)
})

test_that("a caller without a device hands out even small jobs", {
  skip_without_device()
  skip_if_not_installed("future")
  skip_if_not(Sys.info()[["sysname"]] == "Linux", "the loader may ignore OCL_ICD_VENDORS")
  skip_if(nzchar(Sys.getenv("OCL_ICD_FILENAMES")), "drivers are also named one by one")
  x <- random_matrix(301L, 40L)
  env <- c(OCL_ICD_VENDORS = withr::local_tempdir(), CLSTATS_DEVICE = currentContext())
  seen <- in_fresh_r(function(x, counts, vendors) {
    devices <- nrow(listContexts())
    if (is.na(vendors)) Sys.unsetenv("OCL_ICD_VENDORS") else Sys.setenv(OCL_ICD_VENDORS = vendors)
    cluster <- parallel::makeCluster(1L)
    on.exit(parallel::stopCluster(cluster))
    future::plan(future::cluster, workers = cluster)
    set.seed(1)
    list(devices, knnGpu(x), fisher.sim(counts, 1001)$counts)
  }, list(x, counts, Sys.getenv("OCL_ICD_VENDORS", NA)), env)
  expect_same(seen, list(0L, knnGpu(x), withr::with_seed(1, fisher.sim(counts, 1001)$counts)))
})

test_that("forks work until their parent uses the device, and are then told to use multisession", {
  skip_without_fork()
  skip_without_pocl()
  skip_if_not_installed("future")
  x <- random_matrix(301L, 40L)
  seen <- in_fresh_r(function(x) {
    options(clstats.share_seconds = 0, parallelly.fork.enable = TRUE)
    future::plan(future::multicore, workers = 2L)
    before <- knnGpu(x)
    on_device <- vclMatrix(x)
    visit <- function(d, rows) 0
    calls <- expression(knnGpu(x), distApply(on_device, FUN = visit), fisher.sim(diag(2), 10))
    attempt <- function(call) tryCatch(eval(call), error = identity)
    list(before, c(lapply(calls, attempt), parallel::mclapply(calls, attempt, mc.cores = 2L)))
  }, list(x), c(CLSTATS_DEVICE = currentContext()))
  expect_same(seen[[1L]], knnGpu(x))
  for (error in seen[[2L]]) {
    expect_s3_class(error, "clstats_error_fork")
    expect_match(conditionMessage(error), "multisession")
  }
})

test_that("without a plan, future is not even loaded", {
  skip_without_device()
  seen <- in_fresh_r(function() {
    options(clstats.share_seconds = 0)
    process <- distApply(matrix(1:10 + 0, 2), FUN = function(d, rows) Sys.getpid())
    c(identical(process, list(Sys.getpid())), isNamespaceLoaded("future"))
  }, env = c(R_FUTURE_PLAN = ""))
  expect_identical(seen, c(TRUE, FALSE))
})
