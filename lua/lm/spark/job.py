"""Runs a job that lm has planned: spark-submit job.py JOB.json

Each stage is an RDD whose tasks pipe records through lm. Spark carries a record to the stage and
the task that its header names, and never looks at the rows in it.
"""

import json
import os
import struct
import subprocess
import sys
from functools import partial

from pyspark import SparkContext, StorageLevel

# As in records.lua: the stage it comes from, the stage and task it goes to, its size and its rows.
HEADER = "<IIIII"
END = bytes(struct.calcsize(HEADER))


def pipe(command, task, records):
    """lm reads all its records before it writes one. It leaves stdout to the manifest's print."""
    read_end, write_end = os.pipe()
    words = [*command, str(task), f"/dev/fd/{write_end}"]
    lm = subprocess.Popen(words, stdin=subprocess.PIPE, pass_fds=[write_end])
    os.close(write_end)
    with lm, open(read_end, "rb") as output:
        for _, record in records:
            lm.stdin.write(record)
        lm.stdin.write(END)
        lm.stdin.close()
        while header := output.read(len(END)):
            _, stage, to, size, _ = struct.unpack(HEADER, header)
            yield stage, (to, header + output.read(size))
    if lm.returncode:
        raise RuntimeError(f"lm ended with status {lm.returncode}")


def main(path):
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        job = json.load(file)
    with SparkContext(appName="lm") as spark:
        done = {}
        for number, stage in enumerate(job["stages"], 1):
            if stage["inputs"]:
                sent = spark.union([done[source] for source in stage["inputs"]])
                own = sent.filter(lambda item, to=number: item[0] == to).values()
                records = own.partitionBy(stage["tasks"], int)
            else:
                records = spark.parallelize([], stage["tasks"])
            command = [job["program"], "spark-task", path, str(number)]
            done[number] = records.mapPartitionsWithIndex(partial(pipe, command))
            # One stage at a time, so that the first to fail is the one that would on one machine.
            done[number].persist(StorageLevel.DISK_ONLY).count()


main(sys.argv[1])
