/*
 * Runs a launch one block at a time, and checks every access against the rules of CUDA's
 * programming guide.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/ptx_block.h"

enum { WORD_BYTES = 4, SEVERAL = -1, ENDED = INT_MAX };

/*
 * This records who last used a word of shared memory. An epoch lasts from one barrier to the next.
 */
struct history {
  unsigned written_in, read_in; /* Each is an epoch, or 0 for never. */
  int writer, reader;
};

struct run {
  struct block block;
  int positions[PTX_MAX_THREADS]; /* Each is an instruction's index, or ENDED. */
  bool waiting[PTX_MAX_THREADS];
  unsigned epoch;
  char *shared;
  struct history *histories;
  enum ptx_result result;
  struct work *work;
};

static void *fail_launch(struct run *run, const struct instruction *at, enum ptx_result result,
                         const char *why) {
  fprintf(stderr, "emulator: %s, line %d: %s\n", run->block.launch->kernel->name, at->line, why);
  run->result = result;
  return NULL;
}

/*
 * Returns the hazard, or NULL. The history alone decides, so the order of the threads does not
 * matter.
 */
static const char *record_access(struct history *word, unsigned epoch, int thread, bool writing) {
  if (word->written_in == epoch && word->writer != thread) return "a race in shared memory";
  if (writing) {
    if (word->read_in == epoch && word->reader != thread) return "a race in shared memory";
    word->written_in = epoch;
    word->writer = thread;
  } else {
    if (word->written_in == 0) return "shared memory is read before it is written";
    word->reader = word->read_in == epoch && word->reader != thread ? SEVERAL : thread;
    word->read_in = epoch;
  }
  return NULL;
}

/* Returns the host address of the access, or NULL after it has failed the launch. */
static void *locate(struct run *run, const struct instruction *at, unsigned thread) {
  const struct launch *launch = run->block.launch;
  const struct opcode *opcode = at->opcode;
  if (opcode->space == PARAMETER) return (void *)&launch->arguments[at->base];
  uint64_t address = ptx_register(&run->block, at->base)[thread].u64 + (uint64_t)at->offset;
  size_t bytes = opcode->size * (size_t)opcode->operands;
  if ((address & (bytes - 1)) != 0) {
    return fail_launch(run, at, PTX_MISALIGNED, "a misaligned address");
  }
  if (opcode->space == GLOBAL) {
    void *place = launch->locate(launch->owner, address, bytes);
    return place != NULL ? place : fail_launch(run, at, PTX_ILLEGAL_ADDRESS, "out of bounds");
  }
  if (address >= launch->kernel->shared_bytes || address + bytes > launch->kernel->shared_bytes) {
    return fail_launch(run, at, PTX_ILLEGAL_ADDRESS, "out of bounds in shared memory");
  }
  for (size_t word = address / WORD_BYTES; word < (address + bytes) / WORD_BYTES; word++) {
    const char *hazard =
        record_access(&run->histories[word], run->epoch, (int)thread, opcode->form == STORE);
    if (hazard != NULL) return fail_launch(run, at, PTX_HAZARD, hazard);
  }
  return run->shared + address;
}

static void transfer(struct run *run, const struct instruction *at) {
  const struct opcode *opcode = at->opcode;
  for (unsigned i = 0; i < run->block.active_count; i++) {
    unsigned thread = run->block.active[i];
    char *memory = locate(run, at, thread);
    if (memory == NULL) return;
    for (int part = 0; part < opcode->operands; part++, memory += opcode->size) {
      void *in_register = &ptx_register(&run->block, at->operands[part])[thread];
      void *to = opcode->form == LOAD ? in_register : memory;
      void *from = opcode->form == LOAD ? memory : in_register;
      /* With a constant size, each copy compiles to one move. */
      if (opcode->size == WORD_BYTES) {
        memcpy(to, from, WORD_BYTES);
      } else {
        memcpy(to, from, 2 * WORD_BYTES);
      }
    }
  }
}

static void count_work(struct work *work, const struct instruction *at, unsigned threads) {
  if (strstr(at->opcode->mnemonic, ".f64") != NULL) {
    work->fp64 += threads;
  } else {
    work->other += threads;
  }
}

/* Runs the active threads up to and including their next branch, barrier or return. */
static void run_straight(struct run *run, int place) {
  struct block *block = &run->block;
  const struct instruction *at = &block->launch->kernel->code[place];
  for (; at->opcode->form <= STORE && run->result == PTX_DONE; at++, place++) {
    if (at->opcode->form == COMPUTE) {
      at->opcode->compute(block, at);
      if (run->work != NULL) count_work(run->work, at, block->active_count);
    } else {
      transfer(run, at);
    }
  }
  for (unsigned i = 0; i < block->active_count; i++) {
    unsigned thread = block->active[i];
    enum form form = at->opcode->form;
    bool jumps = form == BRANCH && (at->base < 0 || ptx_register(block, at->base)[thread].u32);
    int next = jumps ? (int)at->offset : place + 1;
    run->positions[thread] = form == RETURN ? ENDED : next;
    run->waiting[thread] = form == BARRIER;
  }
}

/* Activates the threads that are furthest behind, and returns their position or ENDED. */
static int select_threads(struct run *run) {
  struct block *block = &run->block;
  int least = ENDED;
  block->active_count = 0;
  for (unsigned thread = 0; thread < block->launch->threads; thread++) {
    if (run->waiting[thread] || run->positions[thread] > least) continue;
    if (run->positions[thread] < least) block->active_count = 0;
    least = run->positions[thread];
    block->active[block->active_count++] = (uint16_t)thread;
  }
  return least;
}

/*
 * When no thread can run, all must have ended or be at the same barrier. Returns true if they can
 * continue.
 */
static bool pass_barrier(struct run *run) {
  for (unsigned thread = 0; thread < run->block.launch->threads; thread++) {
    run->waiting[thread] = false;
    if (run->positions[thread] == run->positions[0]) continue;
    int place = run->positions[run->positions[0] == ENDED ? thread : 0] - 1;
    fail_launch(run, &run->block.launch->kernel->code[place], PTX_HAZARD,
                "not every thread reaches this barrier");
    return false;
  }
  run->epoch++;
  return run->positions[0] != ENDED;
}

static void fill(struct block *block, int place, union value value) {
  for (unsigned thread = 0; thread < block->launch->threads; thread++) {
    ptx_register(block, place)[thread] = value;
  }
}

static void run_block(struct run *run, unsigned number) {
  const struct launch *launch = run->block.launch;
  fill(&run->block, CTAID_X, (union value){number % launch->columns});
  fill(&run->block, CTAID_Y, (union value){number / launch->columns});
  memset(run->positions, 0, launch->threads * sizeof *run->positions);
  memset(run->histories, 0, launch->kernel->shared_bytes / WORD_BYTES * sizeof *run->histories);
  run->epoch = 1;
  run->block.skew = launch->skew + (number == 0 ? launch->first_block_skew : 0);
  do {
    while (run->result == PTX_DONE) {
      int place = select_threads(run);
      if (place == ENDED) break;
      run_straight(run, place);
    }
  } while (run->result == PTX_DONE && pass_barrier(run));
}

enum ptx_result ptx_run(const struct launch *launch, struct work *work) {
  const struct kernel *kernel = launch->kernel;
  struct run run = {
      .block = {.launch = launch,
                .registers =
                    calloc((size_t)kernel->registers * launch->threads, sizeof(union value))},
      .work = work,
      .shared = malloc(kernel->shared_bytes + 1),
      .histories = calloc(kernel->shared_bytes / WORD_BYTES + 1, sizeof(struct history))};
  struct block *block = &run.block;
  if (block->registers == NULL || run.shared == NULL || run.histories == NULL) abort();
  for (int i = 0; i < kernel->constant_count; i++) {
    fill(block, kernel->constants[i].register_index, kernel->constants[i].value);
  }
  for (unsigned thread = 0; thread < launch->threads; thread++) {
    ptx_register(block, TID_X)[thread].u64 = thread;
  }
  fill(block, NTID_X, (union value){launch->threads});
  fill(block, NCTAID_X, (union value){launch->columns});
  fill(block, NCTAID_Y, (union value){launch->rows});
  for (unsigned number = 0; number < launch->columns * launch->rows && run.result == PTX_DONE;
       number++) {
    run_block(&run, number);
  }
  free(block->registers);
  free(run.shared);
  free(run.histories);
  return run.result;
}
