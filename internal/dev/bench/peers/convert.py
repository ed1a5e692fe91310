"""FOLDER EXTENSION FILE…: saves copies in another format, with Pillow's defaults."""
from PIL import Image

for i, path in enumerate(sys.argv[3:]):
    Image.open(path).save(Path(sys.argv[1], f"{i}.{sys.argv[2]}"))
