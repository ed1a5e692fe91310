"""Makes edited copies of photos with AugLy: edits.py OUT EACH PHOTO...

Each kind of edit gets EACH photos, and every second copy is mirrored as well.
OUT/copies.tsv has a line for each: the kind, the photo and the copy.
The photos that are left over supply backgrounds and insets, each once, and are not listed.
"""

import random
import sys
from collections.abc import Callable
from pathlib import Path

import augly.image as aug
import augly.utils as assets
from PIL import Image, ImageDraw, ImageFont

dice = random.Random(1)
spare: list[str] = []
EMOJI = sorted(Path(assets.EMOJI_DIR).glob("*/*.png"))
TEMPLATES = Path(assets.SCREENSHOT_TEMPLATES_DIR)
WORDS = ["when", "you", "finally", "see", "it", "me", "every", "monday", "lol", "wow", "nobody", "this"]

Edit = Callable[[Image.Image], Image.Image]


def between(low: float, high: float) -> float:
    return dice.uniform(low, high)


def colour() -> tuple[int, int, int]:
    return dice.randrange(256), dice.randrange(256), dice.randrange(256)


def other() -> Image.Image:
    return Image.open(spare.pop()).convert("RGB")


def text(photo: Image.Image) -> Image.Image:
    letters = [dice.randrange(1000) for _ in range(7)]
    return aug.overlay_text(
        photo, text=letters, font_size=between(0.12, 0.2), color=colour(), x_pos=between(0.05, 0.3), y_pos=between(0.35, 0.5)
    )


def emoji(photo: Image.Image) -> Image.Image:
    path = str(dice.choice(EMOJI))
    return aug.overlay_emoji(photo, emoji_path=path, emoji_size=between(0.3, 0.45), x_pos=between(0.25, 0.4), y_pos=between(0.25, 0.35))


def inset(photo: Image.Image) -> Image.Image:
    return aug.overlay_image(photo, other(), overlay_size=between(0.3, 0.45), x_pos=between(0.2, 0.35), y_pos=between(0.25, 0.35))


def stripes(photo: Image.Image) -> Image.Image:
    return aug.overlay_stripes(
        photo, line_width=0.05, line_color=colour(), line_angle=between(-80, 80), line_density=0.25, line_opacity=between(0.5, 1)
    )


def meme(photo: Image.Image) -> Image.Image:
    return aug.meme_format(photo, text=" ".join(dice.sample(WORDS, 3)), caption_height=int(photo.height * between(0.2, 0.4)))


def screenshot(template: str) -> Edit:
    return lambda photo: aug.overlay_onto_screenshot(photo, template_filepath=str(TEMPLATES / template))


def pasted(photo: Image.Image) -> Image.Image:
    return aug.overlay_onto_background_image(photo, other(), overlay_size=between(0.45, 0.65), x_pos=between(0, 0.3), y_pos=between(0, 0.3))


def collage(photo: Image.Image) -> Image.Image:
    halves = dice.sample([photo, other().resize(photo.size)], 2)
    both = Image.new("RGB", (2 * photo.width, photo.height))
    both.paste(halves[0], (0, 0))
    both.paste(halves[1], (photo.width, 0))
    return both


def cropped(photo: Image.Image) -> Image.Image:
    x, y = between(0, 0.45), between(0, 0.45)
    return aug.crop(photo, x1=x, y1=y, x2=x + 0.55, y2=y + 0.55)


def recoloured(photo: Image.Image) -> Image.Image:
    return aug.color_jitter(
        photo,
        brightness_factor=dice.choice([0.6, 1.5]),
        contrast_factor=dice.choice([0.6, 1.6]),
        saturation_factor=dice.choice([0.3, 2.5]),
    )


def tiled(photo: Image.Image) -> Image.Image:
    size = max(photo.size) // 22
    font, word, opacity = ImageFont.truetype(assets.MEME_DEFAULT_FONT, size), dice.choice(WORDS) + " stock", dice.randrange(90, 170)
    layer = Image.new("RGBA", photo.size)
    for row, y in enumerate(range(0, photo.height, 3 * size)):
        for x in range(-(row % 2) * 4 * size, photo.width, 8 * size):
            ImageDraw.Draw(layer).text((x, y), word, font=font, fill=(255, 255, 255, opacity))
    return aug.overlay_image(photo, layer, x_pos=0, y_pos=0)


EDITS: dict[str, Edit] = {
    "text": text,
    "emoji": emoji,
    "inset": inset,
    "stripes": stripes,
    "meme": meme,
    "desktop page": screenshot("web.png"),
    "phone page": screenshot("mobile.png"),
    "pasted": pasted,
    "collage": collage,
    "perspective": lambda photo: aug.perspective_transform(photo, sigma=0.08 * min(photo.size), seed=dice.randrange(10**6)),
    "turned": lambda photo: aug.rotate(photo, degrees=dice.choice([-1, 1]) * between(10, 35)),
    "skewed": lambda photo: aug.skew(photo, skew_factor=dice.choice([-1, 1]) * between(0.15, 0.35), axis=dice.randrange(2)),
    "cropped": cropped,
    "recoloured": recoloured,
    "pixelated": lambda photo: aug.pixelization(photo, ratio=between(0.2, 0.35)),
    "speckled": lambda photo: aug.shuffle_pixels(photo, factor=between(0.05, 0.15), seed=dice.randrange(10**6)),
    "tiled watermark": tiled,
}


def main() -> None:
    out, each, photos = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]
    out.mkdir(parents=True, exist_ok=True)
    dice.shuffle(photos)
    spare.extend(photos[each * len(EDITS) :])
    lines = []
    for number, (kind, edit) in enumerate(list(EDITS.items()) * each):
        photo = Image.open(photos[number]).convert("RGB")
        copy = edit(aug.hflip(photo) if number // len(EDITS) % 2 else photo).convert("RGB")
        path = out / f"{number}.jpg"
        copy.save(path, quality=85)
        lines.append(f"{kind}\t{photos[number]}\t{path}\n")
    (out / "copies.tsv").write_text("".join(lines))


if __name__ == "__main__":
    main()
