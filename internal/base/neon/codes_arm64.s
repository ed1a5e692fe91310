#include "textflag.h"
#include "instructions_arm64.h"

// LOOK_UP adds the values of both halves of 16 bytes, from the tables in V4 and V5, to the
// sums of their pairs, and those of the odd bytes to their own. V6 holds 15s.
#define LOOK_UP(codes, pairs, odd) \
	VUSHR $4, codes.B16, V7.B16            \
	VAND  V6.B16, codes.B16, codes.B16     \
	VTBL  codes.B16, [V4.B16], codes.B16   \
	VTBL  V7.B16, [V5.B16], V7.B16         \
	VADD  V7.B16, codes.B16, codes.B16     \
	VADD  codes.H8, pairs.H8, pairs.H8     \
	VUSRA $8, codes.H8, odd.H8

#define TAKE_OUT(odd, pairs) VSHL $8, odd.H8, V7.H8; VSUB V7.H8, pairs.H8, pairs.H8

// MARK stores a byte with a bit for each sum in register n that is above V4. V5 holds the bits.
#define MARK(n) CMGTH(4, n, 7); VAND V5.B16, V7.B16, V7.B16; VADDV V7.H8, V7; VST1.P V7.B[0], 1(R5)

// func SumCodes(tables, block []byte, bar int, sums *[64]uint16, above *uint64)
TEXT ·SumCodes(SB), NOSPLIT, $0-72
	MOVD  tables_base+0(FP), R0
	MOVD  tables_len+8(FP), R1
	MOVD  block_base+24(FP), R2
	MOVD  bar+48(FP), R3
	MOVD  sums+56(FP), R4
	MOVD  above+64(FP), R5
	VMOVI $15, V6.B16
	ZERO4(V16, V17, V18, V19); ZERO4(V20, V21, V22, V23)

line:
	VLD1.P 32(R0), [V4.B16, V5.B16]
	VLD1.P 64(R2), [V0.B16, V1.B16, V2.B16, V3.B16]
	LOOK_UP(V0, V16, V20); LOOK_UP(V1, V17, V21); LOOK_UP(V2, V18, V22); LOOK_UP(V3, V19, V23)
	SUBS   $32, R1
	BGT    line

	TAKE_OUT(V20, V16); TAKE_OUT(V21, V17); TAKE_OUT(V22, V18); TAKE_OUT(V23, V19)
	VST1.P [V16.H8, V17.H8, V18.H8, V19.H8], 64(R4)
	VST1   [V20.H8, V21.H8, V22.H8, V23.H8], (R4)

	VDUP R3, V4.H8
	MOVD $0x0008000400020001, R6
	VMOV R6, V5.D[0]
	LSL  $4, R6
	VMOV R6, V5.D[1]
	MARK(16); MARK(17); MARK(18); MARK(19); MARK(20); MARK(21); MARK(22); MARK(23)
	RET
