#include "textflag.h"
#include "instructions_arm64.h"

#define ADD_SQUARES(bytes, sums) UMULL(bytes, bytes, 6); UADALP(6, sums); UMULL2(bytes, bytes, 7); UADALP(7, sums)

// func Overlap(a, b []uint8) (lesser, greater uint32)
TEXT ·Overlap(SB), NOSPLIT, $0-56
	MOVD  a_base+0(FP), R0
	MOVD  a_len+8(FP), R1
	MOVD  b_base+24(FP), R2
	VMOVI $0, V4.B16
	VMOVI $0, V5.B16

sixteen:
	VLD1.P 16(R0), [V0.B16]
	VLD1.P 16(R2), [V1.B16]
	VUMIN  V0.B16, V1.B16, V2.B16
	VUMAX  V0.B16, V1.B16, V3.B16
	ADD_SQUARES(2, 4)
	ADD_SQUARES(3, 5)
	SUBS   $16, R1
	BGT    sixteen

	VADDV V4.S4, V4
	VADDV V5.S4, V5
	FMOVS F4, lesser+48(FP)
	FMOVS F5, greater+52(FP)
	RET

// FOUR_POINTS adds the products of the left point in V4 and register p to two registers,
// which keep two sums for each point.
#define FOUR_POINTS(p, sums) SMLALH(4, p, sums); SMLAL2H(4, p, sums+1)

// SQUARE sets out to |left|² + |right|² − 2·left·right, with the left norm in V4.
#define SQUARE(low, high, norms, out) \
	VADDP high.S4, low.S4, low.S4 \
	VADD  V4.S4, norms.S4, out.S4 \
	VSUB  low.S4, out.S4, out.S4  \
	VSUB  low.S4, out.S4, out.S4

// MARK adds to V5 the bits of the squares in a register that are below the limit, in V8.
#define MARK(squares, bits) CMGT(squares, 8, 6); VAND bits.B16, V6.B16, V6.B16; VORR V6.B16, V5.B16, V5.B16

// func SquaredDistances(squares *[16][16]int32, near *[16]uint16, left, right [][16]int32, limit int32)
TEXT ·SquaredDistances(SB), NOSPLIT, $0-68
	MOVD   squares+0(FP), R0
	MOVD   near+8(FP), R1
	MOVD   left_base+16(FP), R2
	MOVD   right_base+40(FP), R3
	MOVW   limit+64(FP), R4
	VDUP   R4, V8.S4
	VLD1.P 64(R3), [V24.S4, V25.S4, V26.S4, V27.S4]
	VMOVQ  $0x0000000200000001, $0x0000000800000004, V28
	VSHL   $4, V28.S4, V29.S4
	VSHL   $8, V28.S4, V30.S4
	VSHL   $12, V28.S4, V31.S4
	MOVD   $16, R4

point:
	ZERO4(V16, V17, V18, V19)
	ZERO4(V20, V21, V22, V23)
	MOVD R2, R5
	MOVD R3, R6
	MOVD left_len+24(FP), R7
	SUB  $1, R7

line:
	ADD    $64, R5
	VLD1R  (R5), [V4.S4]
	VLD1.P 64(R6), [V0.S4, V1.S4, V2.S4, V3.S4]
	FOUR_POINTS(0, 16); FOUR_POINTS(1, 18); FOUR_POINTS(2, 20); FOUR_POINTS(3, 22)
	SUBS   $1, R7
	BGT    line

	VLD1R.P 4(R2), [V4.S4]
	SQUARE(V16, V17, V24, V0)
	SQUARE(V18, V19, V25, V1)
	SQUARE(V20, V21, V26, V2)
	SQUARE(V22, V23, V27, V3)
	VST1.P  [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	VMOVI   $0, V5.B16
	MARK(0, V28); MARK(1, V29); MARK(2, V30); MARK(3, V31)
	VADDV   V5.S4, V5
	VST1.P  V5.H[0], 2(R1)
	SUBS    $1, R4
	BGT     point
	RET
