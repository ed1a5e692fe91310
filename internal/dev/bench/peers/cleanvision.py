"""FOLDER: CleanVision's CPU seconds for an image, and its scores for four faults, as JSON. Lower is worse."""
import contextlib
import json

from cleanvision import Imagelab

KINDS = {"blurry": "blurry", "dark": "dark", "light": "bright", "low_information": "blank"}

with contextlib.redirect_stdout(io.StringIO()):
    lab = Imagelab(data_path=sys.argv[1], verbose=False)
    spent = cpu(lambda: lab.find_issues({kind: {} for kind in KINDS}, n_jobs=1, verbose=False))
table = lab.issues
images = [
    {
        "key": os.path.relpath(path, sys.argv[1]),
        "scores": {ours: float(row[f"{theirs}_score"]) for theirs, ours in KINDS.items()},
        "flags": {ours: bool(row[f"is_{theirs}_issue"]) for theirs, ours in KINDS.items()},
    }
    for path, row in table.iterrows()
]
print(json.dumps({"seconds": spent / len(images), "images": images}))
