"""Usage: natural_corpus.py NLTK_DATA OUT

Writes real text that does not repeat, as plain text to OUT and as JSON Lines to
OUT.jsonl. NLTK_DATA may hold each corpus as a folder or as a zip.
"""

import json
import sys
import zipfile
from collections.abc import Iterator
from importlib.abc import Traversable
from pathlib import Path

UTF_8 = ["europarl_raw", "movie_reviews", "udhr2", "genesis"]
LATIN_1 = [
    "reuters",
    "machado",
    "gutenberg",
    "abc",
    "state_union",
    "inaugural",
    "webtext",
]
LINES_PER_DOCUMENT = 40


def find(corpora: Path, name: str) -> Traversable:
    if (corpora / name).is_dir():
        return corpora / name
    if (corpora / f"{name}.zip").is_file():
        return zipfile.Path(corpora / f"{name}.zip", f"{name}/")
    sys.exit(f"{corpora} lacks {name}; run: python3 -m nltk.downloader {name}")


def files(folder: Traversable, source: str) -> Iterator[tuple[str, bytes]]:
    """Yields the source and the bytes of each file. Europarl has a source per language."""
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if not entry.is_dir():
            yield source, entry.read_bytes()
        elif source == "europarl_raw":
            yield from files(entry, f"{source}/{entry.name}")
        else:
            yield from files(entry, source)


def documents(corpora: Path) -> Iterator[tuple[str, str]]:
    for name in UTF_8 + LATIN_1:
        for source, stored in files(find(corpora, name), name):
            text = stored.decode("utf-8" if name in UTF_8 else "latin-1", "replace")
            for unwanted in "\r\0\ufeff":
                text = text.replace(unwanted, "")
            lines = text.removesuffix("\n").split("\n")
            for start in range(0, len(lines), LINES_PER_DOCUMENT):
                yield source, "\n".join(lines[start : start + LINES_PER_DOCUMENT])


def main(nltk_data: str, out: str) -> None:
    with (
        open(out, "w", encoding="utf-8", newline="") as plain,
        open(f"{out}.jsonl", "w", encoding="utf-8", newline="") as records,
    ):
        for number, (source, text) in enumerate(documents(Path(nltk_data, "corpora"))):
            plain.write(text + "\n")
            record = {"id": number, "source": source, "text": text}
            records.write(json.dumps(record, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
