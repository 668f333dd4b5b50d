# Sourced by the scripts here that install what they need. For Debian; what is already there is left alone.

cache="${XDG_CACHE_HOME:-$HOME/.cache}"

# Usage: from_debian PACKAGE...
from_debian() {
    local missing=() as_root=() package
    for package in "$@"; do
        [[ "$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null)" == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    # The parts of CI run side by side, and a second apt would fail.
    local apt=("${as_root[@]}" flock /etc/apt env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    "${apt[@]}" update
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Usage: from_conda_forge FOLDER [OPTION]... PACKAGE...
from_conda_forge() {
    local folder=$1
    shift
    [[ "$(cat "$folder/.asked-for" 2>/dev/null)" == "$*" ]] && return
    command -v micromamba >/dev/null || { echo "Install micromamba, which fetches: $*" >&2; return 1; }
    rm -rf "$folder"
    mkdir -p "$cache"
    flock "$cache/memjog-micromamba.lock" micromamba create -q -y -p "$folder" -c conda-forge "$@" >/dev/null
    echo "$*" >"$folder/.asked-for"
}
