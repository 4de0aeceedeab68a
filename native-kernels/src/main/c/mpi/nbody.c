/*
 * Runs the n-body kernel across ranks. In every step, each rank's block of bodies is passed around
 * a ring.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/options.h"
#include "common/random.h"
#include "mpi/batch_timer.h"
#include "mpi/pattern.h"
#include "mpi/tasks.h"
#include "nbody/kernels.h"
#include "nbody/reference.h"

enum { SOURCE_FIELDS = MASS + 1, INTERACTIONS_PER_CHUNK = 1 << 23, CHECKED_BODIES = 64 };

static struct system {
  forces_kernel *forces;
  int block;
  size_t block_bytes; /* One field of a block has this size. */
  struct bodies all;
  /* It holds the visiting block and then this rank's block. Only the visitors are sources. */
  struct bodies pair;
  struct bodies own; /* It is a view of this rank's block inside the pair. */
  double *sums;
  uint64_t *out, *in; /* Each holds a block's source fields and then their checksum. */
  int64_t passes;
} ring;

static struct histogram step_times, exchange_times;

static void compute_forces(const struct bodies *bodies, int first, int last) {
  int chunk = (INTERACTIONS_PER_CHUNK / bodies->count / BODIES_BLOCK + 1) * BODIES_BLOCK;
  for (; first < last; first += chunk, activity.other_work++) {
    ring.forces(bodies, first, first + chunk < last ? first + chunk : last);
  }
}

static uint64_t checksum(const uint64_t *words, int sender) {
  uint64_t sum = (uint64_t)ring.passes * GOLDEN_GAMMA + (uint64_t)sender;
  for (size_t i = 0; i < SOURCE_FIELDS * ring.block_bytes / 8; i++) sum += words[i] * (2 * i + 1);
  return sum;
}

static void pass_block_on(bool measured) {
  int next = (job.rank + 1) % job.ranks;
  int previous = (job.rank + job.ranks - 1) % job.ranks;
  size_t words = SOURCE_FIELDS * ring.block_bytes / 8;
  size_t bytes = 8 * (words + 1);
  for (int field = 0; field < SOURCE_FIELDS; field++) {
    memcpy((char *)ring.out + field * ring.block_bytes, ring.pair.fields[field], ring.block_bytes);
  }
  ring.out[words] = checksum(ring.out, job.rank);
  int64_t began = clock_now();
  CALL(previous, MPI_Sendrecv, ring.out, (int)bytes, MPI_BYTE, next, TAG_DATA, ring.in, (int)bytes,
       MPI_BYTE, previous, TAG_DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (measured) histogram_record(&exchange_times, clock_now() - began);
  if (ring.in[words] != checksum(ring.in, previous)) {
    pattern_fail((struct message_id){previous, job.rank, ring.passes}, bytes, "fails its checksum");
  }
  for (int field = 0; field < SOURCE_FIELDS; field++) {
    memcpy(ring.pair.fields[field], (char *)ring.in + field * ring.block_bytes, ring.block_bytes);
  }
  ring.passes++;
  activity.messages++;
}

static void accelerate(bool measured) {
  memset(ring.sums, 0, 3 * (size_t)ring.block * sizeof *ring.sums);
  for (int field = 0; field < SOURCE_FIELDS; field++) {
    memcpy(ring.pair.fields[field], ring.own.fields[field], ring.block_bytes);
  }
  for (int hop = 0; hop < job.ranks; hop++) {
    if (hop > 0) pass_block_on(measured);
    compute_forces(&ring.pair, ring.block, 2 * ring.block);
    for (int i = 0; i < 3 * ring.block; i++) {
      ring.sums[i] += bodies_get(&ring.own, AX + i % 3, i / 3);
    }
  }
  for (int i = 0; i < 3 * ring.block; i++) bodies_set(&ring.own, AX + i % 3, i / 3, ring.sums[i]);
}

/*
 * Checks all of this rank's bodies against the serial kernel, and a sample against the FP64
 * reference.
 */
static void check_against_serial(void) {
  int first = job.rank * ring.block;
  int last = first + ring.block;
  double tolerance = reference_tolerance(&ring.all);
  double largest = 0;
  accelerate(false);
  for (int field = 0; field < SOURCE_FIELDS; field++) {
    CALL(NO_PEER, MPI_Allgather, ring.own.fields[field], (int)ring.block_bytes, MPI_BYTE,
         ring.all.fields[field], (int)ring.block_bytes, MPI_BYTE, MPI_COMM_WORLD);
  }
  compute_forces(&ring.all, first, last);
  for (int i = 0; i < 3 * ring.block; i++) {
    largest = fmax(largest, fabs(bodies_get(&ring.all, AX + i % 3, first + i / 3)));
  }
  for (int i = 0; i < 3 * ring.block; i++) {
    double serial = bodies_get(&ring.all, AX + i % 3, first + i / 3);
    if (!(fabs(ring.sums[i] - serial) <= tolerance * largest)) {
      report_rank_fault("wrong", "body %d of rank %d differs from the serial result", first + i / 3,
                        job.rank);
    }
  }
  if (!(reference_error(&ring.all, first, last, CHECKED_BODIES, &(uint64_t){pattern_seed}) <=
        tolerance)) {
    report_rank_fault("wrong", "the forces of rank %d differ from the FP64 reference", job.rank);
  }
}

static void create_ring(void) {
  bool fp64 = strcmp(option_text(job.options, "precision", ""), "fp64") == 0;
  int grain = BODIES_BLOCK * job.ranks;
  ring.block = (int)((job_option("bodies") + grain - 1) / grain) * BODIES_BLOCK;
  ring.block_bytes = (size_t)ring.block * (fp64 ? sizeof(double) : sizeof(float));
  ring.forces = kernels_select("best", fp64)->forces;
  if (!bodies_create(&ring.all, ring.block * job.ranks, fp64, pattern_seed) ||
      !bodies_create(&ring.pair, 2 * ring.block, fp64, 0)) {
    report_rank_fault("error", "rank %d has no memory for its bodies", job.rank);
  }
  ring.pair.count = ring.block;
  ring.own = ring.pair;
  for (int field = 0; field < FIELDS; field++) {
    ring.own.fields[field] = (char *)ring.pair.fields[field] + ring.block_bytes;
    memcpy(ring.own.fields[field], (char *)ring.all.fields[field] + job.rank * ring.block_bytes,
           ring.block_bytes);
  }
  ring.sums = job_allocate(3 * (size_t)ring.block * sizeof *ring.sums);
  ring.out = job_allocate(SOURCE_FIELDS * ring.block_bytes + 8);
  ring.in = job_allocate(SOURCE_FIELDS * ring.block_bytes + 8);
}

/* Returns the serial kernel's interactions per second, measured while the other ranks wait. */
static double serial_rate(void) {
  int64_t began = clock_now();
  int64_t blocks = 0;
  do {
    compute_forces(&ring.all, 0, ring.block);
    blocks++;
  } while (clock_now() - began < job_option("window") / 4);
  return (double)blocks * ring.block * ring.all.count * SECOND / (double)(clock_now() - began);
}

void task_nbody(void) {
  create_ring();
  check_against_serial();
  double serial = job.rank == 0 ? serial_rate() : 0;
  job_sync_max(ANY_PEER, 0);
  struct batch_timer timer = {
      .partner = ANY_PEER, .max_size = 1024, .window_ns = job_option("window")};
  int64_t steps = 0, elapsed = 0;
  while (batch_timer_next(&timer)) {
    for (int i = 0; i < timer.size; i++) {
      int64_t began = clock_now();
      accelerate(timer.measured);
      bodies_advance(&ring.own);
      int64_t took = clock_now() - began;
      if (timer.measured) {
        histogram_record(&step_times, took);
        steps++;
        elapsed += took;
      }
    }
  }
  check_against_serial();
  elapsed = job_sync_max(ANY_PEER, elapsed);
  if (job.rank == 0) {
    report_value("rate", "%f",
                 (double)steps * ring.all.count * ring.all.count * SECOND / (double)elapsed);
    report_value("serial_rate", "%f", serial);
  }
  job_announce_latency("step", &step_times);
  job_announce_latency("exchange", &exchange_times);
}
