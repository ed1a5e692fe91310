package quality

// Fault is what is wrong with a picture.
type Fault string

// The faults.
const (
	None   Fault = ""
	Blank  Fault = "blank"
	Dark   Fault = "dark"
	Bright Fault = "bright"
	Blurry Fault = "blurry"
)

// The thresholds, in the units of Measures.
const (
	blankDetail, blankSpread = 16, 48 // a flat colour, or a gentle gradient
	noiseDetail, noiseSpread = 32, 14 // a flat colour with a sensor's noise
	darkBelow                = 85
	brightAbove, brightMean  = 100, 190
	backdropBorder           = 1
	clippedFrom              = 253
	printEdges               = 50
	greyColour, greyEdges    = 1, 80 // print on paper that was scanned as pure white
	blurryBelow              = 0.13
)

// Judge names a picture's fault, with a severity from 0.5, at the threshold, to 1.
// A picture has one fault at most, since bad exposure also takes its edges away.
// longerSide is that of the file, in pixels.
func (m Measures) Judge(longerSide int) (Fault, float64) {
	// Enlarging a small file to Side softens its edges.
	enlargement := max(1, Side/float64(longerSide))
	sharpness := m.sharpness() * enlargement * enlargement
	switch {
	case m.flat():
		return Blank, severity(float64(m.Detail), noiseDetail, 0)
	case m.Lightest < darkBelow && !m.darkByDesign():
		return Dark, severity(float64(m.Lightest), darkBelow, 0)
	case m.Darkest > brightAbove && m.Mean > brightMean && !m.lightByDesign():
		return Bright, severity(float64(m.Darkest), brightAbove, 255)
	case sharpness < blurryBelow:
		return Blurry, severity(sharpness, blurryBelow, 0)
	default:
		return None, 0
	}
}

func (m Measures) flat() bool {
	return m.Detail < blankDetail && m.Spread < blankSpread || m.Detail < noiseDetail && m.Spread < noiseSpread
}

// darkByDesign is true of light print on a plain backdrop, as in a terminal. At this size, thin letters are dim.
func (m Measures) darkByDesign() bool {
	return m.Border <= backdropBorder && m.Edges >= printEdges
}

// lightByDesign is true of a subject on a plain backdrop, and of print, which is grey at this size.
func (m Measures) lightByDesign() bool {
	onBackdrop := m.Border <= backdropBorder
	// Too much light clips a picture, and haze weakens its edges. Paper of any tint does neither.
	onPaper := m.Lightest < clippedFrom && m.Edges >= printEdges
	onWhitePaper := m.Colour <= greyColour && m.Edges >= greyEdges
	return onBackdrop || onPaper || onWhitePaper
}

// sharpness is Edges for the picture's contrast. The constant keeps noise in a picture
// of little contrast from counting as edges.
func (m Measures) sharpness() float64 {
	const leastContrast = 60
	return float64(m.Edges) / (float64(m.Lightest) - float64(m.Darkest) + leastContrast)
}

func severity(value, threshold, worst float64) float64 {
	return 0.5 + 0.5*(value-threshold)/(worst-threshold)
}
