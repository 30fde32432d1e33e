"""The benchmark's peer for Chinese: counts a file's words with Python's jieba."""

import sys
from collections import Counter

import jieba  # type: ignore


def main(path: str) -> None:
    counts: Counter[str] = Counter()
    with open(path, encoding="utf-8", errors="replace") as lines:
        for line in lines:
            counts.update(jieba.cut(line))
    sys.stdout.buffer.writelines(f"{w}\t{n}\n".encode() for w, n in counts.items())


if __name__ == "__main__":
    main(sys.argv[1])
