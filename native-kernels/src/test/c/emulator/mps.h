/* What the emulated MPS daemon, its server and its clients share: packets of text, and a log. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MPS_PACKET_BYTES = 4096 };

/* A socket in the pipe directory, named "control" or "server". Negative on failure. */
int mps_connect(const char *name);
int mps_listen(const char *name);
void mps_unlink(const char *name);
const char *mps_folder(void);

bool mps_send(int socket, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* False once the other side has gone. */
bool mps_receive(int socket, char text[MPS_PACKET_BYTES]);

/* Appends to control.log or server.log, as the tag says. */
void mps_log(const char *tag, const char *format, ...) __attribute__((format(printf, 2, 3)));
