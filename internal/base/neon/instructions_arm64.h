// Instructions that Go's assembler lacks. Operands are the numbers of vector registers,
// with the destination last, as in Go. The encodings are from the Arm Architecture
// Reference Manual, section C7.

#define THREE(code, m, n, d) WORD $((code) | ((m)<<16) | ((n)<<5) | (d))

// Bytes to 16-bit products, from the low halves or (2) the high ones.
#define SMULL(m, n, d)  THREE(0x0e20c000, m, n, d)
#define SMULL2(m, n, d) THREE(0x4e20c000, m, n, d)
#define SMLAL2(m, n, d) THREE(0x4e208000, m, n, d)
#define UMULL(m, n, d)  THREE(0x2e20c000, m, n, d)
#define UMULL2(m, n, d) THREE(0x6e20c000, m, n, d)

// 16-bit numbers to 32-bit products, which are added.
#define SMLALH(m, n, d)  THREE(0x0e608000, m, n, d)
#define SMLAL2H(m, n, d) THREE(0x4e608000, m, n, d)

// Pairs of 16-bit numbers, added to 32-bit sums.
#define SADALP(n, d) THREE(0x4e606800, 0, n, d)
#define UADALP(n, d) THREE(0x6e606800, 0, n, d)

// Fours of signed bytes, multiplied and added to 32-bit sums; or all with four i of m.
#define SDOT(m, n, d)       THREE(0x4e809400, m, n, d)
#define SDOTAT(m, i, n, d) THREE(0x4f80e000 | (((i)&1)<<21) | (((i)>>1)<<11), m, n, d)

// Signed 32-bit numbers. CMGT sets the lanes in which n > m.
#define CMGT(m, n, d) THREE(0x4ea03400, m, n, d)
#define SMIN(m, n, d) THREE(0x4ea06c00, m, n, d)

// Signed 16-bit numbers. CMGTH sets the lanes in which n > m.
#define CMGTH(m, n, d) THREE(0x4e603400, m, n, d)

// 32-bit floats.
#define VFMUL4(m, n, d)  THREE(0x6e20dc00, m, n, d)
#define VFADD4(m, n, d)  THREE(0x4e20d400, m, n, d)
#define VFADDP4(m, n, d) THREE(0x6e20d400, m, n, d)

#define ZERO4(a, b, c, d) VMOVI $0, a.B16; VMOVI $0, b.B16; VMOVI $0, c.B16; VMOVI $0, d.B16
