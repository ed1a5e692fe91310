package neon

// Dots sets each out[i] to the dot product of query and row i. Their bytes are signed,
// from −127 to 127, and their length is a multiple of 32.
//
//go:noescape
func Dots(query, rows []byte, out []int32)

// DotsSDOT is Dots for processors with the dot-product instructions.
//
//go:noescape
func DotsSDOT(query, rows []byte, out []int32)

// PanelRow multiplies a row with the 32 vectors of a panel, which interleaves them four
// bytes at a time, each raised by 128.
//
//go:noescape
func PanelRow(panel, row []byte, out *[32]int32)

// HalfPanelSDOT multiplies four rows with the first 16 vectors from the start of panel,
// into four rows of out that are stride apart. It needs the dot-product instructions.
//
//go:noescape
func HalfPanelSDOT(panel, rows []byte, out []int32, stride int)

// FirstAbove returns the first row of 32 dots in which one is above its lane's bar or the
// row's, or else len(rowBars).
//
//go:noescape
func FirstAbove(dots []int32, laneBars *[32]int32, rowBars []int32) int

// CountAbove counts, for each lane of one or more rows of 32 dots, those that are above its bar.
//
//go:noescape
func CountAbove(dots []int32, bars, counts *[32]int32)

// SumCodes scores one block of 64 codes of four-bit parts, as package quantiser lays them out.
// It marks in above the sums that are above bar. No sum may reach 2¹⁵.
//
//go:noescape
func SumCodes(tables, block []byte, bar int, sums *[64]uint16, above *uint64)

// MatVec multiplies x, whose length is a positive multiple of 8, with the start of each
// row. It keeps eight running sums, and adds them in pairs.
//
//go:noescape
func MatVec(matrix, x, out []float32, stride int)

// Overlap sums the squares of the lesser and of the greater of each two bytes. Their
// number is a positive multiple of 16.
//
//go:noescape
func Overlap(a, b []uint8) (lesser, greater uint32)

// SquaredDistances takes those between two tiles of 16 points, and marks in a word for
// each left point the right ones that are below limit. A tile's first line has the squared
// norms, and each of the others, of which there is one at least, two 16-bit coordinates.
//
//go:noescape
func SquaredDistances(squares *[16][16]int32, near *[16]uint16, left, right [][16]int32, limit int32)
