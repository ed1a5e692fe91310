"""Goes before every script. Only the work is timed: not imports, nor reading or making its input."""
import io
import os
import sys
import time
from pathlib import Path


def cpu(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def each(work, inputs):
    """The mean CPU seconds for one input, in the best of the repeats."""
    repeats = int(os.environ["REPEATS"])
    return min(cpu(lambda: [work(x) for x in inputs]) for _ in range(repeats)) / len(inputs)


def contents(paths):
    return [Path(path).read_bytes() for path in paths]
