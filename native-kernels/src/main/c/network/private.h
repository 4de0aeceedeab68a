/* Makes a private network for a test. It needs no root where user namespaces are allowed. */
#pragma once

/*
 * Moves this process into a new network with `ports` ephemeral ports, or reports an error and
 * exits. The TCP settings are copied from the host. If `reuse` is not NULL, it sets tcp_tw_reuse.
 */
void private_network_enter(int ports, const char *reuse);
