"""The tests run the real binary: the installed one, or NEARSET_BINARY."""

import os
import random
import shutil

import pytest
from PIL import Image, ImageDraw, ImageFilter

import nearset

for name in [name for name in os.environ if name.startswith("NEARSET_") and name != "NEARSET_BINARY"]:
    del os.environ[name]


def draw(subject, seed):
    """Cats are warm discs, and dogs are cold bars."""
    rng = random.Random(f"{subject} {seed}")

    def colour():
        strong, weak = rng.randint(150, 255), rng.randint(0, 90)
        return (strong, rng.randint(40, 200), weak) if subject == "cats" else (weak, rng.randint(40, 200), strong)

    image = Image.new("RGB", (320, 240), colour())
    pen = ImageDraw.Draw(image)
    for _ in range(70):
        x, y, size = rng.randint(-20, 310), rng.randint(-20, 230), rng.randint(10, 60)
        if subject == "cats":
            pen.ellipse((x, y, x + size, y + size), colour(), "black")
        else:
            pen.rectangle((x, y, x + size // 3, y + 2 * size), colour(), "white")
    return image


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """A data set with one fault of each kind that the guide shows."""
    home = tmp_path_factory.mktemp("home")
    for split, seeds in {"train": range(25), "test": range(100, 104)}.items():
        for subject in ("cats", "dogs"):
            (home / "pets" / split / subject).mkdir(parents=True)
            for seed in seeds:
                draw(subject, seed).save(home / "pets" / split / subject / f"{seed}.jpg", quality=90)
    train = home / "pets/train"
    draw("cats", 3).resize((240, 180)).save(home / "pets/test/cats/leaked.jpg", quality=85)
    draw("dogs", 50).save(train / "cats/really-a-dog.jpg")
    draw("cats", 51).filter(ImageFilter.GaussianBlur(6)).save(train / "cats/soft.jpg")
    shutil.copy(train / "dogs/7.jpg", train / "dogs/7 again.jpg")
    (train / "notes.txt").write_text("not a picture")
    draw("cats", 1).save(home / "cat.jpg", quality=70)
    return home


@pytest.fixture(scope="session")
def client(tmp_path_factory):
    with nearset.local(tmp_path_factory.mktemp("store"), progress=False) as client:
        yield client


@pytest.fixture(scope="session")
def train(client, home):
    return client.index("train", home / "pets/train")
