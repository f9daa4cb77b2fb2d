# Which device a worker takes, among those of its machine.

# Whether this process runs a share of our own, is a fork, or belongs to a socket cluster.
is_worker <- function() {
  isTRUE(state$is_worker) || .Call(cpp_is_fork) || any(startsWith(commandArgs(), "MASTER="))
}

# The best of these contexts and its like. That leaves out a processor's own graphics beside a card,
# and the same card under a second driver.
peer_contexts <- function(among) {
  traits <- c("available", "platform", "kind", "shares_host_memory")
  ranked <- rank_contexts(among)
  devices <- lapply(all_devices()[ranked], `[`, traits)
  ranked[vapply(devices, identical, NA, devices[[1L]])]
}

context_in_turn <- function(among) {
  peers <- peer_contexts(among)
  if (length(peers) == 1L) {
    return(peers)
  }
  # Workers that a scheduler has given other cards form another queue.
  variables <- Sys.getenv()
  visible <- variables[grepl("_VISIBLE_DEVICES$|^SLURM_(JOB|STEP)_GPUS$", names(variables))]
  turn <- .Call(cpp_take_turn, toString(c(peers, device_field("name", "")[peers], visible)))
  peers[[(if (turn < 0L) Sys.getpid() else turn) %% length(peers) + 1L]]
}
