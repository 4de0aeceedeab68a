/* Who has the ports of the latest socket_counts. */
#pragma once

/* TIME_WAIT, or all the processes of one name. */
struct holder {
  char name[32];
  int ports; /* of the ephemeral range */
};

/* Returns the one with most. It may look at every process's descriptors. */
struct holder holders_find(void);

/* The same one, without that look where it can change nothing. */
struct holder holders_find_quickly(void);

/* Announces, as lines of text, those that were found and the ports that listen. */
void holders_announce(void);
