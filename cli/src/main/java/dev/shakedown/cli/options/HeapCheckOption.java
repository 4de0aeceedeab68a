package dev.shakedown.cli.options;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.mpi.HeapCheck;
import dev.shakedown.results.text.BadInputException;
import java.util.Map;
import java.util.Optional;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The option {@code --heap-check} of {@code run} and {@code hunt}. */
public final class HeapCheckOption {
  @Option(
      names = "--heap-check",
      order = 20,
      arity = "0..1",
      paramLabel = "TOOL",
      preprocessor = GlibcByDefault.class,
      description =
          "Run the MPI ranks or the hunted command under a heap checker: glibc, valgrind, or (not"
              + " in a hunt) asan. Without a value, it means glibc.")
  private @Nullable String tool;

  /** Keeps the option from taking the scenario or command that follows it as its value. */
  static final class GlibcByDefault implements IParameterPreprocessor {
    @Override
    @SuppressWarnings("JdkObsolete") // picocli passes a Stack.
    public boolean preprocess(
        Stack<String> words, CommandSpec command, ArgSpec option, Map<String, Object> info) {
      boolean hasAttachedValue = "=".equals(info.get("separator"));
      boolean toolFollows =
          !words.isEmpty() && words.peek().matches("(?i)glibc|valgrind|asan|none");
      if (!hasAttachedValue && !toolFollows) {
        words.push(HeapCheck.GLIBC.toString());
      }
      return false;
    }
  }

  /** Returns the value as it was typed, or null if the option was not given. */
  public @Nullable String tool() {
    return tool;
  }

  public HeapCheck forHunt(Host host) {
    if (tool == null) {
      return HeapCheck.NONE;
    }
    Axis<HeapCheck> axis = HeapCheck.AXIS;
    String canonical = axis.canonical(tool);
    HeapCheck check = new Params(host, Map.of(axis.name(), canonical)).value(axis);
    if (check == HeapCheck.ASAN) {
      throw new BadInputException(
          "--heap-check=asan works only for Shakedown's own MPI ranks; build your program with"
              + " -fsanitize=address, and hunt that");
    }
    Optional<String> skipReason = check.skipReason(host);
    if (skipReason.isPresent()) {
      throw new BadInputException("--heap-check: " + skipReason.get());
    }
    return check;
  }
}
