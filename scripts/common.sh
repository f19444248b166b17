# shellcheck shell=bash
# Sourced by the other scripts: the packages that each job needs, and how to install and build.
# shellcheck disable=SC2034  # the lists are used by those scripts

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
  g++ cmake ninja-build pkgconf
  libboost1.81-dev libboost-filesystem1.81-dev libcli11-dev libeigen3-dev libfmt-dev libspdlog-dev libsqlite3-dev
  libre2-dev libsqlitecpp-dev libyaml-cpp-dev nlohmann-json3-dev
  libcsv-dev libmd-dev libminizip-dev libprotozero-dev libtomlplusplus-dev libutf8proc-dev libxxhash-dev node-d3
  fonts-dejavu-core libcairo2-dev zlib1g-dev
)
data_packages=(dataset-fashion-mnist)
test_packages=(
  libgmock-dev libgtest-dev librapidcheck-dev
  fish git groff-base hostname iproute2 mount python3 python3-cloudpickle python3-jsonschema python3-numpy python3-yaml
  poppler-utils sqlite3 strace tmux util-linux zsh
)
clang_packages=(clang libclang-rt-dev libomp-dev llvm) # it builds with sanitizers in half the time of GCC
lint_packages=(clang-format clang-tidy-22 eslint flake8 git mypy node-css-tree shellcheck tidy)

is_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

install_packages() {
  if ! is_debian_12; then
    echo "This is not Debian 12, so nothing is installed for you. You need your system's equivalents of:"
    echo "$*" | fold -sw 100 | sed 's/^/  /'
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  echo "Installing: ${missing[*]}"
  if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || fail "There is no sudo. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  # --no-remove, because Boost 1.81's headers would replace those of another version without asking.
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-remove --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "That failed. To see why, or to let it replace other packages, run as root: apt-get install ${missing[*]}"
}

fail() {
  echo "$1" >&2
  exit 1
}

# make_debian RELEASE FOLDER makes a minimal system there, from this one's mirror. It needs root and debootstrap.
make_debian() {
  local mirror
  # shellcheck disable=SC2016  # for apt
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p)
  mkdir -p "$2"
  chmod 755 "$2"
  unshare --mount debootstrap --variant=minbase "$1" "$2" "$mirror" >/dev/null
}

# configure PRESET [CMAKE OPTIONS]. Warnings are errors in CI, and only there.
configure() {
  local preset=$1 strict=OFF
  shift
  [ "${CI:-}" != true ] || strict=ON
  cmake -S "$root" --preset "$preset" --log-level=WARNING -DCLEANSWEEP_WERROR=$strict "$@" >/dev/null
}

# build PRESET [TARGETS]
build() {
  (cd "$root" && cmake --build --preset "$1" --parallel "$(nproc)" --target "${2:-all}" "${@:3}")
}
