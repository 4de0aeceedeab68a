package dev.shakedown.harness.client;

import dev.shakedown.harness.Axis;
import java.util.List;
import java.util.Locale;

/** What the clients share, and so which back end of the client program they use. */
public enum Sharing {
  CPU("cpu"),
  /** A GPU, on which the clients' contexts take turns. */
  TIME_SLICE("cuda"),
  /** A GPU, through an MPS daemon of the trial's own. */
  MPS("cuda"),
  /** A GPU, through the daemon that the site already runs. */
  MPS_SITE("cuda");

  public static final Axis<Sharing> AXIS =
      Axis.choice(
              "sharing",
              "what the clients share: the CPUs, a GPU by time slicing, a GPU under a private MPS"
                  + " daemon, or a GPU under the site's MPS daemon",
              List.of(values()))
          .byDefault(CPU);

  private final String backend;

  Sharing(String backend) {
    this.backend = backend;
  }

  public boolean isMps() {
    return this == MPS || this == MPS_SITE;
  }

  String backend() {
    return backend;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
