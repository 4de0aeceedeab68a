package dev.shakedown.harness.evidence;

import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.evidence.Stacks.Frame;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Where one process is stuck, in words that are the same each time it is stuck there.
 *
 * @param weight how telling that is: 2 for a call into MPI or CUDA, 1 for the program's own
 *     functions, and 0 for neither
 * @param stack the thread that says so, in full
 */
record HangLocation(String text, int weight, String stack) {
  private static final Pattern API = Pattern.compile("P?MPI_[A-Z].*|(cu|cuda|nccl|nvml)[A-Z].*");

  /** Their native frames are the interpreter's, and say nothing of the script. */
  private static final Pattern INTERPRETER =
      Pattern.compile("(ba|da|z|k|tc)?sh|python[\\d.]*|perl[\\d.]*|ruby|node|java|julia|tclsh.*");

  /** Its caller has no lasting child, or the child would be the one to be described. */
  private static final Pattern CHILD_CALL = Pattern.compile("(do_)?wait(\\d|pid|id)?|v?fork");

  private static final int OWN_FRAMES = 2;

  /** A process that polls keeps starting short-lived children, as a shell loop with sleep does. */
  static HangLocation of(ProcessSnapshot view, boolean seenPolling) {
    long thread = tellingThread(view);
    List<Frame> frames = view.stacks().of(thread);
    String stack = frames.isEmpty() ? "" : view.title() + "\n" + Stacks.print(frames);
    boolean polls =
        seenPolling
            || (view.stacks().threads().size() <= 1
                && CHILD_CALL.matcher(blockingCall(view, frames)).matches());
    String state = view.fact("state");
    String name = view.fact("name");
    if (state.equals("T")) {
      return new HangLocation(name + " is stopped", 1, stack);
    }
    String subject =
        name
            + (polls
                ? " polls"
                : view.spins() ? " spins" : state.equals("D") ? " is blocked" : " sleeps");
    boolean interpreted = frames.stream().anyMatch(HangLocation::inInterpreter);

    int api = outermostApiCall(frames);
    if (api >= 0) {
      List<String> caller = interpreted ? List.of() : own(frames.subList(api + 1, frames.size()));
      // Whether MPI spins or yields depends on the host's load, not on the bug.
      return new HangLocation(
          chain(
              name + " waits",
              Stream.concat(
                  Stream.of(frames.get(api).name().replaceFirst("^PMPI", "MPI")),
                  caller.stream().limit(1))),
          2,
          stack);
    }
    List<String> own =
        interpreted || INTERPRETER.matcher(name).matches() ? List.of() : steadyFrames(view, thread);
    if (!own.isEmpty()) {
      return new HangLocation(chain(subject, own.stream().limit(OWN_FRAMES)), 1, stack);
    }
    boolean moving = polls || view.spins();
    return new HangLocation(
        chain(
            subject,
            Stream.of(moving ? "" : blockingCall(view, frames)).filter(call -> !call.isEmpty())),
        0,
        stack);
  }

  /** Returns the place of a crash, such as {@code parse < main}, or "" if no frame names one. */
  static String ofCrash(List<Frame> frames) {
    List<Frame> compiled = frames.stream().takeWhile(frame -> !inInterpreter(frame)).toList();
    // A library's inner functions are mostly nameless, and differ with its version.
    return own(compiled.subList(Math.max(0, outermostApiCall(compiled)), compiled.size())).stream()
        .map(name -> name.replaceFirst("^PMPI", "MPI"))
        .limit(OWN_FRAMES)
        .collect(joining(" < "));
  }

  /** The call into MPI or CUDA that it is in, if any. */
  static Optional<String> apiCall(ProcessSnapshot view) {
    List<Frame> frames = view.stacks().of(tellingThread(view));
    return Optional.of(outermostApiCall(frames))
        .filter(api -> api >= 0)
        .map(api -> frames.get(api).name());
  }

  private static boolean inInterpreter(Frame frame) {
    return INTERPRETER
        .matcher(frame.place().replaceFirst(".*/(lib)?", "").replaceFirst("\\.so.*", ""))
        .matches();
  }

  /** One that is in MPI or CUDA; else the leading one, unless that only waits for the others. */
  private static long tellingThread(ProcessSnapshot view) {
    Stacks stacks = view.stacks();
    long leading = view.leadingThread();
    Predicate<Long> joins =
        thread ->
            stacks.of(thread).stream()
                .anyMatch(frame -> frame.function().matches(".*(pthread_\\w*join|thread::join).*"));
    Comparator<Long> telling =
        Comparator.comparing((Long thread) -> outermostApiCall(stacks.of(thread)) < 0)
            .thenComparing(joins::test)
            .thenComparing(thread -> thread != leading)
            .thenComparing(thread -> own(stacks.of(thread)).isEmpty())
            .thenComparing(thread -> own(stacks.of(thread)).toString());
    return stacks.threads().keySet().stream().min(telling).orElse(leading);
  }

  /** The own frames that every sample shares, counted from the outermost; innermost first. */
  private static List<String> steadyFrames(ProcessSnapshot view, long thread) {
    List<String> steady = own(view.stacks().of(thread));
    for (Stacks sample : view.samples) {
      List<String> other = own(sample.of(thread));
      int shared = 0;
      while (shared < Math.min(steady.size(), other.size())
          && steady.get(steady.size() - 1 - shared).equals(other.get(other.size() - 1 - shared))) {
        shared++;
      }
      steady = other.isEmpty() ? steady : steady.subList(steady.size() - shared, steady.size());
    }
    return steady;
  }

  /** The C library function that the program called; without a stack, the kernel's wait channel. */
  private static String blockingCall(ProcessSnapshot view, List<Frame> frames) {
    String channel =
        view.fact("wchan").equals("0") ? "" : view.fact("wchan").replaceFirst("\\..*", "");
    return frames.stream()
        .takeWhile(Frame::inRuntime)
        .map(Frame::name)
        .filter(name -> !name.isEmpty())
        .reduce((inner, outer) -> outer)
        .orElse(channel);
  }

  private static int outermostApiCall(List<Frame> frames) {
    return IntStream.range(0, frames.size())
        .filter(i -> API.matcher(frames.get(i).name()).matches())
        .max()
        .orElse(-1);
  }

  private static List<String> own(List<Frame> frames) {
    return frames.stream().filter(Frame::isOwn).map(Frame::name).toList();
  }

  private static String chain(String subject, Stream<String> calls) {
    String chain = calls.collect(joining(" < "));
    return chain.isEmpty() ? subject : subject + " in " + chain;
  }
}
