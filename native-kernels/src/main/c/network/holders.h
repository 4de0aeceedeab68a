/* Finds out who holds the ports that count_sockets last counted. */
#pragma once

/* A holder is TIME_WAIT, or all the processes of one name. */
struct holder {
  char name[32];
  int ports; /* Only ports in the ephemeral range count. */
};

/* Returns the holder with the most ports. It may read the descriptors of every process. */
struct holder holders_find(void);

/* Returns the same holder, but skips the processes if TIME_WAIT has over half of the used ports. */
struct holder holders_find_quickly(void);

/* Announces the holders that holders_find found, and the listening ports, as lines of text. */
void holders_announce(void);
