package reduct

// terms is the number of fuzzy sets on each colour axis.
const terms = 4

// neutral is the level of grey on an opponent axis.
const neutral = 128

// axis is a fuzzy partition of one colour axis into overlapping triangles.
type axis struct {
	names  [terms]string
	grades [256]grade
}

// grade says that a level belongs to a term by 16 − next sixteenths, and to the next term by the rest.
type grade struct{ term, next uint8 }

var (
	lightness      = newAxis([terms]string{"black", "dark", "light", "white"}, [terms]int{24, 88, 152, 224})
	redGreenAxis   = newAxis([terms]string{"green", "neutral", "reddish", "red"}, [terms]int{neutral - 12, neutral, neutral + 16, neutral + 56})
	yellowBlueAxis = newAxis([terms]string{"blue", "neutral", "yellowish", "yellow"}, [terms]int{neutral - 20, neutral - 2, neutral + 14, neutral + 44})
)

func newAxis(names [terms]string, peaks [terms]int) *axis {
	a := &axis{names: names}
	for term := range terms - 1 {
		from := peaks[term]
		width := peaks[term+1] - peaks[term]
		for level := from; level < len(a.grades); level++ {
			a.grades[level] = grade{uint8(term), uint8(min(16, (16*(level-from)+width/2)/width))}
		}
	}
	return a
}

// opponents returns (R − G)/2 and ((R + G)/2 − B)/2, both around neutral.
func opponents(red, green, blue plane) (redGreen, yellowBlue plane) {
	redGreen = plane{red.width, red.height, make([]uint8, len(red.pix))}
	yellowBlue = plane{red.width, red.height, make([]uint8, len(red.pix))}
	for i := range red.pix {
		r, g, b := int(red.pix[i]), int(green.pix[i]), int(blue.pix[i])
		redGreen.pix[i] = uint8(neutral + (r-g)>>1)
		yellowBlue.pix[i] = uint8(neutral + (r+g-2*b)>>2)
	}
	return redGreen, yellowBlue
}

// colourHistogram is the fuzzy-linking histogram. Each bin is a rule that links one
// term of each axis, and a pixel fires it by the product of its three grades.
func colourHistogram(grey, redGreen, yellowBlue plane, bins []float32) {
	var fired [terms * terms * terms]uint32
	for i, level := range grey.pix {
		l := lightness.grades[level]
		a := redGreenAxis.grades[redGreen.pix[i]]
		b := yellowBlueAxis.grades[yellowBlue.pix[i]]
		rules := (*[terms*terms + terms + 2]uint32)(fired[(l.term*terms+a.term)*terms+b.term:])
		fire := func(rule int, strength uint32) {
			rules[rule] += strength * uint32(16-b.next)
			rules[rule+1] += strength * uint32(b.next)
		}
		fire(0, uint32(16-l.next)*uint32(16-a.next))
		fire(terms, uint32(16-l.next)*uint32(a.next))
		fire(terms*terms, uint32(l.next)*uint32(16-a.next))
		fire(terms*terms+terms, uint32(l.next)*uint32(a.next))
	}
	for rule, strength := range fired {
		bins[rule] = float32(strength)
	}
}

func colourLabel(i int) string {
	return lightness.names[i/terms/terms] + ", " + redGreenAxis.names[i/terms%terms] + ", " + yellowBlueAxis.names[i%terms]
}
