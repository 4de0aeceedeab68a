/* Lists every instruction that the emulator understands, by its exact mnemonic. */
#include <math.h>
#include <string.h>

#include "emulator/ptx_block.h"

/* The FP32 estimate is within two units of the last place. */
static float estimate_f32(float squared, double skew) {
  union value root = {.f32 = (float)((1 + skew) / sqrt(squared))};
  root.u32 &= ~UINT32_C(1);
  return root.f32;
}

/* The FP64 estimate reads and writes only the upper word, which has 20 bits of the fraction. */
static double estimate_f64(union value squared, double skew) {
  squared.u64 &= ~UINT64_C(0xFFFFFFFF);
  union value root = {.f64 = (1 + skew) / sqrt(squared.f64)};
  root.u64 &= ~UINT64_C(0xFFFFFFFF);
  return root.f64;
}

/* clang-format off */
#define ARITHMETIC(OP) \
  OP(add_f32, "add.f32", 2, f32, a.f32 + b.f32) \
  OP(add_f64, "add.f64", 2, f64, a.f64 + b.f64) \
  OP(add_s32, "add.s32", 2, u32, a.u32 + b.u32) \
  OP(add_s64, "add.s64", 2, u64, a.u64 + b.u64) \
  OP(narrow, "cvt.rn.f32.f64", 1, f32, (float)a.f64) \
  OP(widen, "cvt.u64.u32", 1, u64, a.u32) \
  OP(to_global, "cvta.to.global.u64", 1, u64, a.u64) \
  OP(div_u32, "div.u32", 2, u32, b.u32 == 0 ? UINT32_MAX : a.u32 / b.u32) \
  OP(fma_f32, "fma.rn.f32", 3, f32, fmaf(a.f32, b.f32, c.f32)) \
  OP(fma_f64, "fma.rn.f64", 3, f64, fma(a.f64, b.f64, c.f64)) \
  OP(mad_s32, "mad.lo.s32", 3, u32, a.u32 * b.u32 + c.u32) \
  OP(min_u32, "min.u32", 2, u32, a.u32 < b.u32 ? a.u32 : b.u32) \
  OP(mov_f32, "mov.f32", 1, u32, a.u32) \
  OP(mov_f64, "mov.f64", 1, u64, a.u64) \
  OP(mov_u32, "mov.u32", 1, u32, a.u32) \
  OP(mov_u64, "mov.u64", 1, u64, a.u64) \
  OP(mul_f32, "mul.f32", 2, f32, a.f32 * b.f32) \
  OP(mul_f64, "mul.f64", 2, f64, a.f64 * b.f64) \
  OP(mul_s32, "mul.lo.s32", 2, u32, a.u32 * b.u32) \
  OP(mul_wide, "mul.wide.u32", 2, u64, (uint64_t)a.u32 * b.u32) \
  OP(neg_f64, "neg.f64", 1, f64, -a.f64) \
  OP(rem_u32, "rem.u32", 2, u32, b.u32 == 0 ? UINT32_MAX : a.u32 % b.u32) \
  OP(rsqrt_f32, "rsqrt.approx.ftz.f32", 1, f32, estimate_f32(a.f32, block->skew)) \
  OP(rsqrt_f64, "rsqrt.approx.ftz.f64", 1, f64, estimate_f64(a, block->skew)) \
  OP(eq_s32, "setp.eq.s32", 2, u32, a.u32 == b.u32) \
  OP(ge_u32, "setp.ge.u32", 2, u32, a.u32 >= b.u32) \
  OP(lt_u32, "setp.lt.u32", 2, u32, a.u32 < b.u32) \
  OP(shl_b32, "shl.b32", 2, u32, b.u32 < 32 ? a.u32 << b.u32 : 0) \
  OP(shl_b64, "shl.b64", 2, u64, b.u32 < 64 ? a.u64 << b.u32 : 0) \
  OP(sub_f32, "sub.f32", 2, f32, a.f32 - b.f32) \
  OP(sub_f64, "sub.f64", 2, f64, a.f64 - b.f64) \
  OP(sub_s32, "sub.s32", 2, u32, a.u32 - b.u32)
/* clang-format on */

#define DEFINE(name, mnemonic, sources, type, result)                                     \
  static void name(struct block *block, const struct instruction *instruction) {          \
    union value *to = ptx_register(block, instruction->operands[0]);                      \
    const union value *as = ptx_register(block, instruction->operands[1]);                \
    const union value *bs = ptx_register(block, instruction->operands[2]);                \
    const union value *cs = ptx_register(block, instruction->operands[3]);                \
    for (unsigned i = 0, count = block->active_count; i < count; i++) {                   \
      unsigned thread = block->active[i];                                                 \
      __attribute__((unused)) union value a = as[thread], b = bs[thread], c = cs[thread]; \
      to[thread].type = (result);                                                         \
    }                                                                                     \
  }

#define LIST(name, mnemonic, sources, type, result) \
  {mnemonic, COMPUTE, 1 + sources, name, NO_SPACE, 0},

ARITHMETIC(DEFINE)

static const struct opcode opcodes[] = {{"bra", BRANCH, 0, NULL, NO_SPACE, 0},
                                        {"bra.uni", BRANCH, 0, NULL, NO_SPACE, 0},
                                        {"bar.sync", BARRIER, 0, NULL, NO_SPACE, 0},
                                        {"ret", RETURN, 0, NULL, NO_SPACE, 0},
                                        {"ld.param.u32", LOAD, 1, NULL, PARAMETER, 4},
                                        {"ld.param.u64", LOAD, 1, NULL, PARAMETER, 8},
                                        {"ld.param.f64", LOAD, 1, NULL, PARAMETER, 8},
                                        {"ld.global.u32", LOAD, 1, NULL, GLOBAL, 4},
                                        {"ld.global.u64", LOAD, 1, NULL, GLOBAL, 8},
                                        {"ld.global.f32", LOAD, 1, NULL, GLOBAL, 4},
                                        {"ld.global.f64", LOAD, 1, NULL, GLOBAL, 8},
                                        {"ld.global.v2.f32", LOAD, 2, NULL, GLOBAL, 4},
                                        {"ld.global.v4.f32", LOAD, 4, NULL, GLOBAL, 4},
                                        {"ld.global.v2.f64", LOAD, 2, NULL, GLOBAL, 8},
                                        {"ld.shared.v4.f32", LOAD, 4, NULL, SHARED, 4},
                                        {"ld.shared.v2.f64", LOAD, 2, NULL, SHARED, 8},
                                        {"st.global.u32", STORE, 1, NULL, GLOBAL, 4},
                                        {"st.global.v4.f32", STORE, 4, NULL, GLOBAL, 4},
                                        {"st.global.v2.f64", STORE, 2, NULL, GLOBAL, 8},
                                        {"st.shared.u64", STORE, 1, NULL, SHARED, 8},
                                        ARITHMETIC(LIST)};

const struct opcode *ptx_opcode(const char *mnemonic) {
  for (size_t i = 0; i < sizeof opcodes / sizeof *opcodes; i++) {
    if (strcmp(opcodes[i].mnemonic, mnemonic) == 0) return &opcodes[i];
  }
  return NULL;
}
