# shellcheck shell=bash
# What quickstart, runtests and CI share. Sourcing it moves to the root of the tree.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# install_packages NAME...: installs those that are missing, on Debian and its relatives.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so install the equivalents of these yourself: $*" >&2
    return
  fi
  local name missing=() as_root=()
  for name in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# build_in FOLDER [CONFIGURE_ARGUMENT...]: builds there and installs into FOLDER/install. A folder that is configured
# already keeps its configuration.
build_in() {
  local folder=$1
  shift
  # The tests' packages too, since configure looks for them.
  install_packages g++ make autoconf automake libtool pkg-config python3 \
    libpmix-dev libhwloc-dev libevent-dev libfmt-dev nlohmann-json3-dev libxxhash-dev libpmi2-0-dev \
    libibverbs-dev libgtest-dev python3-pytest
  [[ -x configure ]] || ./autogen.sh
  mkdir -p "$folder"
  [[ -f $folder/Makefile ]] || (
    cd "$folder" && "$(realpath --relative-to=. "$OLDPWD")/configure" --quiet --prefix="$PWD/install" "$@"
  )
  make_in "$folder"
  make_in "$folder" install LIBTOOLFLAGS=--silent >/dev/null
}

make_in() { make --no-print-directory -j "$(nproc)" -C "$@"; }
