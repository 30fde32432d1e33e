# shellcheck shell=bash
# The contestants of scripts/bench. Each takes a file, and writes to stdout or to $out.
# $ngram, $rules and $report say what to count, and $counting has the first two as our options.

# shellcheck disable=SC2154 # shares variables with common.sh and bench

wc_local() { "$bin/wc-local" "${counting[@]}" "${report[@]}" "$1" >"$out"; }
in_64_mib() { "$bin/wc-local" --memory 64M "$1" >"$out"; }
on_32_threads() { "$bin/wc-local" --threads 32 --ngram "$ngram" "$1" >"$out"; }
two_programs() { "$bin/wc-map" --combine "${counting[@]}" "$1" | "$bin/wc-reduce" "${report[@]}" >"$out"; }
sort_pipeline() { "$root/scripts/pipeline" "$1" >"$out"; }
one_thread() { "$bin/wc-map" --combine --threads 1 "$1"; }
word_per_line() { "$bin/wc-map" "$1"; }
wc_reduce() { "$bin/wc-reduce" "$1"; }
with_rules() { "$bin/wc-local" --split unicode --lowercase --stop-words "$scratch/stop" "$1" >"$out"; }
split_chinese() { "$bin/wc-local" --split chinese "$1"; }

mawk_array() { mawk '{ for (i = 1; i <= NF; i++) n[$i]++ } END { for (w in n) print w "\t" n[w] }' "$1"; }
tr_squeeze() { tr -s ' \t\r\f' '\n' <"$1"; }
uniq_count() { uniq -c "$1"; }

clickhouse() {
  local format="LineAsString, 'text String'" source=$1 words="splitByWhitespace(text)" order=w keys=w n parts='' slices=''
  case $1 in
    *.jsonl | *.json) format="JSONEachRow, 'text String'" ;;
    *.csv) format="CSVWithNames, 'id UInt64, text String'" ;;
    *.parquet) format=Parquet ;;
    *.tar | *.zip) source="$1 :: **" ;;
    */) source="$1*" ;;
  esac
  [[ ${rules[*]} != *'--by source'* ]] || format="JSONEachRow, 'source String, text String'" keys='w, source' order=$keys
  source="file('${source//\'/\'\'}', $format)"
  # Its nearest rules, which are simpler than ours.
  [[ ${rules[*]} != *unicode* ]] || words="tokens(lowerUTF8(text))"
  [[ ${rules[*]} != *--documents* ]] || words="arrayDistinct($words)"
  [[ ${rules[*]} != *space* ]] || words="splitByChar(' ', text)"
  [[ ${report[0]-} != --top ]] || order="c DESC, w LIMIT ${report[1]/all/1e12}"
  if ((ngram > 1)); then
    source="(SELECT $words a, greatest(length(a) - $((ngram - 1)), 0) n FROM $source)"
    for ((n = 1; n <= ngram; n++)); do parts+=${parts:+, }x$n slices+=", arraySlice(a, $n, n)"; done
    words="arrayMap(($parts) -> concat(${parts//, /, \' \', })$slices)"
  fi
  "$python" -c 'import chdb, sys; chdb.query(sys.argv[1])' "INSERT INTO FUNCTION file('$out', TSVRaw)
    SELECT arrayJoin($words) $keys, count() c FROM $source GROUP BY $keys ORDER BY $order
    SETTINGS max_threads = $(nproc), engine_file_truncate_on_insert = 1"
}
lbzip2_alone() { lbzip2 -dc "$1"; }

python_jieba() { "$python" "$root/scripts/lib/jieba_count.py" "$1"; }

wc_hadoop() { "$bin/wc-hadoop" "${counting[@]}" "${report[@]}" "$1" "$out"; }
wc_hadoop_top() { "$bin/wc-hadoop" --ngram "$ngram" --top 100 "$1" "$out"; }
spark() { PYSPARK_PYTHON=$python "$python" "$root/scripts/lib/spark_count.py" "$1" "$out"; }
plain_streaming() {
  hadoop jar "$streaming_jar" -files "$bin/wc-map,$bin/wc-reduce" -input "$1" -output "$out" \
    -mapper wc-map -reducer wc-reduce
}
apache_defaults() { hadoop org.apache.hadoop.examples.WordCount "$1" "$out"; }

# tuned FILE COMMAND...: runs a Java word count with the best settings found for it.
tuned() {
  local cores per_core split setting flags=()
  cores=$(nproc)
  # Splits of up to 128 MiB that keep the cores equally busy.
  per_core=$((($(stat -Lc %s "$1") - (1 << 20)) / cores))
  split=$((per_core / (per_core / (128 << 20) + 1)))
  for setting in job.inputformat.class=org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat \
    input.fileinputformat.split.maxsize=$((split < 32 << 20 ? 32 << 20 : split)) reduce.input.buffer.percent=0.7 \
    local.{map,reduce}.tasks.maximum="$cores" client.{progressmonitor,completion}.pollinterval=50; do
    flags+=(-D "mapreduce.$setting")
  done
  hadoop "${@:2}" "${flags[@]}" -D io.file.buffer.size=262144 "$1" "$out"
}
apache() { tuned "$1" org.apache.hadoop.examples.WordCount; }
java_hashmap() { tuned "$1" jar "$java_programs" HashMapWordCount; }
