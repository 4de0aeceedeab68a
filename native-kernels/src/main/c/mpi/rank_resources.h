/* What the kernel says of a rank's addresses, sockets and shared memory. */
#pragma once

#include <stdint.h>

/* Each text is a list with commas, cut to fit; or "-". */
enum { RESOURCE_LIST_BYTES = 400 };

/* Its host's, other than loopback. */
void rank_addresses(char text[RESOURCE_LIST_BYTES]);

/* The files in /dev/shm that it has mapped. A name may end in *, for the number of any rank. */
void rank_segments(char text[RESOURCE_LIST_BYTES]);

/* The addresses to which TCP keeps sending again, with no answer. Takes no lock. */
void rank_unanswered_addresses(char text[RESOURCE_LIST_BYTES]);

/* The bytes that it has written to its open TCP sockets. */
int64_t rank_tcp_bytes(void);

/* Its TCP sockets. Those that it accepted share the port of one that listens. */
struct connections {
  int listening, accepted, connected;
};

struct connections rank_connections(void);
