# shellcheck shell=bash
# The options that wc-local and wc-hadoop hand to the binaries, which check them.

map_options=() reduce_options=() paths=()

# parse_options ARGS: fills the arrays above, with each option as one word, --name=value.
# Any other option goes to the script's own_option NAME VALUE, which fails if it is unknown.
parse_options() {
  local side=map name value
  while (($#)); do
    name=${1%%=*}
    case $1 in
      -h | --help) show_help ;;
      --) side=reduce && shift && continue ;;
      --combine | --no-combine | --lowercase) map_options+=("$1") && shift && continue ;;
      --dry-run) name=$1 value= ;;
      -D?*) name=-D value=${1#-D} ;;
      --*=*) value=${1#*=} ;;
      -?*)
        (($# > 1)) || usage_error "$1 is unknown or needs a value"
        value=$2 && shift
        ;;
      *)
        [[ $side == map ]] || usage_error "$1: paths go before --"
        paths+=("$1") && shift && continue
        ;;
    esac
    shift
    case $side:$name in
      *:--top | *:--min-count | *:--format | reduce:--memory) reduce_options+=("$name=$value") ;;
      map:--split | map:--encoding | map:--min-length | map:--memory | map:--threads) map_options+=("$name=$value") ;;
      map:--stop-words | map:--dict | map:--skip) map_options+=("$name=$value") ;;
      *) own_option "$name" "$value" || usage_error "unknown or misplaced option $name" ;;
    esac
  done
}
