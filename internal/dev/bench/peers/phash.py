"""FILE…: imagehash's pHash, decoding included."""
import imagehash
from PIL import Image


def phash(data):
    return imagehash.phash(Image.open(io.BytesIO(data)))


files = contents(sys.argv[1:])
phash(files[0])  # it imports SciPy
print(each(phash, files))
