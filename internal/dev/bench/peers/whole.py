"""FILE…: decoding at full size, by Pillow or the library that it uses for the format."""
import pillow_heif
from PIL import AvifImagePlugin, Image

pillow_heif.register_heif_opener(decode_threads=1)
AvifImagePlugin.DEFAULT_MAX_THREADS = 1
print(each(lambda data: Image.open(io.BytesIO(data)).load(), contents(sys.argv[1:])))
