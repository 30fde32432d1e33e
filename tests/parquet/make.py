"""Writes the Parquet files beside it with pyarrow, and their text to text.txt."""

import random
from pathlib import Path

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
    for codec in ["none", "snappy", "gzip", "zstd", "lz4"]:
        pq.write_table(
            flat,
            HERE / f"{codec}.parquet",
            compression=codec,
            row_group_size=60,
            use_dictionary=codec == "snappy",
            data_page_version="2.0" if codec == "gzip" else "1.0",
            write_page_checksum=codec == "none",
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
        )
    talks = [[{"content": t} for t in texts[n : n + 3]] for n in range(0, 150, 3)]
    nested = pa.table({"messages": [[], *talks, None, [{"content": None}]]})
    pq.write_table(nested, HERE / "nested.parquet", row_group_size=40)


if __name__ == "__main__":
    main()
