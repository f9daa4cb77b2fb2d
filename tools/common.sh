# shellcheck shell=sh
# What the scripts share. They read it from the repository's root.

cores=$(getconf _NPROCESSORS_ONLN)
export MAKEFLAGS="${MAKEFLAGS:--j$cores}"

die() {
  printf '%s\n' "$@" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# One unreachable source fails the update, although the others may hold all that is needed.
apt_update() {
  sudo=
  [ "$(id -u)" -eq 0 ] || sudo=sudo
  [ -n "${apt_updated:-}" ] || $sudo apt-get update -qq || true
  apt_updated=yes
}

# apt_install PACKAGE ...
apt_install() {
  has apt-get || die "Install this system's counterparts of these Debian packages, then try again:" "  $*"
  [ "$(id -u)" -eq 0 ] || has sudo || die "Run this as root, then try again:" "  apt-get install $*"
  echo "Installing $*"
  apt_update
  $sudo env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends --no-remove "$@" >/dev/null ||
    die "Could not install $*."
}

# need_commands COMMAND[:DEBIAN-PACKAGE] ...
need_commands() {
  missing=
  for entry in "$@"; do
    has "${entry%:*}" || missing="$missing ${entry#*:}"
  done
  # shellcheck disable=SC2086
  [ -z "$missing" ] || apt_install $missing
}

# need_r_packages NAME ...
# A field of DESCRIPTION, such as Imports, stands for its packages and their least versions.
# Debian's builds are tried first, where R is Debian's too; the rest come from CRAN.
need_r_packages() {
  missing=$(Rscript tools/packages.R debian "$@") || exit 1
  [ -n "$missing" ] || return 0
  # shellcheck disable=SC2086
  if has apt-get && [ "$(R RHOME)" = /usr/lib/R ]; then (apt_install $missing) || true; fi
  Rscript tools/packages.R cran "$@" || exit 1
}

need_r() {
  need_commands Rscript:r-base-core make c++:g++
  # R installs into the first of R_LIBS, or else into the user's library once that exists.
  [ -n "${R_LIBS:-}" ] || Rscript -e 'libraries <- strsplit(Sys.getenv("R_LIBS_USER"), ":")[[1]]' \
    -e 'dir.create(libraries[1], showWarnings = FALSE, recursive = TRUE)'
}

# Leaves src/ configured.
need_build_tools() {
  need_r
  if ! ./configure >/dev/null 2>&1; then
    if has apt-get; then
      apt_install g++ gfortran libblas-dev liblapack-dev libviennacl-dev ocl-icd-opencl-dev
    fi
    ./configure >/dev/null || exit 1
  fi
  need_r_packages Imports LinkingTo
}

# In a configured src/, prints the build's flags, with other people's headers as the system's.
compiler_flags() {
  echo -std=c++17
  # shellcheck disable=SC2016
  echo 'flags: ; @echo $(PKG_CPPFLAGS)' | make -s -f Makevars -f - flags | sed 's|-I/|-isystem /|g'
  Rscript -e 'linked <- file.path(find.package(c("Rcpp", "RcppEigen")), "include")' \
    -e 'cat(paste("-isystem", c(R.home("include"), linked)))'
}
