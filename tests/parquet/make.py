"""Writes the Parquet files beside it with pyarrow and DuckDB, and their text to text.txt."""

import random
from pathlib import Path

import duckdb  # type: ignore[import-not-found, unused-ignore]
import pyarrow as pa  # type: ignore
import pyarrow.parquet as pq  # type: ignore

HERE = Path(__file__).parent
WORDS = ["red", "fox", "café", "词频", '"a"', "a-word-too-long-for-a-slot", "\n", ""]


def main() -> None:
    chance = random.Random(1)
    texts = [" ".join(chance.choices(WORDS, k=chance.randrange(8))) for _ in range(150)]
    lines = (text.removesuffix("\n") + "\n" for text in texts if text)
    (HERE / "text.txt").write_bytes("".join(lines).encode())

    flat = pa.table({"id": range(len(texts) + 2), "text": [None, *texts, None]})
    for codec in ["none", "snappy", "gzip", "zstd", "lz4", "brotli"]:
        pq.write_table(
            flat,
            HERE / f"{codec}.parquet",
            compression=codec,
            row_group_size=60,
            use_dictionary=codec == "snappy",
            data_page_version="2.0" if codec == "gzip" else "1.0",
            write_page_checksum=True,
        )
    for name, encoding, version in [
        ("prefixes", "DELTA_BYTE_ARRAY", "2.0"),
        ("lengths", "DELTA_LENGTH_BYTE_ARRAY", "1.0"),
    ]:
        pq.write_table(
            flat.select(["text"]),
            HERE / f"{name}.parquet",
            compression="none",
            use_dictionary=False,
            column_encoding=encoding,
            data_page_version=version,
            write_page_checksum=True,
        )
    talks = [[{"content": t} for t in texts[n : n + 3]] for n in range(0, 150, 3)]
    nested = pa.table({"messages": [[], *talks, None, [{"content": None}]]})
    pq.write_table(
        nested, HERE / "nested.parquet", row_group_size=40, write_page_checksum=True
    )
    duckdb.from_arrow(flat).write_parquet(str(HERE / "duckdb.parquet"))
    pq.write_table(pa.table({"text": [None, None]}), HERE / "nulls.parquet")
    pq.write_table(pa.table({}), HERE / "empty.parquet")
    groups = {
        "text": ["red fox", "red", "fox"],
        "name": ["a\tb", None, "a\tb"],
        "year": [2026, -1, 2026],
        "score": [0.5, 1.0, None],
        "flag": [True, False, True],
        "meta": [{"lang": "en"}, None, {"lang": "de"}],
        "tags": [["x"], [], ["y"]],
    }
    pq.write_table(pa.table(groups), HERE / "groups.parquet")


if __name__ == "__main__":
    main()
