"""ROWS: the top 20 of each vector in a file of 128 signed bytes each, beside itself, by FAISS on OpenBLAS."""
import faiss
import numpy

vectors = numpy.fromfile(sys.argv[1], numpy.int8).reshape(-1, 128).astype("float32")
index = faiss.IndexFlatIP(128)
index.add(vectors)
print(each(lambda queries: index.search(queries, 21), [vectors]))
