/* The interfaces of a private network. */
#pragma once

#include <ifaddrs.h>
#include <stdbool.h>

bool interfaces_bring_up(const char *name);

/*
 * Makes a stand-in, which leads nowhere, for each of these that is up and has an IPv4 address. So
 * the host's name still reaches the host, and an MPI that shuns loopback has an interface to use.
 * One that the kernel cannot make is left out.
 */
void interfaces_mirror(const struct ifaddrs *host_interfaces);
