/*
 * shakedown-client [backend=cpu|cuda] [bodies=N] [seed=N] [steps=N | timed=1] [hold=PHASE]
 *                  [mps=HELPER] [primed=1] [delay=NS]
 *
 * This program is the n-body job that the churn scenarios start, stop and restart. Its phases are
 * init, compute and teardown; on a GPU, context, module and allocation come before compute. It
 * checks its answers as it goes. Without steps=, it computes until its input ends. Like most real
 * jobs, it handles no signals.
 */
#include <stdbool.h>

#include "client/backend.h"
#include "common/announce.h"
#include "common/clock.h"
#include "common/control.h"
#include "common/options.h"
#include "nbody/reference.h"

enum {
  SLICE_INTERACTIONS = 1 << 23,
  MIN_SLICE_BODIES = 256,
  FIRST_CHECKED_BODIES = 16,
};

static const struct backend *const backends[] = {&backend_cpu, &backend_cuda};

static const struct backend *backend;
static struct bodies bodies;
static uint64_t random_state;
static int next_body;
static int64_t checking_ns;
static struct histogram step_times;

static const char *phase = "", *hold_phase;
static bool held;

/* Some phases are too short to hit with a signal, so hold= makes one wait at its end. */
static void end_phase(void) {
  if (hold_phase == NULL || strcmp(phase, hold_phase) != 0) return;
  control_hold();
  held = true;
}

static void enter_phase(const char *next) {
  end_phase();
  phase = next;
  announce_phase(phase);
}

static const struct backend *find_backend(const char *name) {
  for (size_t i = 0; i < sizeof backends / sizeof *backends; i++) {
    if (strcmp(backends[i]->name, name) == 0) return backends[i];
  }
  announce_fault("error", "no back end is named %s", name);
}

/* Computes and checks the next slice of the step. Returns its number of interactions. */
static int64_t compute_slice(void) {
  static bool checked_before;
  int size = SLICE_INTERACTIONS / bodies.count / BODIES_BLOCK * BODIES_BLOCK;
  int first = next_body;
  int last = first + (size > MIN_SLICE_BODIES ? size : MIN_SLICE_BODIES);
  if (last > bodies.count || !backend->sliced) last = bodies.count;
  backend->accelerate(&bodies, first, last);

  int samples = checked_before ? 1 : FIRST_CHECKED_BODIES;
  double error = reference_error(&bodies, first, last, samples, &random_state);
  if (error > reference_tolerance(&bodies)) {
    announce_fault("wrong", "accelerations differ from the FP64 reference by %.1e (tolerance %.1e)",
                   error, reference_tolerance(&bodies));
  }
  if (!checked_before) announce_value("first_result_at", clock_now() - checking_ns);
  checked_before = true;

  next_body = last % bodies.count;
  if (next_body == 0) backend->advance(&bodies);
  announce_heartbeat();
  return (int64_t)(last - first) * bodies.count;
}

static void compute_steps(int64_t steps) {
  while (steps > 0) {
    compute_slice();
    if (next_body == 0) steps--;
    if (steps > 0 && control_finishing()) return;
  }
}

/* Reports the work done inside the window that the harness gives to all clients. */
static void compute_timed(void) {
  struct window window;
  compute_slice();
  next_body = 0;
  if (!control_await_go(&window)) return;
  double interactions = 0;
  int64_t step_began = clock_now();
  int64_t longest_pause = step_began - window.start;
  for (int64_t now = step_began; now < window.end && !control_finishing();) {
    int64_t began = now;
    double slice = (double)compute_slice();
    now = clock_now();
    if (now - began > longest_pause) longest_pause = now - began;
    interactions += now > window.end ? slice * (window.end - began) / (now - began) : slice;
    if (next_body == 0) {
      histogram_record(&step_times, now - step_began);
      step_began = now;
    }
  }
  announce_value("interactions", (int64_t)interactions);
  announce_value("longest_pause", longest_pause);
  announce_latency("step", &step_times);
}

int main(int argc, char **argv) {
  (void)argc;
  hold_phase = option_text(argv, "hold", NULL);
  int64_t count = option_number(argv, "bodies", 256);
  random_state = (uint64_t)option_number(argv, "seed", 1);
  if (count < 1 || count > 1 << 24) announce_fault("error", "bodies is out of range");

  enter_phase("init");
  if (option_number(argv, "delay", 0) > 0) {
    control_finishing_within(option_number(argv, "delay", 0));
  }
  backend = find_backend(option_text(argv, "backend", "cpu"));
  if (!bodies_create(&bodies, (int)count, false, random_state++)) {
    announce_fault("error", "out of memory");
  }
  checking_ns = backend->open(&bodies, argv, enter_phase);

  enter_phase("compute");
  if (option_number(argv, "timed", 0) != 0) {
    compute_timed();
  } else if (!held) {
    compute_steps(option_number(argv, "steps", INT64_MAX));
  }

  enter_phase("teardown");
  end_phase();
  backend->close();
  bodies_free(&bodies);
  announce_done();
  return EXIT_SUCCESS;
}
