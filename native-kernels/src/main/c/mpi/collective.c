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
  size_t bytes; /* for each rank */
  int64_t number;
};

static void nothing(const struct operands *operands) {
  (void)operands;
}

static void barrier(const struct operands *operands) {
  (void)operands;
  CALL(NOBODY, MPI_Barrier, MPI_COMM_WORLD);
}

/* A broadcast is the same for every receiver, so its pattern cannot depend on which. */
static void fill_bcast(const struct operands *it) {
  if (job.rank == 0) pattern_fill(it->in, it->bytes, (struct label){0, ANYBODY, it->number});
}

static void bcast(const struct operands *it) {
  CALL(job.rank == 0 ? NOBODY : 0, MPI_Bcast, it->in, (int)it->bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void check_bcast(const struct operands *it) {
  pattern_check(it->in, it->bytes, (struct label){0, ANYBODY, it->number});
}

static int terms(const struct operands *it) {
  return (int)(it->bytes + 3) / 4;
}

/* Each rank gives a multiple of this. Whole numbers sum to the same in any order. */
static uint32_t term(const struct operands *it, int index) {
  return (uint32_t)((pattern_seed + (uint64_t)it->number * 0x10001 + (uint64_t)index) *
                        GOLDEN_GAMMA >>
                    32);
}

static void fill_allreduce(const struct operands *it) {
  for (int i = 0; i < terms(it); i++) ((uint32_t *)it->out)[i] = term(it, i) * (job.rank + 1u);
}

static void allreduce(const struct operands *it) {
  CALL(NOBODY, MPI_Allreduce, it->out, it->in, terms(it), MPI_UINT32_T, MPI_SUM, MPI_COMM_WORLD);
}

static void check_allreduce(const struct operands *it) {
  uint32_t multiple = (uint32_t)((int64_t)job.ranks * (job.ranks + 1) / 2);
  for (int i = 0; i < terms(it); i++) {
    uint32_t found = ((uint32_t *)it->in)[i], expected = term(it, i) * multiple;
    if (found != expected)
      report_rank_fault("wrong",
                        "sum %" PRId64
                        " at rank %d, of %zu bytes, is corrupt at offset %d: expected %" PRIu32
                        ", found %" PRIu32,
                        it->number, job.rank, it->bytes, 4 * i, expected, found);
  }
}

static void fill_alltoall(const struct operands *it) {
  for (int to = 0; to < job.ranks; to++)
    pattern_fill(it->out + to * it->bytes, it->bytes, (struct label){job.rank, to, it->number});
}

static void alltoall(const struct operands *it) {
  CALL(NOBODY, MPI_Alltoall, it->out, (int)it->bytes, MPI_BYTE, it->in, (int)it->bytes, MPI_BYTE,
       MPI_COMM_WORLD);
}

static void check_alltoall(const struct operands *it) {
  for (int from = 0; from < job.ranks; from++)
    pattern_check(it->in + from * it->bytes, it->bytes, (struct label){from, job.rank, it->number});
}

static const struct collective {
  const char *name;
  void (*fill)(const struct operands *), (*run)(const struct operands *),
      (*check)(const struct operands *);
} collectives[] = {
    {"barrier", nothing, barrier, nothing},
    {"bcast", fill_bcast, bcast, check_bcast},
    {"allreduce", fill_allreduce, allreduce, check_allreduce},
    {"alltoall", fill_alltoall, alltoall, check_alltoall},
};

void task_collective(void) {
  static struct histogram latency;
  const struct collective *chosen = collectives;
  for (size_t i = 0; i < sizeof collectives / sizeof *collectives; i++) {
    if (strcmp(collectives[i].name, option_text(job.options, "operation", "")) == 0)
      chosen = &collectives[i];
  }
  size_t bytes = (size_t)job_option("bytes");
  size_t size = (bytes + 4) * (chosen->run == alltoall ? (size_t)job.ranks : 1);
  struct operands it = {job_allocate(size), memset(job_allocate(size), 0, size), bytes, 0};
  struct batch_timer timer = {.with = ANYBODY, .most = 1024, .window = job_option("window")};
  while (next_batch(&timer)) {
    for (int i = 0; i < timer.size; i++, it.number++, doing.messages++) {
      chosen->fill(&it);
      barrier(&it);
      int64_t began = clock_now();
      chosen->run(&it);
      if (timer.measured) histogram_record(&latency, clock_now() - began);
      chosen->check(&it);
    }
  }
  free(it.out);
  free(it.in);
  job_announce("call", &latency);
}
