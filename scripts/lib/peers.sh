# shellcheck shell=bash
# The contestants of scripts/bench. Each takes a file, and writes to stdout or to the folder $out.

# shellcheck disable=SC2154 # shares variables with common.sh and bench

one_thread() { "$bin/wc-map" --combine --threads 1 "$1"; }
whole_result() { "$bin/wc-map" --combine "$1" | "$bin/wc-reduce"; }
word_per_line() { "$bin/wc-map" "$1"; }
plain_pipeline() { "$bin/wc-map" "$1" | sort -T "$scratch" | "$bin/wc-reduce"; }
wc_local() { "$root/scripts/wc-local" "$1"; }
wc_reduce() { "$bin/wc-reduce" "$1"; }
all_cores() { "$bin/wc-map" --combine "$1"; }
with_rules() { "$bin/wc-map" --combine --split unicode --lowercase --stop-words "$scratch/stop" "$1"; }
split_chinese() { "$bin/wc-map" --combine --split chinese "$1"; }

mawk_array() { mawk '{ for (i = 1; i <= NF; i++) n[$i]++ } END { for (w in n) print w "\t" n[w] }' "$1"; }
tr_squeeze() { tr -s ' \t\r\f' '\n' <"$1"; }
uniq_count() { uniq -c "$1"; }

duckdb() {
  "$python" -c 'import duckdb, sys; duckdb.execute(sys.argv[1])' "SET threads = $(nproc);
    COPY (SELECT w, count(*) FROM (
      SELECT unnest(string_split(replace(l, chr(9), ' '), ' ')) AS w
      FROM read_csv('${1//\'/\'\'}', columns = {'l': 'VARCHAR'}, delim = chr(1), quote = '', escape = '',
                    header = false, auto_detect = false, ignore_errors = true, strict_mode = false))
    WHERE w <> '' GROUP BY w ORDER BY w) TO '$out' (HEADER false, DELIMITER '\t')"
}

python_jieba() { "$python" "$root/scripts/lib/jieba_count.py" "$1"; }

wc_hadoop() { "$root/scripts/wc-hadoop" "$1" "$out"; }
plain_streaming() {
  hadoop jar "$streaming_jar" -files "$bin/wc-map,$bin/wc-reduce" -input "$1" -output "$out" \
    -mapper wc-map -reducer wc-reduce
}
apache_defaults() { hadoop org.apache.hadoop.examples.WordCount "$1" "$out"; }

# These three get wc-hadoop's settings, and its input format.
java_format=(-D mapreduce.job.inputformat.class=org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat)
apache() { hadoop org.apache.hadoop.examples.WordCount "${settings[@]}" "${java_format[@]}" "$1" "$out"; }
java_hashmap() { hadoop jar "$java_programs" HashMapWordCount "${settings[@]}" "${java_format[@]}" "$1" "$out"; }
discarding_mapper() {
  hadoop jar "$streaming_jar" "${settings[@]}" -inputformat org.apache.hadoop.mapred.lib.CombineTextInputFormat \
    -input "$1" -output "$out" -mapper "/bin/sh -c 'exec cat >/dev/null'" -reducer /bin/cat
}

# Sets $settings to the -D flags that wc-hadoop uses for the file $1.
copy_settings() {
  local words i
  eval "words=($("$root/scripts/wc-hadoop" --dry-run "$1" "$out"))"
  settings=()
  for i in "${!words[@]}"; do
    [[ ${words[i]} != -D ]] || settings+=(-D "${words[i + 1]}")
  done
}
