"""Records what transformers makes of the tests' inputs. It needs torch, transformers, onnx and Pillow.

    python record.py                  rewrites reference.json and tokenizer.json beside it
    python record.py FOLDER [MERGES]  writes a small CLIP with random weights, for NEARSET_TEST_CLIP;
                                      MERGES is CLIP's own merges.txt, if you have it
"""
import json
import sys
from pathlib import Path

import numpy as np
import tokenizers
import torch
import transformers
from PIL import Image

HERE = Path(__file__).parent
TEXTS = [
    "a photo of a dog",
    "  A Photo\tof TWO dogs,\nplaying!!  ",
    "it's the dog's 2024th day; we'll see (or won't)...",
    "Café, cafe\u0301, İstanbul, straße, ΟΔΟΣ\u00a0½",
    "犬の写真 🐕\u200d🦺 собака",
    "snake_case https://example.com/a?b=1 $3.50",
]


def waves(width: int, height: int) -> np.ndarray:
    """The picture that the tests draw too."""
    y, x, channel = np.mgrid[:height, :width, :3]
    return (128 + 70 * np.sin(x / (9 + 4 * channel) + y / 23) + 50 * np.cos(x * y / 900 + channel)).astype(np.uint8)


def make_tokenizer(merges: list[tuple[str, ...]]) -> transformers.CLIPTokenizer:
    symbols = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    tokens = symbols + [s + "</w>" for s in symbols] + ["".join(m) for m in merges] + ["<|startoftext|>", "<|endoftext|>"]
    return transformers.CLIPTokenizer(vocab={token: i for i, token in enumerate(dict.fromkeys(tokens))}, merges=merges)


def small_merges() -> list[tuple[str, ...]]:
    learner = make_tokenizer([]).backend_tokenizer
    learner.train_from_iterator(TEXTS, tokenizers.trainers.BpeTrainer(vocab_size=190, end_of_word_suffix="</w>"))
    return [tuple(merge) for merge in json.loads(learner.to_str())["model"]["merges"]]


def rounded(values: np.ndarray) -> list[float]:
    return [round(float(value), 3) for value in values.flat]


def record_references() -> None:
    tokenizer = make_tokenizer(small_merges())
    (HERE / "tokenizer.json").write_text(tokenizer.backend_tokenizer.to_str())
    name = "facebook/dinov2-small"
    processor = transformers.AutoImageProcessor.from_pretrained(name)
    pixels = processor(Image.fromarray(waves(400, 300)), return_tensors="pt").pixel_values
    unscaled = processor(Image.fromarray(waves(224, 224)), do_resize=False, return_tensors="pt").pixel_values
    (HERE / "reference.json").write_text(json.dumps({
        "texts": [{"text": text, "ids": tokenizer(text).input_ids} for text in TEXTS],
        "diagonal": rounded(pixels[0].diagonal(dim1=1, dim2=2)[:, ::8].numpy()),
        "vector": rounded(transformers.AutoModel.from_pretrained(name)(unscaled).pooler_output.numpy()),
    }))


def write_clip(folder: Path, merges: list[tuple[str, ...]]) -> None:
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    tokenizer = make_tokenizer(merges)
    (folder / "tokenizer.json").write_text(tokenizer.backend_tokenizer.to_str())
    processor = transformers.CLIPImageProcessor()
    processor.save_pretrained(folder)
    small = dict(hidden_size=64, intermediate_size=128, num_hidden_layers=2, num_attention_heads=4, projection_dim=48, attn_implementation="eager")
    vision = transformers.CLIPVisionModelWithProjection(transformers.CLIPVisionConfig(**small)).eval()
    text = transformers.CLIPTextModelWithProjection(transformers.CLIPTextConfig(
        vocab_size=len(tokenizer), bos_token_id=tokenizer.bos_token_id, eos_token_id=tokenizer.eos_token_id, **small)).eval()
    pixels = processor(Image.fromarray(waves(400, 300)), return_tensors="pt").pixel_values
    ids = [tokenizer(words, return_tensors="pt").input_ids for words in TEXTS]
    export(vision, pixels, "pixel_values", "image_embeds", folder / "onnx/vision_model.onnx", {})
    export(text, ids[0], "input_ids", "text_embeds", folder / "onnx/text_model.onnx", {"input_ids": {1: "length"}})
    (folder / "reference.json").write_text(json.dumps({
        "texts": [{"text": words, "ids": i[0].tolist(), "vector": rounded(text(i).text_embeds.numpy())} for words, i in zip(TEXTS, ids)],
        "vector": rounded(vision(pixels).image_embeds.numpy()),
    }))


def export(model: torch.nn.Module, example: torch.Tensor, source: str, result: str, path: Path, axes: dict[str, dict[int, str]]) -> None:
    class Encoder(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, values: torch.Tensor) -> torch.Tensor:
            return self.model(values)[result]

    torch.onnx.export(Encoder().eval(), (example,), path, input_names=[source], output_names=[result], dynamic_axes=axes, dynamo=False)


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    if len(sys.argv) == 1:
        record_references()
    elif len(sys.argv) == 2:
        write_clip(Path(sys.argv[1]), small_merges())
    else:
        write_clip(Path(sys.argv[1]), [tuple(line.split()) for line in Path(sys.argv[2]).read_text().splitlines()[1:48895]])
