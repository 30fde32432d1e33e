# shellcheck shell=bash
# Finds the user's Hadoop and its streaming jar.

# shellcheck disable=SC2034,SC2154 # shares variables with common.sh and wc-hadoop

# Sets $hadoop and $streaming_jar.
find_hadoop() {
  if [[ ${HADOOP_HOME-} ]]; then
    hadoop=$HADOOP_HOME/bin/hadoop
    [[ -x $hadoop ]] || die "HADOOP_HOME is set, but there is no $hadoop"
  elif ! hadoop=$(command -v hadoop); then
    hadoop=$root/scripts/hadoop
    [[ -x $hadoop ]] || die "found no hadoop: set HADOOP_HOME, or put hadoop on PATH"
    note "found no hadoop in HADOOP_HOME or on PATH; using the embedded one, $hadoop"
  fi
  [[ $hadoop == /* ]] || hadoop=$PWD/$hadoop
  streaming_jar=${HADOOP_STREAMING_JAR-}
  [[ ! $streaming_jar ]] || return 0

  local home folders
  home=$(readlink -f "$hadoop")
  home=${HADOOP_HOME:-${home%/*/*}}
  # Apache's layout, then Homebrew's, then those of Bigtop, EMR and Cloudera.
  look_in "$home"/{,libexec/}share/hadoop/tools/lib "${HADOOP_MAPRED_HOME:-$home}" \
    "$home"/{..,lib}/hadoop-mapreduce && return
  IFS=: read -ra folders < <("$hadoop" classpath) || true
  look_in "$home" ${folders[@]+"${folders[@]%/\*}"} ||
    die "found no hadoop-streaming jar for $hadoop: set HADOOP_STREAMING_JAR to its path"
}

look_in() {
  local folder
  for folder; do
    for streaming_jar in "$folder"/hadoop-streaming{,-*[0-9]}.jar; do
      [[ ! -f $streaming_jar ]] || return 0
    done
  done
  return 1
}
