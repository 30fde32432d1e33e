# shellcheck shell=bash
# Builds the Streaming command: what to ship, which settings, which paths.

# shellcheck disable=SC2034,SC2154 # shares variables with common.sh, options.sh and wc-hadoop

settings=() shipped=() links=() copied=

# set_default KEY VALUE: unless the user has set it.
set_default() { user_value "$1" >/dev/null || settings+=(-D "$1=$2"); }

# user_value KEY_PATTERN
user_value() {
  local setting found=1 value=
  for setting in ${user_settings[@]+"${user_settings[@]}"}; do
    # shellcheck disable=SC2053 # a pattern on purpose
    [[ ${setting%%=*} != $1 ]] || found=0 value=${setting#*=}
  done
  printf %s "$value"
  return $found
}

# ship FILE NAME: sets $link, the file's name in a task.
ship() {
  local file=$1
  [[ $file == /* ]] || file=$PWD/$file
  link=$2
  # In local mode, a file of that name in this folder would be used in place of ours.
  [[ ! -e $link && ! -L $link ]] || link=$link.${scratch##*.}
  # -files takes URIs and mangles escapes, and YARN keeps only one file of each base name.
  if [[ $file == *[!A-Za-z0-9/._+-]* || ! -f $file || $file == /dev/* || $file == /proc/* ||
    "${shipped[*]-}" == *"/${file##*/}#"* ]]; then
    [[ $scratch != *[!A-Za-z0-9/._+-]* ]] || die "Hadoop cannot ship files from $scratch: set TMPDIR=/tmp"
    cat "$file" >"$scratch/$link"
    file=$scratch/$link copied=yes
  fi
  shipped+=("file://$file#$link")
  links+=("$link")
}

# Sets $mapper and $reducer. Only names of our own and checked values get into them.
ship_programs() {
  local option check=("$bin/wc-map")
  ship "$bin/wc-reduce" wc-reduce
  reducer=$link
  ship "$bin/wc-map" wc-map
  mapper="$link --combine"
  for option in ${map_options[@]+"${map_options[@]}"}; do
    case ${option%%=*} in
      --stop-words | --dict | --skip)
        [[ -r ${option#*=} && ! -d ${option#*=} ]] || die "${option#*=}: cannot read this word list"
        # A name of its own for each job, since local jobs in one folder share their links.
        ship "${option#*=}" "list${#shipped[@]}.${scratch##*.}"
        mapper+=" ${option%%=*}=$link"
        # A pipe has been used up by the copy.
        [[ -f ${option#*=} ]] || option=${option%%=*}=$scratch/$link
        ;;
      *) mapper+=" ${option//[[:space:]]/}" ;;
    esac
    check+=("$option")
  done
  # Mistakes show now, and not after four attempts at a task.
  "${check[@]}" </dev/null
  "$bin/wc-reduce" ${reduce_options[@]+"${reduce_options[@]}"} </dev/null >/dev/null
}

# Hadoop would expand ${...}, cut a list at commas, and take a colon for the end of a scheme.
check_path() {
  local rest=${1#file:} braces='\{[^{}]*\}'
  [[ $rest != *://* ]] || rest=/${rest#*://*/}
  [[ $2 == output ]] || while [[ ! -e $1 && $rest =~ $braces ]]; do rest=${rest/"${BASH_REMATCH[0]}"/}; done
  [[ $1 && $1 != *\$\{* && $rest != *[:[:cntrl:]]* && ($2 == output || $rest != *,*) ]] ||
    usage_error "Hadoop cannot take the $2 path '$1' (empty, or with a comma, colon, control character or \${): rename it"
}

# So that Hadoop takes the name as it stands.
escape_glob() { printf %s "$1" | sed 's/[][{}*?\\]/\\&/g'; }

# Splits that keep the cores equally busy, for input that can be measured here. Up to 128 MiB, even
# a large vocabulary fits the mapper's table and Hadoop's sort buffer in one go.
split_size() {
  local kib least=$((32 << 20)) most=$((128 << 20))
  kib=$(du -sckL -- "${inputs[@]#file://}" 2>/dev/null | tail -n 1) || { echo $most && return; }
  # Hadoop adds what is left over to the last split, so a size a little too large would double that one.
  local per_core=$(((${kib%%[!0-9]*} - 1024) * 1024 / cores))
  local size=$((per_core / (per_core / most + 1)))
  echo $((size < least ? least : size))
}

# A bare path is known to be local only with the embedded Hadoop and no cluster's settings.
# Elsewhere the name of a file here may be that of a folder on HDFS.
is_one_local_file() {
  ((${#inputs[@]} == 1)) && [[ -f ${inputs[0]#file://} ]] || return
  [[ ${inputs[0]} != file://* ]] || return 0
  [[ $hadoop -ef $root/scripts/hadoop && ! ${HADOOP_CONF_DIR-}${HADOOP_CLASSPATH-} ]] &&
    ! user_value 'fs.default*' >/dev/null
}

choose_settings() {
  cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
  set_default mapreduce.job.name wc-hadoop
  [[ ! $reducers ]] || set_default mapreduce.job.reduces "$reducers"
  if [[ "$mapper " == *" --split=space "* ]]; then
    for pipe in map.output reduce.input reduce.output; do set_default "stream.$pipe.field.separator" ' '; done
  fi
  set_default mapreduce.input.fileinputformat.input.dir.recursive true
  user_value 'mapred.max.split.size' >/dev/null ||
    set_default mapreduce.input.fileinputformat.split.maxsize "$(split_size)"
  # Offsets cost a fifth of the time, and wc-map needs them only to see where a later file starts.
  if is_one_local_file && ! user_value mapred.input.format.class >/dev/null; then
    set_default stream.map.input.ignoreKey true
  fi
  # wc-reduce needs none of the JVM's heap, so the shuffled records can stay there.
  set_default mapreduce.reduce.input.buffer.percent 0.7
  set_default mapreduce.output.fileoutputformat.compress false
  # A long list of inputs would not fit in a task's environment.
  set_default stream.jobconf.truncate.limit 20000
  set_default io.file.buffer.size 262144
  set_default mapreduce.local.map.tasks.maximum "$cores"
  set_default mapreduce.local.reduce.tasks.maximum "$cores"
  set_default mapreduce.client.progressmonitor.pollinterval 50
  set_default mapreduce.client.completion.pollinterval 50
  # Up to this size, starting containers takes longer than counting in the one that is there.
  set_default mapreduce.job.ubertask.enable true
  set_default mapreduce.job.ubertask.maxbytes $((512 << 20))
}

# Sets the array $job.
build_job() {
  local path setting format
  choose_settings
  for setting in ${user_settings[@]+"${user_settings[@]}"}; do settings+=(-D "$setting"); done
  # Combining keeps small files from costing a task each. It is also quicker for one large file:
  # with the plain format, local tasks contend for the file system's statistics at every line.
  format=$(user_value mapred.input.format.class) || format=org.apache.hadoop.mapred.lib.CombineTextInputFormat
  job=("$hadoop" jar "$streaming_jar" "${settings[@]}" -files "$(IFS=, && echo "${shipped[*]}")"
    -inputformat "$format" -mapper "$mapper" -reducer "$reducer")
  for path in "${inputs[@]}"; do
    [[ ! -e ${path#file://} ]] || path=$(escape_glob "$path")
    job+=(-input "$path")
  done
  job+=(-output "$output")
}

# Prints words so that any POSIX shell reads them back.
print_command() {
  local word line='' quote="'\\''"
  for word; do
    [[ $word && $word != *[!A-Za-z0-9/._=:,+-]* ]] || word="'${word//\'/$quote}'"
    line+=" $word"
  done
  printf '%s\n' "${line# }"
}
