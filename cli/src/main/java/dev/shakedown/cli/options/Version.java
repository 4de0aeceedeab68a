package dev.shakedown.cli.options;

import java.util.Objects;
import picocli.CommandLine.IVersionProvider;

/** Shakedown's version, for {@code --version} and for the records that it writes. */
public final class Version implements IVersionProvider {
  public static final String NUMBER =
      Objects.requireNonNullElse(
          Version.class.getPackage().getImplementationVersion(), "unpackaged");

  @Override
  public String[] getVersion() {
    String commit = System.getProperty("shakedown.commit", "unknown");
    return new String[] {"shakedown " + NUMBER + " (commit " + commit + ")"};
  }
}
