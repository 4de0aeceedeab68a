/* Times one collective on every rank, with a barrier before each, as OSU's benchmarks do. */
#include <inttypes.h>
#include <string.h>

#include "common/options.h"
#include "common/random.h"
#include "mpi/batch_timer.h"
#include "mpi/pattern.h"
#include "mpi/tasks.h"

struct operands {
  char *out, *in;
  size_t bytes; /* Each rank sends or receives this many bytes. */
  int64_t number;
};

static void do_nothing(const struct operands *operands) {
  (void)operands;
}

static void barrier(const struct operands *operands) {
  (void)operands;
  CALL(NO_PEER, MPI_Barrier, MPI_COMM_WORLD);
}

/* A broadcast is the same for every receiver, so its pattern cannot depend on which. */
static void fill_bcast(const struct operands *operands) {
  if (job.rank == 0) {
    pattern_fill(operands->in, operands->bytes, (struct message_id){0, ANY_PEER, operands->number});
  }
}

static void bcast(const struct operands *operands) {
  CALL(job.rank == 0 ? NO_PEER : 0, MPI_Bcast, operands->in, (int)operands->bytes, MPI_BYTE, 0,
       MPI_COMM_WORLD);
}

static void check_bcast(const struct operands *operands) {
  pattern_check(operands->in, operands->bytes, (struct message_id){0, ANY_PEER, operands->number});
}

static int term_count(const struct operands *operands) {
  return (int)(operands->bytes + 3) / 4;
}

/* Each rank contributes a multiple of this term. Integers give the same sum in any order. */
static uint32_t term(const struct operands *operands, int index) {
  uint64_t key = pattern_seed + (uint64_t)operands->number * 0x10001 + (uint64_t)index;
  return (uint32_t)(key * GOLDEN_GAMMA >> 32);
}

static void fill_allreduce(const struct operands *operands) {
  for (int i = 0; i < term_count(operands); i++) {
    ((uint32_t *)operands->out)[i] = term(operands, i) * (job.rank + 1u);
  }
}

static void allreduce(const struct operands *operands) {
  CALL(NO_PEER, MPI_Allreduce, operands->out, operands->in, term_count(operands), MPI_UINT32_T,
       MPI_SUM, MPI_COMM_WORLD);
}

static void check_allreduce(const struct operands *operands) {
  uint32_t multiple = (uint32_t)((int64_t)job.ranks * (job.ranks + 1) / 2);
  for (int i = 0; i < term_count(operands); i++) {
    uint32_t found = ((uint32_t *)operands->in)[i];
    uint32_t expected = term(operands, i) * multiple;
    if (found != expected) {
      report_rank_fault("wrong",
                        "sum %" PRId64
                        " at rank %d, of %zu bytes, is corrupt at offset %d: expected %" PRIu32
                        ", found %" PRIu32,
                        operands->number, job.rank, operands->bytes, 4 * i, expected, found);
    }
  }
}

static void fill_alltoall(const struct operands *operands) {
  for (int to = 0; to < job.ranks; to++) {
    pattern_fill(operands->out + to * operands->bytes, operands->bytes,
                 (struct message_id){job.rank, to, operands->number});
  }
}

static void alltoall(const struct operands *operands) {
  CALL(NO_PEER, MPI_Alltoall, operands->out, (int)operands->bytes, MPI_BYTE, operands->in,
       (int)operands->bytes, MPI_BYTE, MPI_COMM_WORLD);
}

static void check_alltoall(const struct operands *operands) {
  for (int from = 0; from < job.ranks; from++) {
    pattern_check(operands->in + from * operands->bytes, operands->bytes,
                  (struct message_id){from, job.rank, operands->number});
  }
}

static const struct collective {
  const char *name;
  void (*fill)(const struct operands *);
  void (*run)(const struct operands *);
  void (*check)(const struct operands *);
} collectives[] = {
    {"barrier", do_nothing, barrier, do_nothing},
    {"bcast", fill_bcast, bcast, check_bcast},
    {"allreduce", fill_allreduce, allreduce, check_allreduce},
    {"alltoall", fill_alltoall, alltoall, check_alltoall},
};

void task_collective(void) {
  static struct histogram latency;
  const struct collective *chosen = collectives;
  for (size_t i = 0; i < sizeof collectives / sizeof *collectives; i++) {
    if (strcmp(collectives[i].name, option_text(job.options, "operation", "")) == 0) {
      chosen = &collectives[i];
    }
  }
  size_t bytes = (size_t)job_option("bytes");
  size_t size = (bytes + 4) * (chosen->run == alltoall ? (size_t)job.ranks : 1);
  struct operands operands = {job_allocate(size), memset(job_allocate(size), 0, size), bytes, 0};
  struct batch_timer timer = {
      .partner = ANY_PEER, .max_size = 1024, .window_ns = job_option("window")};
  while (batch_timer_next(&timer)) {
    for (int i = 0; i < timer.size; i++, operands.number++, activity.messages++) {
      chosen->fill(&operands);
      barrier(&operands);
      int64_t began = clock_now();
      chosen->run(&operands);
      if (timer.measured) histogram_record(&latency, clock_now() - began);
      chosen->check(&operands);
    }
  }
  free(operands.out);
  free(operands.in);
  job_announce_latency("call", &latency);
}
