// Package onnxgraph writes ONNX models. The field numbers are those of onnx.proto.
package onnxgraph

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Value names an input, a constant or a node's result. Omitted skips an optional input.
type Value string

// Omitted stands for an optional input that is left out.
const Omitted Value = ""

// Type is that of a tensor's elements.
type Type int64

// The types, as ONNX numbers them.
const (
	Float Type = 1
	Int8  Type = 3
	Int64 Type = 7
)

// AnyLength is a dimension that each run may choose.
const AnyLength = -1

// contribDomain holds ONNX Runtime's own operators.
const contribDomain = "com.microsoft"

// Graph is a model being written. Its zero value is empty.
type Graph struct {
	fields message
	values int
}

// Input adds an input.
func (g *Graph) Input(name string, elements Type, shape ...int) Value {
	g.fields = g.fields.bytes(11, valueInfo(name, elements, shape))
	return Value(name)
}

// Output makes a value of floats an output.
func (g *Graph) Output(name string, value Value, shape ...int) {
	g.addNode("Identity", []Value{value}, Value(name), nil)
	g.fields = g.fields.bytes(12, valueInfo(name, Float, shape))
}

// Floats adds a constant.
func (g *Graph) Floats(values []float32, shape ...int) Value {
	return addConstant(g, Float, values, shape)
}

// Bytes adds a constant.
func (g *Graph) Bytes(values []int8, shape ...int) Value { return addConstant(g, Int8, values, shape) }

// Integers adds a constant of one dimension.
func (g *Graph) Integers(values ...int64) Value {
	return addConstant(g, Int64, values, []int{len(values)})
}

func addConstant[T float32 | int8 | int64](g *Graph, elements Type, values []T, shape []int) Value {
	name := g.newValue()
	var tensor message
	for _, length := range shape {
		tensor = tensor.number(1, int64(length))
	}
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // numbers have a fixed size
	g.fields = g.fields.bytes(5, tensor.number(2, int64(elements)).text(8, string(name)).bytes(9, raw))
	return name
}

// Apply adds a node without attributes. One of the runtime's own operators is named
// "com.microsoft.Operator".
func (g *Graph) Apply(operator string, inputs ...Value) Value { return g.ApplyWith(operator, inputs) }

// ApplyWith is Apply with attributes.
func (g *Graph) ApplyWith(operator string, inputs []Value, attributes ...Attribute) Value {
	result := g.newValue()
	g.addNode(operator, inputs, result, attributes)
	return result
}

func (g *Graph) addNode(operator string, inputs []Value, result Value, attributes []Attribute) {
	var node message
	for _, input := range inputs {
		node = node.text(1, string(input))
	}
	operator, isContrib := strings.CutPrefix(operator, contribDomain+".")
	node = node.text(2, string(result)).text(4, operator)
	for _, attribute := range attributes {
		node = node.bytes(5, attribute)
	}
	if isContrib {
		node = node.text(7, contribDomain)
	}
	g.fields = g.fields.bytes(1, node)
}

func (g *Graph) newValue() Value {
	g.values++
	return Value("v" + strconv.Itoa(g.values))
}

// Marshal returns the model's file.
func (g *Graph) Marshal() []byte {
	const irVersion, operatorSet = 8, 17
	return message{}.number(1, irVersion).
		bytes(8, message{}.number(2, operatorSet)).
		bytes(8, message{}.text(1, contribDomain).number(2, 1)).
		bytes(7, g.fields.text(2, "nearset"))
}

// Attribute is a setting of a node.
type Attribute []byte

// Real is an attribute of one float.
func Real(name string, value float32) Attribute {
	field := protowire.AppendTag(message{}.text(1, name).number(20, 1), 2, protowire.Fixed32Type)
	return protowire.AppendFixed32(field, math.Float32bits(value))
}

// Integer is an attribute of one integer.
func Integer(name string, value int64) Attribute {
	return Attribute(message{}.text(1, name).number(20, 2).number(3, value))
}

// List is an attribute of several integers.
func List(name string, values ...int64) Attribute {
	attribute := message{}.text(1, name).number(20, 7)
	for _, value := range values {
		attribute = attribute.number(8, value)
	}
	return Attribute(attribute)
}

func valueInfo(name string, elements Type, shape []int) message {
	var dimensions message
	for _, length := range shape {
		var dimension message
		if length != AnyLength {
			dimension = dimension.number(1, int64(length))
		}
		dimensions = dimensions.bytes(1, dimension)
	}
	tensorType := message{}.number(1, int64(elements)).bytes(2, dimensions)
	return message{}.text(1, name).bytes(2, message{}.bytes(1, tensorType))
}

// message is a protocol buffer, to which each method appends a field.
type message []byte

func (m message) number(field protowire.Number, value int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.bytes(field, []byte(value))
}
