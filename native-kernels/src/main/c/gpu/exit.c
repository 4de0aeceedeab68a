/* Defines gpu_fail for programs, which announce the fault and exit. */
#include <stdarg.h>
#include <stdio.h>

#include "common/announce.h"
#include "gpu/device.h"

void gpu_fail(const char *outcome, const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  if (gpu_error == CUDA_SUCCESS) announce_fault(outcome, "%s", text);
  char heading[128];
  snprintf(heading, sizeof heading, "%s;call=%s;code=%u", outcome, gpu_failed_call, gpu_error);
  announce_fault(heading, "%s", text);
}
