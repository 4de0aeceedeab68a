/* A network of the test's own, which needs no root where user namespaces are allowed. */
#pragma once

/*
 * Moves this process into a new network with so many ephemeral ports, or reports an error and
 * exits. TCP's settings are the host's; but reuse, unless it is NULL, is the value of tcp_tw_reuse.
 */
void private_network_enter(int ports, const char *reuse);
