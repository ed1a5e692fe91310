"""usearch's graph of 8-bit vectors. Its queries go in one call, which saves it Python's overhead."""
from usearch.index import Index

path = Path(f"{stem}.usearch")
index = Index(ndim=dimensions, metric="ip", dtype="i8")
if path.exists():
    index.load(path)
else:
    index.add(None, rows, threads=1)
    index.save(path)


def search(expansion):
    index.expansion_search = expansion
    return index.search(queries, K, threads=1).keys.astype("int64")


expansion = kept("usearch", lambda: least_effort(search, K, 2048))
if expansion is None:
    sys.exit("usearch does not reach the recall")
print(json.dumps({"settings": f"expansion {expansion}", "one": each(search, [expansion]) / len(queries)}))
