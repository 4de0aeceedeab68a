/*
 * shakedown-network [ports=N [reuse=N]] [warden=PID every=NS gap=NS ends=1]
 * shakedown-network ports=N [reuse=N] -- COMMAND...
 *
 * This program counts the ports in use in a network. With ports=, it makes a private network, which
 * keepers can join and which lasts as long as this process. With a command, it runs the command in
 * that network instead of counting.
 */
#include <errno.h>
#include <unistd.h>

#include "common/announce.h"
#include "common/options.h"
#include "network/port_samples.h"
#include "network/private.h"

int main(int argc, char **argv) {
  char **command = NULL;
  for (int i = 1; i < argc - 1 && command == NULL; i++) {
    if (strcmp(argv[i], "--") == 0) {
      argv[i] = NULL;
      command = argv + i + 1;
    }
  }
  int ports = (int)option_number(argv, "ports", 0);
  if (ports > 0) private_network_enter(ports, option_text(argv, "reuse", NULL));
  if (command != NULL) {
    execvp(command[0], command);
    announce_fault("error", "cannot run %s: %s", command[0], strerror(errno));
  }
  sample_ports(argv);
  announce_done();
  return EXIT_SUCCESS;
}
