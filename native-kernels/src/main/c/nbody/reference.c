/* Computes reference accelerations in FP64, one body at a time. */
#include "nbody/reference.h"

#include <float.h>
#include <math.h>

#include "common/random.h"

static double error_of(const struct bodies *bodies, int body) {
  double sum[3] = {0}, carry[3] = {0}, magnitudes = 0;
  for (int other = 0; other < bodies->count; other++) {
    double delta[3], squared = 0;
    for (int axis = 0; axis < 3; axis++) {
      delta[axis] = bodies_get(bodies, X + axis, other) - bodies_get(bodies, X + axis, body);
      squared += delta[axis] * delta[axis];
    }
    double softened = squared + SOFTENING * SOFTENING;
    double strength = bodies_get(bodies, MASS, other) / (softened * sqrt(softened));
    magnitudes += strength * sqrt(squared);
    for (int axis = 0; axis < 3; axis++) { /* Kahan's sum is more exact than an FP64 kernel. */
      double term = strength * delta[axis] - carry[axis];
      double next = sum[axis] + term;
      carry[axis] = (next - sum[axis]) - term;
      sum[axis] = next;
    }
  }
  double squared_error = 0;
  for (int axis = 0; axis < 3; axis++) {
    double difference = bodies_get(bodies, AX + axis, body) - sum[axis];
    squared_error += difference * difference;
  }
  if (isnan(squared_error)) return INFINITY;
  return squared_error == 0 ? 0 : sqrt(squared_error) / magnitudes;
}

double reference_error(const struct bodies *bodies, int first, int last, int samples,
                       uint64_t *random) {
  int span = last - first;
  double worst = 0;
  for (int sample = 0; sample < samples && sample < span; sample++) {
    int offset = (int)(random_next(random) % (uint64_t)span);
    if (samples >= span) offset = sample;
    /* The last body, beside the padding, is where a vector kernel is likeliest to go wrong. */
    if (samples < span && sample == 1) offset = span - 1;
    worst = fmax(worst, error_of(bodies, first + offset));
  }
  return worst;
}

double reference_tolerance(const struct bodies *bodies) {
  /*
   * Each term has a few dozen roundings, and the additions add a random walk of one rounding each.
   */
  double rounding = (bodies->fp64 ? DBL_EPSILON : (double)FLT_EPSILON) / 2;
  return rounding * (64 + 8 * sqrt(bodies->count));
}
