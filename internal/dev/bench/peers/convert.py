"""FOLDER EXTENSION FILE…: saves copies in another format, with Pillow's defaults. The extension may start with "lossless."."""
import pillow_heif
from PIL import Image

pillow_heif.register_heif_opener()
options = {"lossless": True} if sys.argv[2].startswith("lossless.") else {}
for i, path in enumerate(sys.argv[3:]):
    Image.open(path).save(Path(sys.argv[1], f"{i}.{sys.argv[2]}"), **options)
