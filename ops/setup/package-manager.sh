# Sourced: installing with the system's package manager.

has() {
    PATH="$PATH:/usr/games:/usr/sbin" command -v "$1" >/dev/null 2>&1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        echo "Run this as root, and then try again: $*" >&2
        return 1
    fi
}

# Takes Debian's names for what is missing, and Homebrew's.
install_packages() {
    if has apt-get; then
        echo "Installing with apt:$1" >&2
        # A source that is out of reach need not be one that these packages come from.
        as_root apt-get update -qq || true
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends $1 >/dev/null
    elif has brew; then
        [ -z "$2" ] || { echo "Installing with Homebrew:$2" >&2 && brew install $2; }
    else
        echo "Install these with your package manager, and then try again:$1" >&2
        return 1
    fi
}
