# shellcheck shell=bash
# What every script needs: messages, a scratch folder, cleaning up, and the binaries.

set -euo pipefail

# The checkout, or the top folder of the archive.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
target=${CARGO_TARGET_DIR:-$root/target}
[[ $target == /* ]] || target=$PWD/$target

note() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { note "$@" && exit 1; }
usage_error() { note "$*; see --help" && exit 2; }

# Prints the comment at the top of the script.
show_help() { sed -n '2,/^$/s/^# \{0,1\}//p' "$0" && exit 0; }

# need COMMAND WHAT_TO_INSTALL
need() { command -v "$1" >/dev/null || die "$1 is missing: install $2"; }

# Makes $scratch. However the script ends, its children are ended, on_exit runs and $scratch goes.
make_scratch() {
  scratch=$(mktemp -d "${TMPDIR:-/tmp}/${0##*/}.XXXXXX")
  [[ $scratch == /* ]] || scratch=$PWD/$scratch
  trap clean_up EXIT
}
on_exit() { :; }
clean_up() {
  trap '' INT TERM
  pkill "-${child_signal:-TERM}" -P $$ 2>/dev/null || true
  wait 2>/dev/null
  on_exit || true
  rm -rf "$scratch"
}

# find_binaries native|static: sets $bin. In a checkout, it builds them if the sources are newer,
# unless WC_BIN_DIR says where they are.
find_binaries() {
  bin=${WC_BIN_DIR:-$root/bin}
  [[ $bin == /* ]] || bin=$PWD/$bin
  [[ -f $root/Cargo.toml && ! ${WC_BIN_DIR-} ]] || return 0
  local build=(cargo build --release --locked --bins --target-dir "$target")
  bin=$target/release
  if [[ $1 == static && $OSTYPE == linux* ]]; then
    # Cluster nodes often have an older glibc than this machine. Naming the target keeps the flag
    # away from procedural macros, which cannot be static.
    local triple
    triple=$(uname -m)-unknown-${OSTYPE%eabi*}
    build=(env RUSTFLAGS='-C target-feature=+crt-static' "${build[@]}" --target "$triple")
    bin=$target/$triple/release
  fi
  # The stamp is for when cargo finds that a newer file changes nothing.
  local built=$bin/wc-map
  [[ ! $bin/.built -nt $built ]] || built=$bin/.built
  if [[ ! -x $bin/wc-map || ! -x $bin/wc-reduce || $(find "$root"/{src,Cargo.toml,Cargo.lock} -newer "$built") ]]; then
    need cargo "Rust from https://rustup.rs"
    (cd "$root" && "${build[@]}" </dev/null >&2) || die "the build failed"
    touch "$bin/.built"
  fi
}
