"""FILE…: lists the JPEGs that are not progressive."""
from PIL import Image

for path in sys.argv[1:]:
    if not Image.open(path).info.get("progressive"):
        print(path)
