/* AArch64; see isa.h. Nothing here may need more than Armv8.0 unless a feature guards it. */
#pragma once

#include <sys/auxv.h>

// clang-format off
#define ISA_NAME "aarch64"
#define ISA_REGISTER "r"
#define ISA_CLOBBERS "cc", "memory"
#define ISA_VECTOR_CLOBBERS ISA_CLOBBERS, "v0", "v1"
#define ISA_STRING_CLOBBERS ISA_CLOBBERS
#define ISA_SYSCALL_CLOBBERS ISA_CLOBBERS, "x0", "x8"
#define ISA_AND_CALL_CLOBBERS , "x30"

#define A64(op, to, a, b) op " " OPERAND(to) ", " OPERAND(a) ", " OPERAND(b) "\n"
#define A64_AT(base, index) "[" OPERAND(base) ", " OPERAND(index) "]\n"

#define ASM_NOP "nop\n"
#define ASM_MOVE(to, from) "mov " OPERAND(to) ", " OPERAND(from) "\n"
#define ASM_ADD(to, from) A64("add", to, to, from)
#define ASM_AND(to, from) A64("and", to, to, from)
#define ASM_XOR(to, from) A64("eor", to, to, from)
#define ASM_MUL(to, from) A64("mul", to, to, from)
#define ASM_SIGN(x) "asr " OPERAND(x) ", " OPERAND(x) ", #63\n"
#define ASM_LOAD(to, base, offset) "ldr " OPERAND(to) ", [" OPERAND(base) ", #" offset "]\n"
#define ASM_LOAD_BYTE(to, base, index) "ldrb %w[" #to "], " A64_AT(base, index)
#define ASM_STORE_BYTE(from, base, index) "strb %w[" #from "], " A64_AT(base, index)
#define ASM_JUMP(label) "b " label "\n"
#define ASM_CALL(label) "bl " label "\n"
#define ASM_RETURN "ret\n"
#define ASM_VECTOR_MOVE "mov v1.16b, v0.16b\n"
#define ASM_FENCE "dmb ish\n"
#define ASM_ATOMIC_ADD(from, address) \
	".arch_extension lse\n ldadd " OPERAND(from) ", xzr, [" OPERAND(address) "]\n"

#define ASM_REPEAT(n, label) "subs " OPERAND(n) ", " OPERAND(n) ", #1\n b.ne " label "\n"
#define ASM_JUMP_IF_BELOW(a, b, label) "cmp " OPERAND(a) ", " OPERAND(b) "\n b.lo " label "\n"

#define ASM_WRAP(x, size, temp) \
	A64("subs", temp, x, size) "csel " OPERAND(x) ", " OPERAND(temp) ", " OPERAND(x) ", hs\n"
#define ASM_PICK(to, random, count) A64("umulh", to, random, count)
#define ASM_JUMP_TO(address) "br " OPERAND(address) "\n"
#define ASM_CALL_TO(address) "blr " OPERAND(address) "\n"
#define ASM_STRING(to, from) ""
#define ASM_SYSCALL "mov x8, #173\n svc #0\n"

#define ASM_PAUSE "isb\n"
#define ASM_FLUSH(address) "dc civac, " OPERAND(address) "\n"
#define ASM_FLUSH_CODE(address) ASM_FLUSH(address) "ic ivau, " OPERAND(address) "\n"
#define ASM_DRAIN "dsb ish\n isb\n"
#define ASM_SAVE_STACK(temp) ""
#define ASM_RESTORE_STACK(temp) ""
#define ASM_FORGET_CALL ""

/* X(bytes, load from [base + offset], after the loop) */
#define ISA_LOAD_FORMS(X) \
	X(1, "ldrb %w[value], " A64_AT(base, offset), "") \
	X(2, "ldrh %w[value], " A64_AT(base, offset), "") \
	X(4, "ldr %w[value], " A64_AT(base, offset), "") \
	X(8, "ldr %[value], " A64_AT(base, offset), "") \
	X(16, "ldr q1, " A64_AT(base, offset), "")

/* X(quantity, load from [base + offset], add, fused multiply-add, after the loop) */
#define A64_SCALAR(X, quantity, r) \
	X(quantity, "ldr " r "1, " A64_AT(base, offset), "fadd " r "0, " r "0, " r "1\n", \
	  "fmadd " r "0, " r "1, " r "1, " r "0\n", "")
#define A64_VECTOR(X, quantity, lanes) \
	X(quantity, "ldr q1, " A64_AT(base, offset), \
	  "fadd v0." lanes ", v0." lanes ", v1." lanes "\n", \
	  "fmla v0." lanes ", v1." lanes ", v1." lanes "\n", "")
#define ISA_FP_FORMS(X) \
	A64_SCALAR(X, SCALAR_SINGLE, "s") \
	A64_SCALAR(X, SCALAR_DOUBLE, "d") \
	A64_VECTOR(X, 128_SINGLE, "4s") \
	A64_VECTOR(X, 128_DOUBLE, "2d")
#define ASM_FP_CLEAR "movi v0.2d, #0\n"
// clang-format on

enum {
	ISA_ADD_CYCLES = 1,
	ISA_WRAP_INSNS = 2,
	ISA_PICK_INSNS = 1,
	ISA_INDIRECT_INSNS = 1,
	ISA_STRING_INSNS = 0,
	ISA_SYSCALL_INSNS = 2,
	ISA_FLUSH_CODE_INSNS = 2,
	ISA_DRAIN_INSNS = 2,
	ISA_SPLIT_BYTES_MAX = 16,
	ISA_L1_IS_LRU = false,
	ISA_CALL_ACCESSES = 0,
	ISA_HOP_INSNS = 3,
	ISA_HOP_NOPS = 0,
	ISA_HOP_REACH = 1 << 27,
};

static inline bool isa_has(enum isa_feature feature)
{
	if (feature == ISA_ATOMIC)
		return getauxval(AT_HWCAP) & HWCAP_ATOMICS;
	return feature != ISA_STRING && feature != ISA_FP_256 && feature != ISA_FP_512;
}

static const uint32_t isa_nop = 0xd503201f, isa_short_nop = 0xd503201f, isa_return = 0xd65f03c0;

static inline void isa_write_hop(uint8_t *at, const uint8_t *next)
{
	const uint32_t distance = (uint32_t)((next - (at + 8)) / 4) & 0x03ffffff;
	const uint32_t block[] = {
		0xf1000400,            /* subs x0, x0, #1 */
		0x54000040,            /* b.eq to the ret */
		0x14000000 | distance, /* b next */
		0xd65f03c0,            /* ret */
	};

	memcpy(at, block, sizeof block);
}

static inline void isa_sync_code(uint8_t *start, size_t size)
{
	__builtin___clear_cache((char *)start, (char *)start + size);
}
