"""FOLDER FILE…: plants faults in photos. Each goes to the subfolder that names what was done to it."""
import random
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

rng = random.Random(1)
noise = np.random.default_rng(1)


def from_levels(levels: NDArray[np.floating], grain: float = 0) -> Image.Image:
    return Image.fromarray((levels + noise.normal(0, grain, levels.shape)).clip(0, 255).round().astype(np.uint8))


def defocus(photo: Image.Image) -> Image.Image:
    return photo.filter(ImageFilter.GaussianBlur(max(photo.size) * rng.uniform(0.006, 0.025)))


def shake(photo: Image.Image) -> Image.Image:
    length, angle = max(photo.size) * rng.uniform(0.03, 0.08), rng.uniform(0, np.pi)
    pad = int(length)
    padded = np.pad(np.asarray(photo, np.float32), ((pad, pad), (pad, pad), (0, 0)), mode="reflect")
    shifts = [(round(t * np.sin(angle)), round(t * np.cos(angle))) for t in np.arange(-length / 2, length / 2)]
    total = sum(padded[pad + y : pad + y + photo.height, pad + x : pad + x + photo.width] for y, x in shifts)
    return from_levels(np.asarray(total) / len(shifts), 1)


def exposed(photo: Image.Image, stops: float, flare: float = 0) -> Image.Image:
    light = (np.asarray(photo, np.float32) / 255) ** 2.2 + flare
    return from_levels(255 * (light * 2**stops) ** (1 / 2.2), 1)


def washed_out(photo: Image.Image) -> Image.Image:
    return Image.blend(photo, Image.new("RGB", photo.size, "white"), rng.uniform(0.75, 0.9))


def blank(photo: Image.Image) -> Image.Image:
    colour = rng.choice([(0, 0, 0), (255, 255, 255), (128, 128, 128), [rng.randrange(256) for _ in range(3)]])
    shading = np.linspace(0, rng.choice([0, 0, 25]), photo.height)[:, None, None]
    return from_levels(np.full((photo.height, photo.width, 3), colour) - shading, rng.choice([0, 1, 4]))


def subject_on(backdrop: Image.Image, photo: Image.Image) -> Image.Image:
    w, h = photo.size
    half = rng.uniform(0.17, 0.35)
    outline = Image.new("L", photo.size)
    ImageDraw.Draw(outline).ellipse((w * (0.5 - half), h * (0.5 - half), w * (0.5 + half), h * (0.5 + half)), 255)
    return Image.composite(photo, backdrop, outline)


def page(_: Image.Image) -> Image.Image:
    paper = Image.new("RGB", (620, 877), "white")
    size = rng.randint(11, 18)
    words = ["".join(rng.choices("etaoinshrdlucmfwyp", k=rng.randint(2, 9))) for _ in range(50)]
    lines = [" ".join(rng.choices(words, k=160 // size)) for _ in range(rng.randint(5, 550 // size))]
    ImageDraw.Draw(paper).multiline_text((50, 60), "\n".join(lines), "black", ImageFont.load_default(size))
    return paper


# Of every 40 photos, 10 get a fault, 4 only look as if they had one, and the rest stay as they are.
EDITS: list[tuple[str, Callable[[Image.Image], Image.Image]]] = [
    ("blurry", defocus),
    ("blurry", defocus),
    ("blurry", shake),
    ("dark", lambda photo: exposed(photo, -rng.uniform(4, 8))),
    ("dark", lambda photo: exposed(photo, -rng.uniform(4, 8))),
    ("bright", lambda photo: exposed(photo, rng.uniform(3.5, 6), flare=0.01)),
    ("bright", lambda photo: exposed(photo, rng.uniform(3.5, 6), flare=0.01)),
    ("bright", washed_out),
    ("blank", blank),
    ("blank", blank),
    ("soft-backdrop", lambda photo: subject_on(defocus(defocus(photo)), photo)),
    ("on-white", lambda photo: subject_on(Image.new("RGB", photo.size, "white"), photo)),
    ("on-black", lambda photo: subject_on(Image.new("RGB", photo.size, "black"), photo)),
    ("page", page),
]

for n, path in enumerate(sys.argv[2:]):
    kind, edit = EDITS[n % 40] if n % 40 < len(EDITS) else ("untouched", None)
    target = Path(sys.argv[1], kind, f"{n}.jpg")
    target.parent.mkdir(exist_ok=True)
    if edit is None:
        target.write_bytes(Path(path).read_bytes())
    else:
        edit(Image.open(path).convert("RGB")).save(target, quality=90)
