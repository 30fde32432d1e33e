# shellcheck shell=bash
# Checks the benchmark's totals against counters that share no code with ours.
# shellcheck disable=SC2154 # shares variables with common.sh and bench

# Prints the totals of the n-grams between white space in $1.
count_with_mawk() {
  sed 's/\xef\xbb\xbf//g' "$1" | tr '\f\r' ' \n' | mawk -v "n=$ngram" '
    function flush() { for (w in count) print w "\t" count[w]; split("", count) }
    { for (i = n; i <= NF; i++) { w = $i; for (j = 1; j < n; j++) w = $(i - j) " " w; count[w]++ } }
    NR % 1000000 == 0 { flush() } END { flush() }' | sort -t $'\t' -k 1,1 -S 2G |
    mawk -F '\t' '$1 "" != w { if (NR > 1) print w "\t" total; w = $1 ""; total = 0 } { total += $2 }
      END { if (NR) print w "\t" total }'
}

count_with_python() { "$python" "$root/scripts/lib/naive_count.py" --ngram "$ngram" "${rules[@]}" "$1"; }

# reference COUNTER FILE: prints the path of the right result, which is kept for the next time.
reference() {
  local kept
  kept=$corpora/totals.$({ stat -Lc '%n %s %Y' "$2" && echo "$ngram ${rules[*]} ${report[*]}"; } | cksum | cut -d ' ' -f 1)
  [[ $2 != "$scratch"/* ]] || kept=$scratch/${kept##*/}
  if [[ ! -f $kept ]]; then
    "$1" "$2" | if ((${#report[@]})); then sort -s -t $'\t' -k 2,2nr -S 2G | sed -n "1,${report[1]/all/\$}p"; else cat; fi \
      >"$scratch/totals" || die "cannot count $2 for the check"
    mv "$scratch/totals" "$kept"
  fi
  echo "$kept"
}

# The counter in Python cannot find the words of these scripts: Thai, Lao, Burmese, Khmer, Chinese, Japanese.
without_dictionary_words() {
  LC_ALL=C.UTF-8 grep -avP '[\x{e00}-\x{eff}\x{1000}-\x{109f}\x{1780}-\x{17ff}\x{3005}-\x{9fff}\x{f900}-\x{faff}\x{20000}-\x{3ffff}]'
}

# check FILE: stdin must hold its result. mawk knows no word rule, and the counter in Python only those
# of the part `natural`. Other rules, and the formats of --format, are only timed.
check() {
  if [[ ${report[0]---top} != --top || ${is_unchecked-} ]]; then
    cat >/dev/null
  elif [[ ${rules[0]---field} == --field ]]; then
    cmp -s - "$(reference count_with_mawk "$1")" || die "wrong totals for $1"
  elif [[ $1 == "$corpora"/natural* ]]; then
    without_dictionary_words | cmp -s - <(without_dictionary_words <"$(reference count_with_python "$1")") ||
      die "wrong totals for $1 with ${rules[*]}"
  else
    cat >/dev/null
  fi
}
