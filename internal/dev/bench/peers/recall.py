"""Goes before the scripts that search vectors. Their arguments begin ROWS QUERIES DIMENSIONS STEM: two files of
signed bytes, and the start of the names under which indexes and settings are kept."""
import json

import faiss
import numpy

K, RECALL = 20, 0.98
dimensions, stem = int(sys.argv[3]), sys.argv[4]
rows, queries = (numpy.fromfile(path, numpy.int8).reshape(-1, dimensions) for path in sys.argv[1:3])


def kept(name, make):
    """What make returns, through a JSON file."""
    path = Path(f"{stem}.{name}.json")
    if not path.exists():
        path.write_text(json.dumps(make()))
    return json.loads(path.read_text())


def in_blocks():
    for first in range(0, len(rows), 50_000):
        yield rows[first:first + 50_000].astype("float32")


def kth_best_dots():
    best = [faiss.knn(queries.astype("float32"), block, K, faiss.METRIC_INNER_PRODUCT)[0] for block in in_blocks()]
    return numpy.sort(numpy.hstack(best))[:, -K].tolist()


least_dots = numpy.array(kept("truth", kth_best_dots))


def recall(found):
    """Any row that ties with the last true match is as good."""
    dots = numpy.einsum("qd,qkd->qk", queries.astype("int32"), rows[found].astype("int32"))
    return float(((dots >= least_dots[:, None]) & (found >= 0)).mean())


def least_effort(search, low, high):
    """The least effort, to a twentieth, with which search(effort) has the recall; or None."""
    if recall(search(high)) < RECALL:
        return None
    while high > max(1.05 * low, low + 1):
        middle = round((low * high) ** 0.5)
        low, high = (low, middle) if recall(search(middle)) >= RECALL else (middle, high)
    return high
