/* Announces samples of the ports in use, which PortMonitor.java reads. */
#pragma once

/*
 * Runs until standard input ends. It samples at the interval every=, unless that is 0. With ends=1
 * it also counts at the start and at the end. It answers each line "look NAME" with a full count,
 * followed by the value "looked NAME".
 */
void sample_ports(char **options);
