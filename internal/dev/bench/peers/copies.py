"""PEER COUNT FILE…: the first COUNT files are indexed, and each of the rest gets its best match and a score.

Every peer also tries the query mirrored, and the hashes try it turned by right angles.
"""
import json

import cv2
import imagehash
import numpy as np
import pdqhash
from PIL import Image

cv2.setNumThreads(1)


class Hashes:
    def __init__(self, files):
        self.hashes = np.array([np.packbits(self.bits(self.decode(data))) for data in files])

    def find(self, data):
        variants = np.packbits(self.variants(self.decode(data)), axis=1)
        distances = np.bitwise_count(variants[:, None] ^ self.hashes).sum(axis=2).min(axis=0)
        return int(distances.argmin()), -int(distances.min())


class PHash(Hashes):
    def decode(self, data):
        return Image.open(io.BytesIO(data)).convert("L").resize((32, 32), Image.Resampling.LANCZOS)

    def bits(self, image):
        return imagehash.phash(image).hash.ravel()

    def variants(self, image):
        return [self.bits(image)] + [self.bits(image.transpose(way)) for way in Image.Transpose]


class PDQ(Hashes):
    def decode(self, data):
        return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))

    def bits(self, image):
        return pdqhash.compute(image)[0]

    def variants(self, image):
        return pdqhash.compute_dihedral(image)[0]


class SIFT:
    """RootSIFT, 128 stored at 256 pixels and 600 asked at 512. Nearest descriptors vote, and RANSAC scores the best 8."""

    def __init__(self, files):
        self.stored = [self.describe(self.decode(data, 256), 128) for data in files]
        self.owners = np.repeat(np.arange(len(files)), [len(points) for points, _ in self.stored])
        self.descriptors = np.concatenate([descriptors for _, descriptors in self.stored])
        self.trees = cv2.flann_Index(self.descriptors, {"algorithm": 1, "trees": 4})

    def decode(self, data, side):
        grey = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)
        zoom = side / max(grey.shape)
        return cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)

    def describe(self, grey, count):
        keypoints, found = cv2.SIFT_create(count).detectAndCompute(grey, None)
        if found is None:
            return np.empty((0, 2), np.float32), np.empty((0, 128), np.float32)
        return cv2.KeyPoint_convert(keypoints), np.sqrt(found / np.maximum(found.sum(axis=1, keepdims=True), 1))

    def find(self, data):
        grey, best = self.decode(data, 512), (0, 0)
        for view in grey, cv2.flip(grey, 1):
            points, descriptors = self.describe(view, 600)
            if len(points) < 3:
                continue
            nearest, _ = self.trees.knnSearch(descriptors, 1, params={"checks": 32})
            for image in np.argsort(-np.bincount(self.owners[nearest.ravel()]))[:8]:
                best = max(best, (self.inliers(points, descriptors, *self.stored[image]), int(image)))
        return best[1], best[0]

    def inliers(self, points, descriptors, their_points, theirs):
        distances = np.maximum(2 - 2 * theirs @ descriptors.T, 0)
        nearest, two = distances.argmin(axis=1), np.partition(distances, 1, axis=1)
        distinct = two[:, 0] < 0.8**2 * two[:, 1]
        if distinct.sum() < 3:
            return 0
        ours = points[nearest[distinct]]
        _, agree = cv2.estimateAffine2D(their_points[distinct], ours, ransacReprojThreshold=6, maxIters=500)
        return 0 if agree is None else len(np.unique(ours[agree.ravel() == 1], axis=0))


count, files, made, answers = int(sys.argv[2]), contents(sys.argv[3:]), [], []
imagehash.phash(Image.new("L", (8, 8)))  # it imports SciPy
indexing = cpu(lambda: made.append({"pHash": PHash, "PDQ": PDQ, "SIFT": SIFT}[sys.argv[1]](files[:count])))
checking = cpu(lambda: answers.extend(map(made[0].find, files[count:])))
best, scores = zip(*answers)
print(json.dumps({"indexing": indexing / count, "checking": checking / len(answers), "best": best, "scores": scores}))
