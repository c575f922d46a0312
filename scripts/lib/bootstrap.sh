# shellcheck shell=bash
# Installs what is missing and builds the project. Sourced by scripts/demo, scripts/test and .ci/run.

project_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_directory=$(realpath -m "${MODQCD_BUILD_DIR:-$project_root/build}")
# cmake/Dependencies.cmake looks for Kokkos in the same place.
cache_directory=${XDG_CACHE_HOME:-$HOME/.cache}/modqcd

build_packages=(
  cmake g++ make ninja-build libopenmpi-dev openmpi-bin libhdf5-dev zlib1g-dev libdeflate-dev
  libcli11-dev libeigen3-dev libfmt-dev libpugixml-dev librandom123-dev libtomlplusplus-dev
  libxxhash-dev nlohmann-json3-dev libgtest-dev libgmock-dev
  libhwloc-dev libopenblas-openmp-dev pkg-config python3-h5py python3-mpi4py python3-numpy
)

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  printf '%s\n' "$output" >&2
  fail "this command failed: $*"
}

# Installs those of the named Debian packages that are missing. Without apt, or without the right
# to use it, the machine may have the same software from elsewhere: CMake is left to decide.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package installed missing=() as_root=()
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n')
  for package in "$@"; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null || ! sudo true; then
      say "Going on without these packages, as installing them needs root: ${missing[*]}"
      return 0
    fi
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One unreachable third-party archive fails the update, but need not fail the installation.
  "${apt[@]}" update || true
  quietly "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
}

# The tests start a private Slurm, which needs root. A machine's own Slurm is left as it is.
install_slurm() {
  ((EUID == 0)) || return 0
  if command -v sbatch >/dev/null && ! dpkg-query --search "$(command -v sbatch)" &>/dev/null; then
    return 0
  fi
  install_packages slurmctld slurmd slurm-client munge iproute2
}

environment_names_kokkos() {
  [[ -z ${Kokkos_ROOT:-}${Kokkos_DIR:-} ]] || return 0
  local prefix prefixes
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    [[ -n $(find "$prefix/" -maxdepth 5 -name KokkosConfig.cmake -print -quit 2>/dev/null) ]] && return 0
  done
  return 1
}

# Prints a variable of the build directory's CMake cache, if there is one.
cached_setting() {
  sed -n "s/^$1:[A-Z]*=//p" "$build_directory/CMakeCache.txt" 2>/dev/null || true
}

# Prints "URI SUITE" of the archive that this machine takes its distribution from.
distribution_archive() {
  local codename
  codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016  # apt expands these
  local targets=(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Identifier: Packages')
  {
    "${targets[@]}" 'Origin: Debian' "Codename: $codename"
    # Without package lists, only the name in the machine's sources is known.
    "${targets[@]}" --no-release-info "Release: $codename"
  } | sed -n 1p
}

# Downloads Debian's trilinos source package into the current directory. apt checks its signature,
# with private lists, so this needs no root and leaves the machine's settings alone.
download_trilinos() {
  local archive
  archive=$(distribution_archive 2>/dev/null) || true
  [[ -n $archive ]] ||
    fail "found no Kokkos, and no Debian archive to build one from; set Kokkos_ROOT (docs/install.md)"
  mkdir -p apt/lists/partial
  echo "deb-src $archive main" >apt/sources.list
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$PWD/apt/lists" -o "Dir::Cache=$PWD/apt" -o Acquire::Retries=3)
  quietly "${apt[@]}" update
  quietly "${apt[@]}" source --download-only trilinos
}

# Debian's binary Kokkos has no threads; the one in its trilinos source package builds with OpenMP.
# The result is moved into the cache only when complete.
build_kokkos() (
  say "Building Kokkos with OpenMP into $cache_directory/kokkos (once; a 170 MB download)"
  mkdir -p "$cache_directory"
  work=$(mktemp -d "$cache_directory/work.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  cd "$work" || exit
  download_trilinos
  mkdir source
  tar -xf trilinos_*.orig.tar.* -C source --strip-components=3 --wildcards \
    --no-wildcards-match-slash '*/packages/kokkos'
  quietly cmake -S source -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=20 \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DKokkos_ENABLE_OPENMP=ON -DKokkos_ENABLE_SERIAL=ON \
    "-DCMAKE_INSTALL_PREFIX=$work/kokkos"
  quietly cmake --build build --parallel "$(build_jobs)" --target install
  # Another checkout may have got there first.
  mv -T kokkos "$cache_directory/kokkos" 2>/dev/null || [[ -d $cache_directory/kokkos ]]
)

build_jobs() {
  # nproc would otherwise report OMP_NUM_THREADS.
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS nproc)}"
}

# Installs the dependencies and configures the build directory. Arguments go to CMake.
configure_project() {
  local options=(-DMODQCD_PRECOMPILE=ON "$@")
  install_packages "${build_packages[@]}"
  if environment_names_kokkos; then
    options+=(-U Kokkos_DIR) # forget the Kokkos of an earlier run
  elif [[ ! -d $(cached_setting Kokkos_DIR) && ! -d $cache_directory/kokkos ]]; then
    build_kokkos
  fi
  if [[ ! -f $build_directory/CMakeCache.txt ]]; then
    options+=(-DMODQCD_UNITY=ON) # only now, so that a developer's later choice stands
    ! command -v ninja >/dev/null || options+=(-G Ninja)
  fi
  quietly cmake -S "$project_root" -B "$build_directory" "${options[@]}"
}

# Builds the named target.
build_target() {
  say "Building in $build_directory"
  cmake --build "$build_directory" --parallel "$(build_jobs)" --target "$1"
}
