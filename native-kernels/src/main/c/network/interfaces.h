/* Sets up the interfaces of a private network. */
#pragma once

#include <ifaddrs.h>
#include <stdbool.h>

bool interfaces_bring_up(const char *name);

/*
 * Makes a dummy copy of each host interface that is up and has an IPv4 address. The host's name
 * then still reaches the host, and an MPI that avoids loopback has an interface to use. An
 * interface that the kernel cannot make is left out.
 */
void interfaces_mirror(const struct ifaddrs *host_interfaces);
