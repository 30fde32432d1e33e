# shellcheck shell=bash
# The parts of scripts/bench that count the corpus natural: real text that does not repeat.
# shellcheck disable=SC2034,SC2154 # shares variables with common.sh and bench

natural=$target/bench/natural
rule='--split unicode --lowercase'

# row FILE OPTIONS CONTESTANT...: OPTIONS may start with --ngram N, and end with --top N.
row() {
  local rules report=() ngram=1 text=
  read -ra rules <<<"$2"
  [[ ${rules[0]-} != --ngram ]] || { ngram=${rules[1]} && rules=("${rules[@]:2}"); }
  [[ $2 != *--top* ]] || { report=("${rules[@]: -2}") && rules=("${rules[@]::${#rules[@]}-2}"); }
  [[ $1 != *.jsonl || ${#rules[@]} != 0 ]] || text=${1%.jsonl}
  label="${1##*/} ${2/$rule/(rule)}" race "$1" "${@:3}"
}

part_natural() {
  local options
  need_natural
  for options in '' "$rule" '--ngram 3' "--ngram 3 $rule --top 100" "--ngram 9 $rule --top 100"; do
    row "$natural" "$options" wc_local clickhouse
  done
  for options in "$rule" "$rule --by source" "$rule --documents"; do
    row "$natural.jsonl" "$options" wc_local clickhouse
  done
  row "$natural" "--ngram 13 $rule --top 100" wc_local
  for options in '' '--ngram 3'; do row "$natural" "$options" wc_local on_32_threads; done
}

# Each option of a document beside the same count without it.
part_documents() {
  local options phrases=$natural.phrases
  need_natural
  # Phrases of one to five words, from all over the text.
  [[ -f $phrases ]] || mawk 'NF > 8 { p = $4; for (i = 0; i < NR % 5; i++) p = p " " $(5 + i) }
    NF > 8 && NR % 3 == 0 && !seen[p]++ && n++ < 100000 { print p }' "$natural" >"$phrases"
  for options in '' '--by source' --by-file --documents --join-lines "--only $phrases" \
    "$rule" "$rule --by source" "$rule --by-file" "$rule --documents" "$rule --only $phrases" \
    '--ngram 3' '--ngram 3 --join-lines'; do
    row "$natural.jsonl" "$options" wc_local
  done
}

# Ten copies that do not repeat each other, since each has its letters shifted by another step.
part_tenfold() {
  local options step letters=abcdefghijklmnopqrstuvwxyz greek
  need_natural
  # These bytes end the first fifteen small Greek letters.
  printf -v greek '\\%o' {177..191}
  for step in {0..9}; do
    tr "$letters$greek" "${letters:step}${letters::step}${greek:4*step}${greek::4*step}" <"$natural"
  done >tenfold
  for options in '' "$rule" '--ngram 3' "--ngram 3 $rule --top 100" "--ngram 9 $rule --top 100"; do
    row "$natural" "$options" wc_local
    is_unchecked=$options row "$scratch/tenfold" "$options" wc_local
  done
}

part_spark() {
  need_natural
  "$python" -c 'import pyspark' 2>/dev/null || "$python" -m pip -q install pyspark==4.3.0
  need_adaptor
  row "$natural" '' wc_hadoop spark
  row "$natural" '--ngram 9' wc_local wc_hadoop_top
}
