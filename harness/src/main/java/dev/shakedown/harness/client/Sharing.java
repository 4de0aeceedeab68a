package dev.shakedown.harness.client;

import dev.shakedown.harness.Axis;
import java.util.List;
import java.util.Locale;

/** What the clients share, which decides the back end that the client program uses. */
public enum Sharing {
  CPU("cpu"),
  /** The clients' contexts take turns on a GPU. */
  TIME_SLICE("cuda"),
  /** The clients share a GPU through an MPS daemon that Shakedown starts for each trial. */
  MPS("cuda"),
  /** The clients share a GPU through the MPS daemon that the site already runs. */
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
