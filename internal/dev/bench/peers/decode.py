"""SIDE FILE…: libjpeg-turbo's decoding, reduced as far as leaves SIDE pixels."""
from PIL import Image

side = int(sys.argv[1])


def decode(data):
    image = Image.open(io.BytesIO(data))
    image.draft("RGB", [side * length // max(image.size) for length in image.size])
    image.load()


print(each(decode, contents(sys.argv[2:])))
