# shellcheck shell=bash
# Reads what Hadoop's client printed, which is in $log.

# shellcheck disable=SC2154 # shares variables with common.sh and wc-hadoop

first_match() { grep -aoE -m 1 "$1" "$log" | head -n 1; }

application_id() { first_match 'application_[0-9]+_[0-9]+'; }

# The last one is the whole job's.
counter() { sed -n "s/^[[:space:]]*$1=\([0-9]*\)\$/\1/p" "$log" | tail -n 1; }

own_errors() { grep -ahE '^wc-(map|reduce): ' "$@" | grep -av ': warning: ' | sort -u | head -n 5 | grep -a .; }

# A task's stderr never reaches the client on YARN. It is on the node, and some seconds after the
# job it is collected, if the cluster collects logs.
own_errors_on_yarn() {
  local tries
  own_errors "${HADOOP_LOG_DIR:-${HADOOP_HOME-}/logs}/userlogs/$1"/*/stderr 2>/dev/null && return
  note "the job failed; fetching its tasks' logs"
  for ((tries = 0; tries < 8; tries++)); do
    "$hadoop" org.apache.hadoop.yarn.client.cli.LogsCLI -applicationId "$1" -log_files stderr \
      >"$scratch/task-logs" 2>&1 || true
    own_errors "$scratch/task-logs" && return
    ! grep -aq 'LogAggregationType: AGGREGATED' "$scratch/task-logs" || break
    sleep 2
  done
  return 1
}

explain_failure() {
  local application task
  if grep -aqE 'Output directory .* already exists' "$log"; then
    die "$output already exists and is left as it is: name a new output folder, or remove this one"
  fi
  own_errors "$log" >&2 && die "the job failed"
  application=$(application_id) || true
  if [[ $application ]] && own_errors_on_yarn "$application" >&2; then die "the job failed"; fi
  # Not our error, so Hadoop's own words are the best there is.
  grep -avE '^[[:space:]]|^$|^packageJobJar| (INFO|WARN) ' "$log" | tail -n 12 >&2 || true
  [[ $application ]] || die "the job failed"
  ! grep -aq 'uber mode : true' "$log" ||
    note "a job this small runs in one container, with no retries; for retries, add -D mapreduce.job.ubertask.enable=false"
  task=$(first_match '(attempt|task)_[0-9]+_[0-9]+_[mr]_[0-9]+') || true
  die "the job failed${task:+ in $task}; its log is userlogs/$application/*/stderr in the node's" \
    "Hadoop log folder, or see: yarn logs -applicationId $application"
}

report_success() {
  local words undecoded
  words=$(counter Words) undecoded=$(counter 'Undecoded pieces')
  [[ ! $undecoded ]] ||
    note "warning: $undecoded piece(s) of text could not be decoded; name the text's encoding with --encoding"
  if grep -aq 'Counters: [1-9]' "$log"; then
    note "counted ${words:-0} words; the result is in $output"
  else
    note "the result is in $output; Hadoop reported no counters"
  fi
}
