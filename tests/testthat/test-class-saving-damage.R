# The bytes of a saved object, and the positions of its snapshots (src/matrix/snapshot.h) in them.
saved_form <- function(x, version) {
  bytes <- serialize(x, NULL, version = version)
  starts <- unlist(lapply(1:2, function(format) {
    grepRaw(c(charToRaw("clstats"), as.raw(c(0L, format))), bytes, fixed = TRUE, all = TRUE)
  }))
  snapshots <- lapply(starts, function(start) {
    start - 1L + seq_len(readBin(bytes[start - 4:1], "integer", endian = "big"))
  })
  list(bytes = bytes, snapshots = snapshots)
}

# R's stream stays well formed, so only the package can notice.
with_snapshot <- function(bytes, at, snapshot) {
  size <- writeBin(length(snapshot), raw(), endian = "big")
  c(bytes[seq_len(at[[1L]] - 5L)], size, snapshot, bytes[-seq_len(max(at))])
}

is_refused <- function(bytes, class = "clstats_error_saved") {
  inherits(tryCatch(unserialize(bytes)[], error = identity), class)
}

saved_kinds <- list(
  floats = function() vclMatrix(random_matrix(3, 1), type = "float"),
  logicals = function() gpuVector(c(a = TRUE, b = NA)),
  distances = function() dist(gpuMatrix(random_matrix(3, 2))),
  nothing = function() vclMatrix(0, 0, 2),
  complex = function() vclMatrix(1i, 1, 1)
)

for (kind in names(saved_kinds)) {
  test_that(paste("an object that was cut short or altered is an error:", kind), {
    skip_without_device()
    x <- saved_kinds[[kind]]()
    for (version in 2:3) {
      saved <- saved_form(x, version)
      bytes <- saved$bytes
      expect_length(saved$snapshots, if (kind == "complex") 2L else 1L)
      for (at in saved$snapshots) {
        snapshot <- bytes[at]
        expect_identical(unserialize(with_snapshot(bytes, at, snapshot))[], x[])
        shorter <- lapply(seq_along(at) - 1L, function(count) snapshot[seq_len(count)])
        longer <- lapply(1:8, function(count) c(snapshot, raw(count)))
        flipped <- lapply(seq_along(at), function(k) {
          replace(snapshot, k, xor(snapshot[k], as.raw(2^(k %% 8L))))
        })
        refused <- vapply(c(shorter, longer, flipped), function(damaged) {
          is_refused(with_snapshot(bytes, at, damaged))
        }, NA)
        expect_identical(which(!refused), integer())
      }
      # R notices the early end of a file.
      refused <- vapply(seq_along(bytes) - 1L, function(count) {
        is_refused(bytes[seq_len(count)], "error")
      }, NA)
      expect_identical(which(!refused), integer())
    }
  })
}
