"""A slow, plain counter, which checks the benchmark's totals under a word rule.

It takes the options of wc-local that the benchmark uses. It has no dictionaries, so it
takes a stretch of Chinese or Thai for one word, and the check leaves such rows out.
"""

import argparse
import json
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache

import regex  # type: ignore

# These are the word boundaries of UAX #29, less the colon.
MARKS = r"[\p{WB=Extend}\p{WB=Format}\p{WB=ZWJ}]*+"
LETTER = r"[\p{WB=ALetter}\p{WB=Hebrew_Letter}]"
HEBREW, DIGIT = r"\p{WB=Hebrew_Letter}", r"\p{WB=Numeric}"
IN_WORD = rf"(?![:：︓﹕])[\p{{WB=MidLetter}}\p{{WB=MidNumLet}}']{MARKS}(?={LETTER})"
IN_NUMBER = rf"[\p{{WB=MidNum}}\p{{WB=MidNumLet}}']{MARKS}(?={DIGIT})"
SEGMENT = regex.compile(
    rf"""(?: {HEBREW}{MARKS}"{MARKS}(?={HEBREW}) | {LETTER}{MARKS}(?:{IN_WORD})?
           | {DIGIT}{MARKS}(?:{IN_NUMBER})? | \p{{WB=ExtendNumLet}}{MARKS}
         )+ (?:(?<={HEBREW}{MARKS})'{MARKS})?
       | (?:\p{{WB=Katakana}}{MARKS})+
       | [\p{{Han}}\p{{Hiragana}}\p{{Line_Break=SA}}]+{MARKS} | .{MARKS}""",
    regex.VERBOSE,
)

JOINING = r"(?=[\u0600-\u0dff\u1000-\u109f\u1780-\u18af])[\p{Alphabetic}\p{M}]"
RESPELLINGS = [
    (r"[\u00ad\u034f\u061c\u200e\u200f\u202a-\u202e\u2060-\u2064\ufe00-\ufe0f]", ""),
    (rf"(?<!{JOINING})[\u200c\u200d]|\u200c(?!{JOINING})", ""),
    (r"[‘’＇]|(?<=\p{Alphabetic})ʼ(?=\p{Alphabetic})", "'"),
]
LOOK_ALIKE = regex.compile(r"(?=\w)[ĲĳǄ-ǌǱ-ǳև\ufb00-\ufdff\ufe70-\uffef]")


@cache
def unicode_words(piece: str) -> list[str]:
    """Returns the words of `--split unicode --lowercase`."""
    if not piece.isascii():
        for pattern, replacement in RESPELLINGS:
            piece = regex.sub(pattern, replacement, piece)
        piece = LOOK_ALIKE.sub(lambda c: unicodedata.normalize("NFKC", c[0]), piece)
        piece = unicodedata.normalize("NFC", piece)
    words = (s for s in SEGMENT.findall(piece) if regex.search(r"[\p{Alpha}\p{N}]", s))
    lower = (word.strip("_").lower().replace("i\u0307", "i") for word in words)
    return [unicodedata.normalize("NFC", word) for word in lower]


def words(line: str, has_rule: bool) -> list[str]:
    pieces = re.findall(r"[^ \t\n\r\f]+", line)
    return [w for piece in pieces for w in unicode_words(piece)] if has_rule else pieces


def documents(options: argparse.Namespace) -> Iterator[tuple[str, str]]:
    """Yields what follows each key of a document, and the document's text."""
    with open(options.file, encoding="utf-8", newline="\n") as file:
        if not options.file.endswith(".jsonl"):
            yield "", file.read()
            return
        for record in map(json.loads, file):
            group = options.file if options.by_file else record.get(options.by)
            yield "" if group is None else f"\t{group}", record["text"]


def main(options: argparse.Namespace) -> None:
    listed: set[str] = set()
    if options.only:
        with open(options.only, encoding="utf-8") as entries:
            listed = {" ".join(words(entry, options.lowercase)) for entry in entries}
    lengths = {entry.count(" ") + 1 for entry in listed} or {options.ngram}
    totals: Counter[str] = Counter()
    for suffix, text in documents(options):
        keys: Counter[str] = Counter()
        for line in re.split(r"\n[ \t\n\f]*\n" if options.join_lines else "\n", text):
            row = words(line, options.lowercase)
            for n in lengths:
                ngrams = map(" ".join, zip(*(row[start:] for start in range(n))))
                keys.update(filter(listed.__contains__, ngrams) if listed else ngrams)
        for key, count in keys.items():
            totals[key + suffix] += 1 if options.documents else count
    sys.stdout.buffer.writelines(f"{k}\t{totals[k]}\n".encode() for k in sorted(totals))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("file")
    parser.add_argument("--ngram", type=int, default=1)
    parser.add_argument("--split", choices=["unicode"], help="goes with --lowercase")
    for name in ["--by", "--only"]:
        parser.add_argument(name)
    for name in ["--lowercase", "--by-file", "--documents", "--join-lines"]:
        parser.add_argument(name, action="store_true")
    main(parser.parse_args())
