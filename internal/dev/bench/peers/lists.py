"""The quickest of FAISS's inverted lists that has the recall: for one query at a time, and for many of its own rows."""
INNER = faiss.METRIC_INNER_PRODUCT
CODES = ["SQ8_direct_signed", f"PQ{dimensions // 2}x4fs", f"PQ{dimensions // 2}x4fsr", f"PQ{dimensions // 4}x4fsr"]
LISTS = [2 ** round(numpy.log2(factor * len(rows) ** 0.5)) for factor in (1, 4)]
floats, sample = queries.astype("float32"), rows[:40 * LISTS[-1]].astype("float32")


def stored(name, make):
    path = Path(f"{stem}.{name}.faiss")
    if not path.exists():
        faiss.write_index(make(), str(path))
    return faiss.read_index(str(path))


def filled(index):
    index.train(sample)
    for block in in_blocks():
        index.add(block)
    return index


def centres(lists):
    means = faiss.Kmeans(dimensions, lists, niter=10, spherical=True)
    means.train(sample)
    return means.index


def inverted(lists, code):
    def make():
        index = faiss.index_factory(dimensions, f"IVF{lists},{code}", INNER)
        means = stored(f"IVF{lists}", lambda: centres(lists)).reconstruct_n()
        if code.startswith("SQ"):
            index.by_residual = False
            index.quantizer.add(means)
            return filled(index)
        rotation = faiss.RandomRotationMatrix(dimensions, dimensions)  # which evens out the parts' energy
        rotation.init(1)
        index.quantizer.add(rotation.apply(means))
        return filled(faiss.IndexPreTransform(rotation, index))
    return stored(f"IVF{lists},{code}", make)


exact = {name: filled(faiss.index_factory(dimensions, name, INNER)) for name in ["Flat", "SQ8_direct_signed"]}


def configured(index, probes, factor, refine="Flat"):
    """With a factor, that many times the wanted matches are scored again, exactly."""
    faiss.extract_index_ivf(index).nprobe = probes
    if not factor:
        return index
    refined = faiss.IndexRefine(index, exact[refine])
    refined.k_factor = factor
    return refined


def one_by_one(index, count):
    scores, found = numpy.empty(K, "float32"), numpy.empty(K, "int64")
    into = faiss.swig_ptr(scores), faiss.swig_ptr(found)
    return each(lambda query: index.search_c(1, query, K, *into), [faiss.swig_ptr(query) for query in floats[:count]])


def quickest(lists, code):
    """Tries larger factors for as long as they save time."""
    index, best, most = inverted(lists, code), None, lists // 4
    for factor in [0] if code.startswith("SQ") else [3, 6, 12, 24, 48]:
        probes = least_effort(lambda probes: configured(index, probes, factor).search(floats, K)[1], 1 + most // 32, most)
        if probes is None:
            continue
        time, refine = min((one_by_one(configured(index, probes, factor, name), 200), name) for name in exact)
        if best and time > best[0]:
            break
        best, most = (time, lists, code, probes, factor, refine), probes
    return best


tried = [kept(f"IVF{lists},{code}", lambda: quickest(lists, code)) for lists in LISTS for code in CODES]
tried = sorted(filter(None, tried))
timed, own = [], rows[:5000].astype("float32")
for _, lists, code, probes, factor, refine in tried[:3]:
    index = configured(inverted(lists, code), probes, factor, refine)
    settings = f"IVF{lists},{code}, {probes} lists" + (f", {factor * K} scored again" if factor else "")
    many = each(lambda some: index.search(some, K + 1), [own]) / len(own)
    timed.append({"settings": settings, "one": one_by_one(index, len(floats)), "many": many})
for_many = min(timed, key=lambda t: t["many"])
print(json.dumps({**min(timed, key=lambda t: t["one"]), "many": for_many["many"], "many_settings": for_many["settings"]}))
