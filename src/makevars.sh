# shellcheck shell=sh
# The end of configure and configure.win: writes the compilation units, and src/FILE from
# Makevars.in.
#
#   sh src/makevars.sh FILE CPPFLAGS LIBS
set -e
cd src
makevars=$1
mkdir -p layers

# unit NAME FILE ...
# A unity build: the sources compile as two units of equal cost, so that two cores are busy, and
# library templates are compiled, and their debug data stored, twice instead of once per file.
unit() {
  name=layers/$1
  shift
  source=$(printf '#include "%s"\n' "$@")
  [ "$source" = "$(cat "$name.cpp" 2>/dev/null)" ] || echo "$source" >"$name.cpp"
  objects="$objects $name.o"
  rules=$(echo "$rules" && echo "$name.o:" "$@" ./*/*.h ../inst/kernels/*/arguments.cl)
}
objects='' rules=''
unit frame runtime/*.cpp runtime/platform/posix.cpp matrix/*.cpp custom/*.cpp random/*.cpp \
  tile/*.cpp r/*.cpp r/entry/*.cpp init.cpp
unit algorithms elementwise/*.cpp pairwise/*.cpp linalg/*.cpp cluster/*.cpp
[ "$makevars" = Makevars ] || unit windows runtime/platform/windows.cpp

{
  printf '%s\n' "FOUND_CPPFLAGS = $2" "FOUND_LIBS = $3" "OBJECTS =$objects"
  # Two jobs are what CRAN allows. MAKEFLAGS in the environment or in ~/.R/Makevars comes first.
  [ -n "${MAKEFLAGS:-}" ] || echo 'MAKEFLAGS = -j2'
  cat Makevars.in
  echo "$rules"
} >"$makevars"
