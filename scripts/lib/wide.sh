# shellcheck shell=bash
# The part `wide` of scripts/bench: every compression, format, word rule and report, through each program.
# shellcheck disable=SC2034,SC2154 # shares variables with common.sh and bench

ours=(wc_local two_programs wc_hadoop)

# ruled FILE OPTIONS [PEER]
ruled() {
  local rules
  read -ra rules <<<"$2"
  label=$2 race "$1" "${ours[@]}" "${@:3}"
}

# reported FILE OPTIONS [PEER]
reported() {
  local report
  read -ra report <<<"$2"
  label="${1##*/} $ngram-grams $2" race "$1" "${ours[@]}" "${@:3}"
}

wide_storage() {
  local text=$1 kind
  gzip <"$text" >a.gz && zstd -q <"$text" >a.zst && lbzip2 <"$text" >a.bz2
  xz -3 -T1 <"$text" >a.xz && xz -3 -T2 <"$text" >blocks.xz
  for kind in a.gz a.zst a.xz blocks.xz; do race "$scratch/$kind" "${ours[@]}" clickhouse; done
  race "$scratch/a.bz2" "${ours[@]}" lbzip2_alone

  mkdir many && split -n l/100000 -a 5 -d "$text" many/ && tar -cf many.tar many && zip -qr many.zip many
  label=many race "$scratch/many/" "${ours[@]}" clickhouse
  for kind in tar zip; do race "$scratch/many.$kind" "${ours[@]}" clickhouse; done

  rules=(--field text)
  for kind in short.jsonl json csv short.parquet; do
    derived "$text" "$kind"
    race "$text.$kind" "${ours[@]}" clickhouse
  done
  derived "$text" wet
  race "$text.wet" "${ours[@]}"
}

part_wide() {
  local file=$corpora/mixed options
  need_python
  for options in lbzip2 zip zstd; do need "$options" "it (Debian: apt-get install lbzip2 zip zstd)"; done
  corpus mixed "$corpora"
  need_adaptor

  head -c 100000 "$file" >100-kB
  race "$scratch/100-kB" "${ours[@]}" clickhouse
  race "$file" "${ours[@]}" clickhouse
  (wide_storage "$file")

  ngram=9 label="--ngram 9" race "$file" "${ours[@]}" clickhouse
  for options in '--split space' '--split unicode --lowercase'; do ruled "$file" "$options" clickhouse; done
  for options in '--split characters' '--split chinese' '--encoding gbk'; do ruled "$file" "$options"; done
  printf '%s\n' '[.,;]' >skip
  ruled "$file" '--skip skip'

  derived "$corpora/hex" ids
  head -n 15000000 "$corpora/hex.ids" >ids
  reported "$scratch/ids" '--top 10' clickhouse
  for options in '--top 10' '--top all'; do reported "$file" "$options" clickhouse; done
  ngram=3 reported "$file" '--top 10' clickhouse
  for options in json csv cloud; do reported "$file" "--format $options"; done
}
