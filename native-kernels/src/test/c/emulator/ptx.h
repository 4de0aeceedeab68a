/* Parses and runs the PTX that clang makes of Shakedown's kernels, and refuses any other PTX. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  PTX_MAX_PARAMETERS = 16,
  PTX_MAX_OPERANDS = 4,
  PTX_MAX_ERROR_LENGTH = 200,
  PTX_MAX_NAME_LENGTH = 96
};

union value {
  uint64_t u64;
  uint32_t u32;
  float f32;
  double f64;
};

/* These are the first registers of every kernel. Each constant has a register too. */
enum { TID_X, NTID_X, CTAID_X, CTAID_Y, NCTAID_X, NCTAID_Y, SPECIAL_REGISTERS };

enum form { COMPUTE, LOAD, STORE, BRANCH, BARRIER, RETURN };
enum space { NO_SPACE, GLOBAL, SHARED, PARAMETER };

struct block;
struct instruction;

struct opcode {
  const char *mnemonic;
  enum form form;
  int operands; /* It does not count an address or a label. */
  void (*compute)(struct block *, const struct instruction *);
  enum space space;
  unsigned size; /* Each operand has this many bytes in memory. */
};

struct instruction {
  const struct opcode *opcode;
  int line;
  int operands[PTX_MAX_OPERANDS];
  int base;       /* It is the register of an address, or a branch's predicate, or -1. */
  int64_t offset; /* It is the offset from the base, or a branch's target. */
};

struct constant {
  int register_index;
  union value value;
};

struct kernel {
  struct kernel *next;
  char name[PTX_MAX_NAME_LENGTH];
  int parameters;
  unsigned parameter_sizes[PTX_MAX_PARAMETERS];
  unsigned shared_bytes;
  int registers, constant_count, length;
  struct constant *constants;
  struct instruction *code;
};

struct module {
  int version; /* Version 6.0 is 60. */
  struct kernel *kernels;
};

/* Returns NULL for a mnemonic that the emulator does not know. */
const struct opcode *ptx_opcode(const char *mnemonic);

/* Returns false, and fills `error_text`, if anything is not understood. */
bool ptx_parse(const char *text, struct module *module, char error_text[PTX_MAX_ERROR_LENGTH]);
void ptx_free(struct module *module);

enum ptx_result { PTX_DONE, PTX_ILLEGAL_ADDRESS, PTX_MISALIGNED, PTX_HAZARD };

struct launch {
  const struct kernel *kernel;
  unsigned columns, rows, threads;
  union value arguments[PTX_MAX_PARAMETERS];
  /* It returns NULL for an address that is out of bounds. */
  void *(*locate)(void *owner, uint64_t address, size_t bytes);
  void *owner;
  double skew, first_block_skew; /* These are planted relative errors of arithmetic. */
};

/* These count the arithmetic instructions that all the threads of a launch ran. */
struct work {
  uint64_t fp64, other;
};

/*
 * Runs the launch, and explains any error on standard error. Adds to `work`, unless that is NULL.
 */
enum ptx_result ptx_run(const struct launch *launch, struct work *work);
