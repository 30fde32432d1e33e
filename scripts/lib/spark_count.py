"""Usage: spark_count.py FILE OUT

Spark's DataFrame word count on this machine's cores, with the result sorted in parts.
"""

import os
import sys

from pyspark.sql import SparkSession, functions  # type: ignore


def main(file: str, out: str) -> None:
    cores = len(os.sched_getaffinity(0))
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.master": f"local[{cores}]",
        "spark.driver.memory": "4g",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.sql.shuffle.partitions": cores,
        "spark.ui.enabled": False,
    }
    lines = SparkSession.builder.config(map=settings).getOrCreate().read.text(file)
    words = lines.select(functions.explode(functions.split("value", " ")).alias("word"))
    totals = words.where("word != ''").groupBy("word").count()
    totals.sortWithinPartitions("word").write.csv(out, sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
