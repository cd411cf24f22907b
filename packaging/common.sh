# shellcheck shell=bash
# What the project's scripts share.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_packages GROUP...: installs what is missing of those groups in packages.txt.
install_packages() {
  local group name names missing=() as_root=()
  while read -r group names; do
    [[ " $* " == *" $group "* ]] || continue
    for name in $names; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
    done
  done <"$root/packaging/packages.txt"
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  cmake -S "$root" -B "$1" -G Ninja --log-level=WARNING "${@:2}" >&2
}

# build FOLDER [TARGET...]
build() {
  ninja -C "$1" -j "$(nproc)" "${@:2}" >&2
}
