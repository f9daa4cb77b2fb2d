# Which device a worker takes, among those of its machine.

# Whether this process runs a share of our own, is a fork, or belongs to a socket cluster.
is_worker <- function() {
  isTRUE(state$is_worker) || .Call(cpp_is_fork) || any(startsWith(commandArgs(), "MASTER="))
}

# The best of these contexts and its like. That leaves out a processor's own graphics beside a card,
# and the same card under a second driver.
peer_contexts <- function(among) {
  traits <- c("available", "platform", "kind", "has_double", "shares_host_memory")
  ranked <- rank_contexts(among)
  devices <- lapply(all_devices()[ranked], `[`, traits)
  ranked[vapply(devices, identical, NA, devices[[1L]])]
}

# Workers claim slots 0, 1, 2 and so on, which go round the peers. Where the system has no claims,
# the process number stands for the slot.
claim_context <- function(among) {
  peers <- peer_contexts(among)
  if (length(peers) == 1L) {
    return(peers)
  }
  # Workers that a scheduler has given other cards count their slots apart.
  variables <- Sys.getenv()
  visible <- variables[grepl("_VISIBLE_DEVICES$|^SLURM_(JOB|STEP)_GPUS$", names(variables))]
  slot <- .Call(cpp_claim_device_slot, toString(c(peers, device_field("name", "")[peers], visible)))
  peers[[(if (slot < 0L) Sys.getpid() else slot) %% length(peers) + 1L]]
}
