"""Usage: derive_corpus.py KIND OUT [TEXT]

KIND is ids, utf8, jsonl, json (one array), csv, parquet, wet, short.jsonl or short.parquet.
"""

import csv
import json
import sys
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa  # type: ignore
import pyarrow.parquet as pq  # type: ignore


def texts(path: str, lines_each: int) -> Iterator[str]:
    with open(path, encoding="utf-8", errors="replace", newline="\n") as lines:
        while text := "".join(islice(lines, lines_each)):
            yield text


def main(kind: str, out_path: str, text_path: str = "") -> None:
    is_short = kind.startswith("short.")
    records = enumerate(texts(text_path, 1 if is_short else 100))
    if kind.endswith("parquet"):
        table = pa.Table.from_pylist([{"id": n, "text": text} for n, text in records])
        group = len(table) if is_short else 10_000
        pq.write_table(table, out_path, row_group_size=group)
        return
    with open(out_path, "w", encoding="utf-8", newline="") as out:
        if kind == "ids":
            ids = (n * 0x9E3779B97F4A7C15 % 2**48 for n in range(60_000_000))
            out.writelines(f"{word:x}\n" for word in ids)
        elif kind == "utf8":
            out.writelines(text for _, text in records)
        elif kind == "json":
            json.dump([{"id": n, "text": text} for n, text in records], out, indent=1)
        elif kind == "wet":
            out.writelines(
                f"WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Record-ID: <urn:{n}>\r\n"
                f"Content-Length: {len(text.encode())}\r\n\r\n{text}\r\n\r\n"
                for n, text in records
            )
        elif kind == "csv":
            rows = csv.writer(out)
            rows.writerow(["id", "text"])
            rows.writerows(records)
        else:
            others = {"lang": "en", "tags": ["a", "b"], "score": 0.25, "reply": None}
            for n, text in records:
                record = {"id": n, "text": text, "meta": {"source": "corpus"}}
                record.update(others if is_short else {})
                out.write(json.dumps(record) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
