"""ROWS: one query for the top 100 by FAISS's 8-bit scan of ROWS × 128."""
import faiss
import numpy

rows, random = int(sys.argv[1]), numpy.random.default_rng(1)


def vectors(count):
    return random.random((count, 128), dtype="float32") - 0.5


index = faiss.IndexScalarQuantizer(128, faiss.ScalarQuantizer.QT_8bit, faiss.METRIC_INNER_PRODUCT)
index.train(vectors(1000))
while index.ntotal < rows:
    index.add(vectors(min(50_000, rows - index.ntotal)))
print(each(lambda query: index.search(query, 100), [vectors(1) for _ in range(10)]))
