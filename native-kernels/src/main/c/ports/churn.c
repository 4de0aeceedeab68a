/*
 * shakedown-churn call=connect|bind rate=N concurrency=N window=NS patience=NS
 *
 * This program opens and closes loopback connections at a steady rate, each with a checked message,
 * until the kernel has no port left or the window is over. After the first refusal it keeps trying
 * for up to patience=, until it has made as many connections again.
 */
#include <arpa/inet.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "common/announce.h"
#include "common/clock.h"
#include "common/control.h"
#include "common/files.h"
#include "common/options.h"

#define RETRY_INTERVAL (2 * MILLISECOND)
#define MAX_CATCH_UP (50 * MILLISECOND)
enum { QUARTERS = 4, STACK_BYTES = 256 << 10 };

static struct sockaddr_in server = {.sin_family = AF_INET};
static int listener, range_size;
static bool binds_first;
static int64_t began, period_ns, patience_ns, deadline;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  int64_t next_due, connections;
  int64_t filled; /* This many connections got a port before the first refusal. */
  int64_t exhausted_at, recovered_at, turned_over_at; /* Each is 0 until it happens. */
  int error;
  struct histogram connect[QUARTERS];
} churn;

static void require(bool done, const char *call) {
  if (!done) announce_fault("failed", "%s: %s", call, strerror(errno));
}

static void *run_server(void *unused) {
  for (;;) {
    int64_t number;
    int peer = accept(listener, NULL, NULL);
    require(peer >= 0, "accept");
    require(recv(peer, &number, sizeof number, MSG_WAITALL) >= 0, "recv");
    number = ~number;
    require(send(peer, &number, sizeof number, MSG_NOSIGNAL) >= 0, "send");
    /* The server closes second, so that TIME_WAIT falls on the client's port. */
    require(recv(peer, &number, 1, 0) >= 0 && close(peer) == 0, "close");
  }
  return unused;
}

static void exchange_message(int peer, int64_t number) {
  int64_t answer = 0;
  require(send(peer, &number, sizeof number, MSG_NOSIGNAL) >= 0, "send");
  require(recv(peer, &answer, sizeof answer, MSG_WAITALL) >= 0, "recv");
  if (answer != ~number) {
    announce_fault("wrong", "a connection gave the answer %" PRIx64 ", not %" PRIx64, answer,
                   ~number);
  }
  require(shutdown(peer, SHUT_WR) == 0 && recv(peer, &answer, 1, 0) >= 0, "shutdown");
}

/* Returns 0, or the error by which the kernel said that it has no port. */
static int try_connect(int peer) {
  struct sockaddr_in any = {.sin_family = AF_INET, .sin_addr = server.sin_addr};
  bool bound = !binds_first || bind(peer, (struct sockaddr *)&any, sizeof any) == 0;
  if (bound && connect(peer, (struct sockaddr *)&server, sizeof server) == 0) return 0;
  require(errno == EADDRINUSE || errno == EADDRNOTAVAIL, bound ? "connect" : "bind");
  return errno;
}

static void note_refusal(int error, int64_t at) {
  churn.next_due = at + RETRY_INTERVAL;
  if (churn.exhausted_at != 0) return;
  churn.exhausted_at = at;
  churn.error = error;
  deadline = at + patience_ns;
  announce_phase("recovery");
}

/* A call that began before the first refusal counts as filling the range, even if it ends later. */
static void note_connection(int64_t from, int64_t until) {
  if (churn.exhausted_at == 0 || from < churn.exhausted_at) {
    int64_t quarter = QUARTERS * churn.filled++ / range_size;
    histogram_record(&churn.connect[quarter < QUARTERS ? quarter : QUARTERS - 1], until - from);
  } else if (churn.recovered_at == 0) {
    churn.recovered_at = until;
    announce_phase("turnover");
  }
  if (++churn.connections > 2 * churn.filled && churn.turned_over_at == 0) {
    churn.turned_over_at = until;
  }
}

/*
 * Waits until the next connection is due, and catches up on recently missed ones. Returns false
 * when the test is over.
 */
static bool await_turn(void) {
  pthread_mutex_lock(&lock);
  int64_t earliest = clock_now() - MAX_CATCH_UP;
  int64_t due = churn.next_due > earliest ? churn.next_due : earliest;
  bool more = churn.turned_over_at == 0 && due < deadline && !control_finishing();
  churn.next_due = due + period_ns;
  pthread_mutex_unlock(&lock);
  if (more) clock_sleep_until(due);
  return more;
}

static void *run_client(void *unused) {
  while (await_turn()) {
    int peer = socket(AF_INET, SOCK_STREAM, 0);
    require(peer >= 0, "socket");
    int64_t from = clock_now();
    int error = try_connect(peer);
    int64_t until = clock_now();
    pthread_mutex_lock(&lock);
    if (error == 0) {
      note_connection(from, until);
    } else {
      note_refusal(error, until);
    }
    announce_heartbeat();
    pthread_mutex_unlock(&lock);
    if (error == 0) exchange_message(peer, from);
    require(close(peer) == 0, "close");
  }
  return unused;
}

static pthread_t start_thread(void *(*work)(void *)) {
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  int error = pthread_create(&thread, &attributes, work, NULL);
  if (error != 0) announce_fault("error", "cannot start a thread: %s", strerror(error));
  pthread_attr_destroy(&attributes);
  return thread;
}

/* Announces this network's settings, from which the harness predicts when the ports run out. */
static void announce_settings(void) {
  bool reuses = file_read_number(IPV4_SETTINGS_FOLDER "tcp_tw_reuse", 0) != 0 &&
                file_read_number(IPV4_SETTINGS_FOLDER "tcp_timestamps", 1) != 0;
  announce_value("range", range_size);
  announce_value(
      "reuse_delay",
      reuses ? file_read_number(IPV4_SETTINGS_FOLDER "tcp_tw_reuse_delay", 1000) * MILLISECOND : 0);
  announce_value("most_waiting",
                 file_read_number(IPV4_SETTINGS_FOLDER "tcp_max_tw_buckets", INT32_MAX));
}

static void announce_results(void) {
  announce_value("connections", churn.connections);
  announce_value("elapsed", clock_now() - began);
  announce_value("filled", churn.filled);
  announce_value("exhausted", churn.exhausted_at == 0 ? 0 : churn.exhausted_at - began);
  announce_value("recovery", churn.recovered_at == 0 ? 0 : churn.recovered_at - churn.exhausted_at);
  announce_value("turnover",
                 churn.turned_over_at == 0 ? 0 : churn.turned_over_at - churn.recovered_at);
  announce_text("refusal", "%s", churn.error == EADDRINUSE ? "EADDRINUSE" : "EADDRNOTAVAIL");
  for (int quarter = 0; quarter < QUARTERS; quarter++) {
    char name[16];
    snprintf(name, sizeof name, "connect_q%d", quarter + 1);
    announce_latency(name, &churn.connect[quarter]);
  }
}

int main(int argc, char **argv) {
  (void)argc;
  int concurrency = (int)option_number(argv, "concurrency", 1);
  binds_first = strcmp(option_text(argv, "call", ""), "bind") == 0;
  patience_ns = option_number(argv, "patience", 0);
  period_ns = SECOND / option_number(argv, "rate", 1);
  range_size = file_port_range().count;
  if (range_size == 0) announce_fault("error", "cannot read " PORT_RANGE_FILE);
  announce_settings();

  server.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  listener = socket(AF_INET, SOCK_STREAM, 0);
  require(listener >= 0, "socket");
  require(bind(listener, (struct sockaddr *)&server, sizeof server) == 0, "bind");
  require(listen(listener, concurrency) == 0, "listen");
  require(getsockname(listener, (struct sockaddr *)&server, &(socklen_t){sizeof server}) == 0,
          "getsockname");

  pthread_t *clients = calloc((size_t)concurrency, sizeof *clients);
  require(clients != NULL, "calloc");
  pthread_mutex_lock(&lock); /* This holds the clients back until all have started. */
  for (int i = 0; i < concurrency; i++) {
    start_thread(run_server);
    clients[i] = start_thread(run_client);
  }
  announce_phase("filling");
  began = clock_now();
  churn.next_due = began;
  deadline = began + option_number(argv, "window", 0);
  pthread_mutex_unlock(&lock);
  for (int i = 0; i < concurrency; i++) pthread_join(clients[i], NULL);
  free(clients);
  announce_results();
  announce_done();
  return EXIT_SUCCESS;
}
