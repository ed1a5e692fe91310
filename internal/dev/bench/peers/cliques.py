"""DESCRIPTIONS MATRIX PAIRS: igraph's search for the maximal cliques of random pairs' tolerance graphs."""
import json

import igraph
import numpy

images = json.loads(Path(sys.argv[1]).read_text())
matrix, epsilon = numpy.load(sys.argv[2]), images[0]["epsilon"]
blocks = [numpy.array(image["blocks"]) for image in images]


def graph(i, j):
    points = numpy.vstack([blocks[i], blocks[j]])
    norms = (points * points).sum(1)
    tolerant = norms[:, None] + norms - 2 * points @ points.T <= epsilon * epsilon
    return igraph.Graph(len(points), numpy.argwhere(numpy.triu(tolerant, 1)).tolist())


def nearness(i, j):
    sides = [(sum(v < len(blocks[i]) for v in clique), len(clique)) for clique in graph(i, j).maximal_cliques()]
    return sum(size * min(left, size - left) / max(left, size - left) for left, size in sides) / sum(size for _, size in sides)


def search(g):
    # No clique is this large, so igraph finds them all and hands none to Python.
    return cpu(lambda: g.maximal_cliques(min=g.vcount() + 1))


# The graphs are ours if they give our scores. The nearest pairs have the most to get wrong.
nearest = [(i, numpy.argsort(matrix[i])[-2]) for i in range(5)]
if numpy.median([abs(nearness(i, j) - matrix[i, j]) for i, j in nearest]) > 1e-5:
    sys.exit("igraph's cliques do not give nearset's scores")

random = numpy.random.default_rng(1)
print(numpy.mean([search(graph(*random.choice(len(images), 2, replace=False))) for _ in range(int(sys.argv[3]))]))
