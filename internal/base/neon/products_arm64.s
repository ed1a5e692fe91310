#include "textflag.h"
#include "instructions_arm64.h"

// EACH_ROW runs STEP on 32 bytes of the query (V0, V1) and of a row (V2, V3) at a time,
// and stores the sum of V4 and V5 for each row. R0 and R1 are the query and its length,
// R2 the rows, and R3 and R4 the results and their number.
#define EACH_ROW(STEP) \
	CBZ    R4, done                 \
row:                                \
	VMOVI  $0, V4.B16               \
	VMOVI  $0, V5.B16               \
	MOVD   R0, R5                   \
	MOVD   R1, R6                   \
step:                               \
	VLD1.P 32(R5), [V0.B16, V1.B16] \
	VLD1.P 32(R2), [V2.B16, V3.B16] \
	STEP                            \
	SUBS   $32, R6                  \
	BGT    step                     \
	VADD   V5.S4, V4.S4, V4.S4      \
	VADDV  V4.S4, V4                \
	VST1.P V4.S[0], 4(R3)           \
	SUBS   $1, R4                   \
	BGT    row                      \
done:                               \
	RET

// Two products of at most 127² fit 16 bits.
#define WIDENING SMULL(0, 2, 6); SMLAL2(0, 2, 6); SADALP(6, 4); SMULL(1, 3, 7); SMLAL2(1, 3, 7); SADALP(7, 5)
#define DIRECT SDOT(0, 2, 4); SDOT(1, 3, 5)

// func Dots(query, rows []byte, out []int32)
TEXT ·Dots(SB), NOSPLIT, $0-72
	MOVD query_base+0(FP), R0
	MOVD query_len+8(FP), R1
	MOVD rows_base+24(FP), R2
	MOVD out_base+48(FP), R3
	MOVD out_len+56(FP), R4
	EACH_ROW(WIDENING)

// func DotsSDOT(query, rows []byte, out []int32)
TEXT ·DotsSDOT(SB), NOSPLIT, $0-72
	MOVD query_base+0(FP), R0
	MOVD query_len+8(FP), R1
	MOVD rows_base+24(FP), R2
	MOVD out_base+48(FP), R3
	MOVD out_len+56(FP), R4
	EACH_ROW(DIRECT)

// LOWER takes 128, which is in V8, off the panel's bytes in V0 to V3.
#define LOWER \
	VEOR V8.B16, V0.B16, V0.B16 \
	VEOR V8.B16, V1.B16, V1.B16 \
	VEOR V8.B16, V2.B16, V2.B16 \
	VEOR V8.B16, V3.B16, V3.B16

#define ZERO_SUMS ZERO4(V16, V17, V18, V19); ZERO4(V20, V21, V22, V23); ZERO4(V24, V25, V26, V27); ZERO4(V28, V29, V30, V31)

// FOUR_LANES adds the products of V4 and register p to two registers, which keep two sums for each lane.
#define FOUR_LANES(p, sums) SMULL(4, p, 5); SADALP(5, sums); SMULL2(4, p, 6); SADALP(6, sums+1)

#define SIXTEEN_LANES(sums) \
	VLD1.P 64(R0), [V0.B16, V1.B16, V2.B16, V3.B16] \
	LOWER                                           \
	FOUR_LANES(0, sums); FOUR_LANES(1, sums+2); FOUR_LANES(2, sums+4); FOUR_LANES(3, sums+6)

// func PanelRow(panel, row []byte, out *[32]int32)
TEXT ·PanelRow(SB), NOSPLIT, $0-56
	MOVD  panel_base+0(FP), R0
	MOVD  row_base+24(FP), R1
	MOVD  row_len+32(FP), R2
	MOVD  out+48(FP), R3
	VMOVI $128, V8.B16
	ZERO_SUMS

four:
	VLD1R.P 4(R1), [V4.S4]
	SIXTEEN_LANES(16)
	SIXTEEN_LANES(24)
	SUBS    $4, R2
	BGT     four

	VADDP  V17.S4, V16.S4, V0.S4
	VADDP  V19.S4, V18.S4, V1.S4
	VADDP  V21.S4, V20.S4, V2.S4
	VADDP  V23.S4, V22.S4, V3.S4
	VADDP  V25.S4, V24.S4, V4.S4
	VADDP  V27.S4, V26.S4, V5.S4
	VADDP  V29.S4, V28.S4, V6.S4
	VADDP  V31.S4, V30.S4, V7.S4
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R3)
	VST1   [V4.S4, V5.S4, V6.S4, V7.S4], (R3)
	RET

#define ONE_ROW(row, i, sums) SDOTAT(row, i, 0, sums); SDOTAT(row, i, 1, sums+1); SDOTAT(row, i, 2, sums+2); SDOTAT(row, i, 3, sums+3)

// FOUR_ROWS multiplies four i of the rows in V4 to V7 with the next 16 lanes, and steps over the other 16.
#define FOUR_ROWS(i) \
	VLD1 (R0), [V0.B16, V1.B16, V2.B16, V3.B16] \
	ADD  $128, R0                               \
	LOWER                                       \
	ONE_ROW(4, i, 16); ONE_ROW(5, i, 20); ONE_ROW(6, i, 24); ONE_ROW(7, i, 28)

// func HalfPanelSDOT(panel, rows []byte, out []int32, stride int)
TEXT ·HalfPanelSDOT(SB), NOSPLIT, $0-80
	MOVD  panel_base+0(FP), R0
	MOVD  rows_base+24(FP), R4
	MOVD  rows_len+32(FP), R1
	MOVD  out_base+48(FP), R2
	MOVD  stride+72(FP), R3
	LSR   $2, R1
	ADD   R1, R4, R5
	ADD   R1, R5, R6
	ADD   R1, R6, R7
	VMOVI $128, V8.B16
	ZERO_SUMS

sixteen:
	VLD1.P 16(R4), [V4.B16]
	VLD1.P 16(R5), [V5.B16]
	VLD1.P 16(R6), [V6.B16]
	VLD1.P 16(R7), [V7.B16]
	FOUR_ROWS(0)
	FOUR_ROWS(1)
	FOUR_ROWS(2)
	FOUR_ROWS(3)
	SUBS   $16, R1
	BGT    sixteen

	VST1 [V16.S4, V17.S4, V18.S4, V19.S4], (R2)
	ADD  R3<<2, R2
	VST1 [V20.S4, V21.S4, V22.S4, V23.S4], (R2)
	ADD  R3<<2, R2
	VST1 [V24.S4, V25.S4, V26.S4, V27.S4], (R2)
	ADD  R3<<2, R2
	VST1 [V28.S4, V29.S4, V30.S4, V31.S4], (R2)
	RET

// ABOVE marks in V9 the dots in register d that are above the lower of their bars and the row's, in V8.
#define ABOVE(d) SMIN(8, 16+d, 10); CMGT(10, d, 10); VORR V10.B16, V9.B16, V9.B16

// func FirstAbove(dots []int32, laneBars *[32]int32, rowBars []int32) int
TEXT ·FirstAbove(SB), NOSPLIT, $0-64
	MOVD   dots_base+0(FP), R0
	MOVD   laneBars+24(FP), R1
	MOVD   rowBars_base+32(FP), R2
	MOVD   rowBars_len+40(FP), R3
	VLD1.P 64(R1), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1   (R1), [V20.S4, V21.S4, V22.S4, V23.S4]
	VMOVI  $0, V9.B16
	MOVD   $0, R4

row:
	CMP     R3, R4
	BGE     done
	VLD1.P  64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P  64(R0), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1R.P 4(R2), [V8.S4]
	ABOVE(0); ABOVE(1); ABOVE(2); ABOVE(3); ABOVE(4); ABOVE(5); ABOVE(6); ABOVE(7)
	VADDV   V9.S4, V10
	VMOV    V10.S[0], R5
	CBNZ    R5, done
	ADD     $1, R4
	B       row

done:
	MOVD R4, ret+56(FP)
	RET

// COUNT adds one to the counts of the lanes in which register d is above their bars.
#define COUNT(d, sum, marks) CMGT(16+d, d, d); VSUB marks.S4, sum.S4, sum.S4

// func CountAbove(dots []int32, bars, counts *[32]int32)
TEXT ·CountAbove(SB), NOSPLIT, $0-40
	MOVD   dots_base+0(FP), R0
	MOVD   dots_len+8(FP), R1
	MOVD   bars+24(FP), R2
	MOVD   counts+32(FP), R3
	VLD1.P 64(R2), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1   (R2), [V20.S4, V21.S4, V22.S4, V23.S4]
	ZERO4(V24, V25, V26, V27); ZERO4(V28, V29, V30, V31)

row:
	VLD1.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P 64(R0), [V4.S4, V5.S4, V6.S4, V7.S4]
	COUNT(0, V24, V0); COUNT(1, V25, V1); COUNT(2, V26, V2); COUNT(3, V27, V3)
	COUNT(4, V28, V4); COUNT(5, V29, V5); COUNT(6, V30, V6); COUNT(7, V31, V7)
	SUBS   $32, R1
	BGT    row

	VST1.P [V24.S4, V25.S4, V26.S4, V27.S4], 64(R3)
	VST1   [V28.S4, V29.S4, V30.S4, V31.S4], (R3)
	RET

// func MatVec(matrix, x, out []float32, stride int)
TEXT ·MatVec(SB), NOSPLIT, $0-80
	MOVD matrix_base+0(FP), R0
	MOVD out_base+48(FP), R1
	MOVD out_len+56(FP), R2
	MOVD stride+72(FP), R3
	CBZ  R2, done

row:
	MOVD  x_base+24(FP), R4
	MOVD  x_len+32(FP), R5
	MOVD  R0, R6
	VMOVI $0, V4.B16
	VMOVI $0, V5.B16

eight:
	VLD1.P 32(R4), [V0.S4, V1.S4]
	VLD1.P 32(R6), [V2.S4, V3.S4]
	VFMUL4(0, 2, 2); VFADD4(2, 4, 4)
	VFMUL4(1, 3, 3); VFADD4(3, 5, 5)
	SUBS   $8, R5
	BGT    eight

	VFADDP4(5, 4, 4); VFADDP4(4, 4, 4); VFADDP4(4, 4, 4)
	VST1.P V4.S[0], 4(R1)
	ADD    R3<<2, R0
	SUBS   $1, R2
	BGT    row

done:
	RET
