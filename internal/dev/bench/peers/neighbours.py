"""ROWS: the top 20 of each of ROWS × 128, beside itself, by FAISS on OpenBLAS."""
import faiss
import numpy

vectors = numpy.random.default_rng(1).standard_normal((int(sys.argv[1]), 128), dtype="float32")
faiss.normalize_L2(vectors)
index = faiss.IndexFlatIP(128)
index.add(vectors)
print(each(lambda queries: index.search(queries, 21), [vectors]))
