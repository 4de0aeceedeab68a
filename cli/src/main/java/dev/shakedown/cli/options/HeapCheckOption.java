package dev.shakedown.cli.options;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.mpi.HeapCheck;
import dev.shakedown.results.text.BadInputException;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** {@code --heap-check}, which {@code run} and {@code hunt} both take. */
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
  public @Nullable String tool;

  /** Keeps a bare option from taking the scenario or the command that follows it. */
  public static final class GlibcByDefault implements IParameterPreprocessor {
    @Override
    @SuppressWarnings("JdkObsolete") // picocli's choice
    public boolean preprocess(
        Stack<String> words, CommandSpec command, ArgSpec option, Map<String, Object> info) {
      if (!"=".equals(info.get("separator"))
          && (words.isEmpty() || !words.peek().matches("(?i)glibc|valgrind|asan|none"))) {
        words.push(HeapCheck.GLIBC.toString());
      }
      return false;
    }
  }

  public HeapCheck forHunt() {
    Axis<HeapCheck> axis = HeapCheck.AXIS;
    HeapCheck check =
        tool == null
            ? HeapCheck.NONE
            : new Params(Map.of(axis.name(), axis.canonical(List.of(tool)).get(0))).value(axis);
    if (check == HeapCheck.ASAN) {
      throw new BadInputException(
          "--heap-check=asan is for Shakedown's own ranks; build your program with"
              + " -fsanitize=address, and hunt that");
    }
    check
        .skipReason()
        .ifPresent(
            why -> {
              throw new BadInputException("--heap-check: " + why);
            });
    return check;
  }
}
