/*
 * Times a ping-pong between two processes through a GPU buffer, which one owns and the other maps.
 * Each copies a message in and notifies the other through shared memory. The other copies it out.
 */
#include "common/announce.h"
#include "common/clock.h"
#include "common/options.h"
#include "gpuloop/tasks.h"
#include "msg/channel.h"
#include "msg/payload.h"

enum { WARM_UP_TRIPS = 8 };
enum notice { MESSAGE, FINISHED };

static struct channel channel = {.socket = -1};
static struct histogram warm_up, latencies;
static size_t bytes;
static uint64_t *outgoing, *incoming;

static void require_ok(const char *failed_call) {
  if (failed_call != NULL) gpu_fail(channel_outcome(errno), "%s: %s", failed_call, strerror(errno));
}

static void notify(enum notice notice) {
  require_ok(channel_send(&channel, &notice, sizeof notice));
}

static enum notice await_notice(void) {
  enum notice notice;
  require_ok(channel_receive(&channel, &notice, sizeof notice));
  return notice;
}

static void prepare(char **options) {
  bytes = (size_t)option_number(options, "bytes", MIN_PAYLOAD_BYTES);
  outgoing = pinned_allocate(bytes);
  incoming = pinned_allocate(bytes);
}

/* A copy from pinned memory is complete when the call returns. */
static void put(CUdeviceptr buffer) {
  MUST(cuMemcpyHtoD_v2, buffer, outgoing, bytes);
  notify(MESSAGE);
}

static void check(uint64_t sequence) {
  char problem[MAX_PAYLOAD_PROBLEM_LENGTH];
  if (!payload_check(incoming, bytes, sequence, problem)) gpu_fail("wrong", "%s", problem);
}

/* The answer is the next message, since an echo would pass even if it never reached the buffer. */
static void exchange(CUdeviceptr buffer, struct histogram *times) {
  static uint64_t sequence;
  payload_fill(outgoing, bytes, ++sequence);
  await_notice(); /* The peer has checked the last message, and prepared its answer. */
  int64_t began = clock_now();
  put(buffer);
  await_notice();
  MUST(cuMemcpyDtoH_v2, incoming, buffer, bytes);
  histogram_record(times, (clock_now() - began) / 2);
  check(++sequence);
}

void task_ipc_owner(struct gpu *gpu, char **options) {
  (void)gpu;
  CUdeviceptr buffer;
  CUipcMemHandle handle;
  char address[MAX_CHANNEL_ADDRESS_LENGTH];
  prepare(options);
  MUST(cuMemAlloc_v2, &buffer, bytes);
  MUST(cuIpcGetMemHandle, &handle, buffer);
  require_ok(channel_listen(&channel, "shm", address));
  announce_text("address", "%s", address);
  announce_idle();
  require_ok(channel_accept(&channel));
  require_ok(channel_send(&channel, &handle, sizeof handle));
  await_notice();

  int64_t end = window_start(options);
  for (int i = 0; i < WARM_UP_TRIPS; i++) exchange(buffer, &warm_up);
  do {
    exchange(buffer, &latencies);
  } while (window_continues(end));
  await_notice();
  notify(FINISHED);
  announce_latency("one_way", &latencies);
  await_notice(); /* Freeing the buffer while the peer has it open is undefined. */
  MUST(cuMemFree_v2, buffer);
  notify(FINISHED);
}

void task_ipc_peer(struct gpu *gpu, char **options) {
  (void)gpu;
  CUdeviceptr buffer;
  CUipcMemHandle handle;
  prepare(options);
  require_ok(channel_connect(&channel, "shm", option_text(options, "address", "")));
  require_ok(channel_receive(&channel, &handle, sizeof handle));
  MUST(cuIpcOpenMemHandle, &buffer, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
  window_start(options);
  notify(MESSAGE);

  for (uint64_t sequence = 1;; sequence += 2) {
    payload_fill(outgoing, bytes, sequence + 1);
    announce_heartbeat();
    notify(MESSAGE);
    if (await_notice() == FINISHED) break;
    MUST(cuMemcpyDtoH_v2, incoming, buffer, bytes);
    put(buffer);
    check(sequence);
  }
  MUST(cuIpcCloseMemHandle, buffer);
  notify(FINISHED);
  await_notice();
}
