# shellcheck shell=bash
# How the scripts that build guests keep their results.

# Waits for any other build in folder $1, and keeps others waiting until this script ends.
lock_cache() {
    mkdir -p "$1"
    exec 9>"$1/lock"
    flock 9
}

# Unless folder $1 exists, runs $2 in a scratch folder, and moves its out/ there.
cached() (
    [[ ! -d $1 ]] || exit 0
    scratch=$(mktemp -d "${1%/*}/scratch.XXXXXX")
    trap 'rm -rf --one-file-system "$scratch"' EXIT
    cd "$scratch" || exit
    mkdir out
    "$2"
    mv out "$1"
)

digest() {
    cksum | cut -d' ' -f1
}
