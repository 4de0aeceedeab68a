/* Asks the kernel about this rank's addresses, sockets and shared memory. */
#pragma once

#include <stdint.h>

/* Each list is separated by commas and cut to this size. An empty list is "-". */
enum { RESOURCE_LIST_BYTES = 400 };

/* Lists the host's addresses, except loopback. */
void rank_addresses(char text[RESOURCE_LIST_BYTES]);

/* Lists the mapped files in /dev/shm. A name may end in *, which stands for any rank's number. */
void rank_segments(char text[RESOURCE_LIST_BYTES]);

/* Lists the addresses to which TCP keeps retransmitting without an answer. It takes no lock. */
void rank_unanswered_addresses(char text[RESOURCE_LIST_BYTES]);

/* Returns how many bytes the rank has written to its open TCP sockets. */
int64_t rank_tcp_bytes(void);

/* These count a rank's TCP sockets. An accepted socket shares the port of a listening one. */
struct connections {
  int listening, accepted, connected;
};

struct connections rank_connections(void);
