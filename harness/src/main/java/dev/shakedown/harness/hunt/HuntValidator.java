package dev.shakedown.harness.hunt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.host.ResourceLimits;
import dev.shakedown.harness.mpi.HeapCheck;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.SuccessCriteria;
import dev.shakedown.results.text.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Refuses a hunt that could only end in errors, before its first trial. */
final class HuntValidator {
  private static final String DEFAULT_PATH = "/bin:/usr/bin";
  private static final Pattern PERL_ONLY =
      Pattern.compile("(?<!\\\\)(\\\\\\\\)*(\\\\[dDnt]|\\(\\?)");

  private HuntValidator() {}

  static void check(Host host, Plan plan, Supervisor supervisor) throws IOException {
    HuntSpec hunt = requireNonNull(plan.hunt());
    if (!Files.isDirectory(Path.of(hunt.directory()))) {
      throw new BadInputException(
          "the hunt's working folder " + hunt.directory() + " no longer exists");
    }
    for (Point point : plan.points()) {
      Optional<String> skipReason = ResourceLimits.obstacleTo(plan.concurrencyOf(point));
      if (skipReason.isPresent()) {
        throw new BadInputException(
            "--concurrency: " + skipReason.get() + "; lower it, or raise that limit");
      }
      checkProgram(host, hunt, point);
    }
    for (String pattern : hunt.criteria().patterns()) {
      checkPattern(pattern, supervisor);
    }
  }

  private static void checkProgram(Host host, HuntSpec hunt, Point point) {
    List<String> command = hunt.commandAt(point);
    List<String> checker = HeapCheck.VALGRIND.prefix();
    String name =
        command.stream()
            .skip(Collections.indexOfSubList(command, checker) == 0 ? checker.size() : 0)
            .findFirst()
            .orElse("");
    Path here = Path.of(hunt.directory());
    String path = hunt.variablesAt(point).getOrDefault("PATH", host.variable("PATH", DEFAULT_PATH));
    List<Path> found = candidates(name, here, path).toList();
    if (found.isEmpty()) {
      String hint =
          Files.isRegularFile(here.resolve(name))
              ? "; for the one in this folder, write ./" + name
              : name.contains(" ")
                  ? "; there is no shell, so give each argument apart, or use sh -c"
                  : "";
      throw new BadInputException(
          "no program "
              + BadInputException.quote(name)
              + (name.contains("/") ? " exists" : " is on the PATH")
              + hint);
    }
    Path program =
        found.stream()
            .filter(Files::isExecutable)
            .findFirst()
            .orElseThrow(
                () ->
                    new BadInputException(
                        found.get(0).normalize() + " is not executable; see chmod +x"));
    checkInterpreter(program, here, path);
  }

  private static Stream<Path> candidates(String name, Path here, String path) {
    return (name.contains("/")
            ? Stream.of(here)
            : Stream.of(path.split(":", -1)).map(here::resolve))
        .map(folder -> folder.resolve(name))
        .filter(Files::isRegularFile);
  }

  /** The kernel reports a missing interpreter as if the script itself were missing. */
  private static void checkInterpreter(Path program, Path here, String path) {
    String start;
    try (InputStream input = Files.newInputStream(program)) {
      start = new String(input.readNBytes(256), UTF_8);
    } catch (IOException executeOnly) {
      return;
    }
    Matcher line = Pattern.compile("#![ \t]*([^ \t\n\0]+)([^\n]*)\n").matcher(start);
    if (line.lookingAt() && line.group().endsWith("\r\n")) {
      throw new BadInputException(
          program.normalize()
              + " has Windows line endings, so its #! line names no program; see dos2unix");
    }
    if (!line.lookingAt()) {
      return;
    }
    boolean byEnv = line.group(1).endsWith("/env") && line.group(2).matches("\\s+[\\w.]+\\s*");
    String interpreter = byEnv ? line.group(2).strip() : line.group(1);
    if (candidates(interpreter, here, byEnv ? path : "").noneMatch(Files::isExecutable)) {
      throw new BadInputException(
          program.normalize()
              + " needs the interpreter "
              + BadInputException.quote(interpreter)
              + ", which is not installed");
    }
  }

  /** Only the keeper's own library can say whether it takes a pattern. */
  private static void checkPattern(String pattern, Supervisor supervisor) throws IOException {
    String refusal = "the pattern " + BadInputException.quote(pattern);
    if (pattern.isEmpty() || PERL_ONLY.matcher(pattern).find()) {
      throw new BadInputException(
          refusal
              + (pattern.isEmpty()
                  ? " is empty"
                  : " has Perl's syntax; write it as for grep -E, such as [0-9] for \\d"));
    }
    Launch harmless =
        Launch.of("pattern", List.of("/bin/sh", "-c", ":"))
            .judgedBy(new SuccessCriteria(List.of(0), List.of(pattern), List.of()));
    try (TrialProcesses processes = new TrialProcesses(supervisor, Deadlines.NONE, () -> false)) {
      processes.start(harmless).awaitExit();
    } catch (TrialEnded e) {
      throw new BadInputException(
          refusal + " is not one that grep -E takes: " + e.fault().message(), e);
    }
  }
}
