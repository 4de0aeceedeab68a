/* Samples of the ports in use, which PortMonitor.java reads. */
#pragma once

/*
 * Runs until its input ends. It samples as often as every= allows, if that is not 0, and with
 * ends=1 also first and last. It answers each line "look NAME" with a full count and then the value
 * "looked NAME".
 */
void sample_ports(char **options);
