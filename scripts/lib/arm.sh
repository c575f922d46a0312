# shellcheck shell=bash
# shellcheck disable=SC2154  # bootstrap.sh, which is sourced first, sets the variables
# What a build for 64-bit Arm needs on another kind of Debian host.

# Prints the libraries of the usual build. Debian's Kokkos has no threads, but the tests use only one.
arm_libraries() {
  printf '%s\n' "${build_packages[@]}" libtrilinos-kokkos-dev | grep -- '-dev$'
}

# Downloads Debian's arm64 builds of the named packages, and all that they need, into apt/archives.
download_for_arm() {
  local archive
  archive=$(distribution_archive 2>/dev/null) || true
  [[ -n $archive ]] || fail "found no Debian archive to take the libraries for Arm from"
  mkdir -p apt/{lists,archives}/partial
  echo "deb $archive main" >apt/sources.list
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$PWD/apt/lists" -o "Dir::Cache=$PWD/apt" -o Dir::State::status=/dev/null
    -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Acquire::Retries=3)
  quietly "${apt[@]}" update
  quietly "${apt[@]}" install --download-only --no-install-recommends "$@"
}

# unpack_arm_root FOLDER fills it with the libraries for Arm, unless it has them. It needs no root
# and leaves the machine's own packages alone.
unpack_arm_root() (
  root=$1
  mapfile -t libraries < <(arm_libraries)
  [[ $(cat "$root/packages" 2>/dev/null) != "${libraries[*]}" ]] || return 0
  say "Unpacking Debian's libraries for Arm into $root"
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work" || exit
  download_for_arm "${libraries[@]}"
  mkdir -p "$root"
  for package in apt/archives/*.deb; do
    # Programs and compilers are the host's.
    [[ ${package##*/} != @(*lib*|*-dev_*|openmpi-common_*) ]] || dpkg-deb --extract "$package" "$root"
  done
  # A link to /lib/... would lead out of the folder.
  find "$root" -type l -lname '/*' -print0 | while read -rd '' link; do
    ln -sfn "$root$(readlink "$link")" "$link"
  done
  echo "${libraries[*]}" >"$root/packages"
)
