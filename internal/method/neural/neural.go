// Package neural holds the methods that sign with a pretrained network, run by ONNX
// Runtime. Package embedding stores, scores and re-ranks their vectors.
package neural

import (
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/embedding"
)

// DINOv2 finds pictures of the same thing.
var DINOv2 = define("dinov2", "What a picture shows, as the network DINOv2 sees it. The best at finding look-alikes. Downloads 88 MB.", fetchDINOv2,
	modelParam("facebook/dinov2-small", "DINOv2 small, base or large, as safetensors"),
	method.Param{Name: "side", Summary: "The side of the square that a picture is stretched to. Time grows with its area.", Default: "196", Choices: []string{"112", "154", "196", "224", "336", "448"}, Indexed: true},
	method.Param{Name: "weights", Summary: "int8 suits a processor, and float32 a GPU.", Default: "int8", Choices: []string{"int8", "float32"}, Indexed: true},
)

// CLIP puts pictures and words in one space.
var CLIP = define("clip", "What a picture shows, as the network CLIP sees it. Searches by words too. Downloads about 600 MB.", fetchCLIP,
	modelParam("Xenova/clip-vit-base-patch32", "A CLIP model, as ONNX files for images and for text"),
)

// ONNX runs the user's own image encoder.
var ONNX = define("onnx", "Your own image encoder.", fetchONNX,
	modelParam("", "An image encoder, as an ONNX file beside its preprocessing settings"),
	method.Param{Name: "output", Summary: "Which of the network's outputs to use, if not the usual one.", Text: true, Indexed: true},
)

func modelParam(usual, what string) method.Param {
	return method.Param{Name: method.ModelParam, Summary: what + ": a name on Hugging Face's hub, or a folder.", Default: usual, Text: true, Indexed: true}
}

func define(name, summary string, fetch fetchFunc, params ...method.Param) method.Definition {
	return method.Definition{
		Name:       name,
		Summary:    summary,
		Revision:   1,
		PairCost:   40 * time.Nanosecond,
		Params:     slices.Concat(params, embedding.Params),
		Pretrained: &method.Pretrained{Fetch: fetch.run, New: newEncoder, Files: filesOf},
	}
}
