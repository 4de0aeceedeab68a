/* Asks the driver, or else the MPS daemon, whether this process is an MPS client. */
#include "client/attachment.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/announce.h"

/* These are exit statuses of the helper. */
enum { HELPER_CANNOT_TELL = 2, HELPER_GOT_NO_ANSWER = 3 };

static bool daemon_lists_us(const char *helper) {
  char pid[16];
  pid_t child;
  int status;
  sprintf(pid, "%d", getpid());
  announce_call("get_client_list");
  char *arguments[] = {(char *)helper, "attached", pid, NULL};
  bool exited = posix_spawn(&child, helper, NULL, NULL, arguments, environ) == 0 &&
                waitpid(child, &status, 0) >= 0 && WIFEXITED(status);
  if (!exited || WEXITSTATUS(status) == HELPER_CANNOT_TELL ||
      WEXITSTATUS(status) > HELPER_GOT_NO_ANSWER) {
    announce_fault("error",
                   "neither the driver nor the daemon can say whether it is attached to MPS");
  }
  if (WEXITSTATUS(status) == HELPER_GOT_NO_ANSWER) {
    announce_fault("hung", "MPS gave no answer to get_client_list");
  }
  return WEXITSTATUS(status) == 0;
}

void attachment_verify(const struct gpu *gpu, const char *helper) {
  int attached;
  if (CUDA(cuDeviceGetAttribute, &attached, CU_DEVICE_ATTRIBUTE_MPS_ENABLED, gpu->device) !=
      CUDA_SUCCESS) {
    attached = helper != NULL && daemon_lists_us(helper);
  }
  if (helper != NULL && !attached) {
    announce_fault("error", "ran without MPS, so this is no result for MPS");
  }
  if (helper == NULL && attached) {
    announce_fault("error", "ran under MPS, which it was to keep clear of");
  }
}
