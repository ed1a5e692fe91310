"""DINOv2 small as transformers prepares and computes it, in float32 on ONNX Runtime.

time MODEL FILE…: seconds to read and embed a file with Pillow.
precision MODEL FOLDER: precision at 20 by exact cosine, with folders as classes.
MODEL is exported first if it is not there, which needs torch, transformers and onnx.
"""
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from PIL import Image

verb, model, *inputs = sys.argv[1:]
MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


def export() -> None:
    import torch
    import transformers

    class Pooled(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.network = transformers.AutoModel.from_pretrained("facebook/dinov2-small", attn_implementation="eager")

        def forward(self, pixels: torch.Tensor) -> torch.Tensor:
            return self.network(pixels).pooler_output

    torch.onnx.export(Pooled().eval(), (torch.zeros(1, 3, 224, 224),), model, input_names=["pixel_values"], dynamo=False, opset_version=17)


def embed(data: bytes) -> np.ndarray:
    image = Image.open(io.BytesIO(data)).convert("RGB")
    width, height = (256 * side // min(image.size) for side in image.size)
    left, top = (width - 224) // 2, (height - 224) // 2
    image = image.resize((width, height), Image.BICUBIC).crop((left, top, left + 224, top + 224))
    pixels = (np.asarray(image, np.float32) / 255 - MEAN) / DEVIATION
    return session.run(None, {"pixel_values": pixels.transpose(2, 0, 1)[None]})[0][0]


def precision(folder: str) -> float:
    paths = sorted(Path(folder).glob("*/*"))
    vectors = np.array([embed(path.read_bytes()) for path in paths])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -2)
    classes = np.array([path.parent.name for path in paths])
    return float((classes[np.argsort(-cosines)[:, :20]] == classes[:, None]).mean())


if not Path(model).exists():
    export()
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(model, options)
print(each(embed, contents(inputs)) if verb == "time" else precision(inputs[0]))
