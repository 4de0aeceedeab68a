package dev.shakedown.results.model;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The user's own command, and how a hunt judges it.
 *
 * @param command as typed, with a {@code {name}} for each parameter; so are the variables' values
 * @param stopAtFirst whether the hunt is complete at its first failure
 * @param hold whether it is complete at its first hang, which is left alive
 * @param crashStacks whether a handler is preloaded that notes the stack of a crash
 * @param childrenMayCrash whether only a crash of the command itself makes a trial {@code crashed}
 * @param trialsBefore where a hunt is one part of a larger, the trials of each point in the earlier
 *     parts
 */
public record HuntSpec(
    List<String> command,
    Map<String, String> variables,
    String directory,
    SuccessCriteria criteria,
    boolean stopAtFirst,
    boolean hold,
    boolean crashStacks,
    boolean childrenMayCrash,
    int trialsBefore) {
  public static final String SCENARIO = "hunt";

  /** The role of the user's command among the processes of a trial. */
  public static final String ROLE = "command";

  public static final String CONCURRENCY = "concurrency";
  public static final Latency DURATION = new Latency("duration", "duration");

  /** After a dollar sign, the braces are a shell's. */
  private static final Pattern PLACEHOLDER = Pattern.compile("(?<!\\$)\\{(\\w+)}");

  /**
   * An argument that an empty value leaves empty is dropped, so a parameter can turn a flag off.
   */
  public List<String> commandAt(Point point) {
    return command.stream()
        .filter(word -> word.isEmpty() || !fill(word, point).isEmpty())
        .map(word -> fill(word, point))
        .toList();
  }

  public Map<String, String> variablesAt(Point point) {
    Map<String, String> filled = new LinkedHashMap<>();
    variables.forEach((name, value) -> filled.put(name, fill(value, point)));
    return filled;
  }

  /** Returns the variables, and two more that tell the command which trial it is. */
  public Map<String, String> variablesAt(Point point, TrialId id) {
    Map<String, String> all = variablesAt(point);
    all.put("SHAKEDOWN_TRIAL", Long.toString((long) trialsBefore + id.round()));
    all.put("SHAKEDOWN_SEED", Long.toString(id.seed()));
    return all;
  }

  /** Returns whether the command or the variables have a placeholder for the parameter. */
  public boolean uses(String axis) {
    return Stream.concat(command.stream(), variables.values().stream())
        .flatMap(text -> PLACEHOLDER.matcher(text).results())
        .anyMatch(found -> found.group(1).equals(axis));
  }

  /**
   * Returns the size of the point's private port range, or empty on the host's network. If the
   * command uses a parameter of that name, it is the user's own.
   */
  public Optional<Integer> portRangeAt(Point point) {
    String range = point.params().get(Point.PORT_RANGE);
    if (range == null || range.equals(Point.HOST_NETWORK) || uses(Point.PORT_RANGE)) {
      return Optional.empty();
    }
    return Optional.of(Integer.parseInt(range));
  }

  /** Returns whether a trial with this fault, or with none, ends the hunt. */
  public boolean endsWith(@Nullable Fault fault) {
    return fault != null
        && ((hold && fault.endedAs() == Outcome.HUNG)
            || (stopAtFirst && fault.outcome() != Outcome.ERROR));
  }

  private static String fill(String text, Point point) {
    return PLACEHOLDER
        .matcher(text)
        .replaceAll(
            found -> {
              String value = point.params().get(found.group(1));
              return Matcher.quoteReplacement(value == null ? found.group() : value);
            });
  }
}
