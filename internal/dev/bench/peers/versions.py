"""Names the peers, and refuses a FAISS that would be no fair one."""
import platform

import faiss
import igraph
import imagehash
import PIL.features

if platform.machine() == "x86_64" and "AVX" not in faiss.get_compile_options():
    sys.exit("this FAISS has no AVX2 code; install faiss-cpu from PyPI")
print(f"Pillow {PIL.__version__} on libjpeg-turbo {PIL.features.version('libjpeg_turbo')},",
      f"imagehash {imagehash.__version__}, FAISS {faiss.__version__}, igraph {igraph.__version__}")
