package dev.shakedown.cli.fleet;

import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.results.fleet.HuntMerger;
import dev.shakedown.results.folder.AtomicFile;
import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.report.Headline;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Sees some tasks through Slurm's queue. A round asks Slurm two questions, however many jobs there
 * are.
 */
final class JobDispatcher {
  private static final Duration MIN_PAUSE = Duration.ofSeconds(2);
  private static final Duration MAX_PAUSE = Duration.ofSeconds(30);
  private static final Duration MAX_SILENCE = Duration.ofMinutes(15);

  private final FleetPlan fleetPlan;
  private final Cancellation cancellation;
  private final Consumer<String> messages;
  private final List<JobScript> scripts;
  private final Deque<JobScript> waiting = new ArrayDeque<>();
  private final Map<String, SubmittedJob> flights = new LinkedHashMap<>();
  private final Map<FleetTask, SubmittedJob.JobFailure> fates = new LinkedHashMap<>();
  private final long began = System.nanoTime();
  private long lastMove = began;
  private Map<String, Slurm.Node> states = Map.of();
  private boolean caught;
  private String lastTally = "";

  JobDispatcher(
      FleetPlan fleetPlan,
      FleetFolder folder,
      List<FleetTask> tasks,
      Cancellation cancellation,
      Consumer<String> messages) {
    this.fleetPlan = fleetPlan;
    this.cancellation = cancellation;
    this.messages = messages;
    this.scripts = tasks.stream().map(task -> new JobScript(fleetPlan, folder, task)).toList();
  }

  /**
   * Returns what became of each task that is not done, but for those that an interruption cut
   * short.
   */
  Map<FleetTask, SubmittedJob.JobFailure> run() throws IOException, Slurm.SlurmException {
    boolean first = true;
    for (long answered = began; !cancellation.happened(); ) {
      try {
        Map<String, Slurm.Job> jobs = Slurm.jobs(fleetPlan.jobPrefix());
        states = Slurm.nodes();
        answered = System.nanoTime();
        if (first) {
          takeStock(jobs);
          first = false;
        }
        adopt(jobs);
        tend(jobs, states);
        submit(states);
        report();
        if (caught || (waiting.isEmpty() && flights.isEmpty())) {
          break;
        }
      } catch (Slurm.SlurmException e) {
        if (System.nanoTime() - answered > MAX_SILENCE.toNanos()) {
          throw e;
        }
        say(e.text() + "; trying again");
      }
      cancellation.happensWithin(pause(Duration.ofNanos(System.nanoTime() - began)));
    }
    return fates;
  }

  /** Of all nodes, as Slurm last gave them. */
  Map<String, Slurm.Node> states() {
    return states;
  }

  /** Whether a hunt that was to stop at its first failure has had one. */
  boolean caught() {
    return caught;
  }

  /** Waiting adds a twentieth to the time of a long run at most. */
  static Duration pause(Duration elapsed) {
    return Collections.max(
        List.of(MIN_PAUSE, Collections.min(List.of(elapsed.dividedBy(20), MAX_PAUSE))));
  }

  private void takeStock(Map<String, Slurm.Job> jobs) throws IOException {
    for (JobScript script : scripts) {
      Slurm.Job job = jobs.get(script.task().name());
      Optional<Summary> run = script.task().summary();
      caught |= run.filter(HuntMerger::caught).isPresent();
      if ((job != null && !job.isOver()) || !script.task().isDone()) {
        waiting.add(script);
      }
      boolean diedUnseen =
          (job == null || job.isOver())
              && run.filter(summary -> summary.ended() == null).isPresent();
      if (diedUnseen && !Files.exists(script.setbacks())) {
        noteSetback(
            script,
            job == null
                ? "a job died before its run ended"
                : SubmittedJob.ending(script, job).text());
      }
    }
  }

  /** A job is found by its name, so none is lost if this command dies, or sbatch's answer does. */
  private void adopt(Map<String, Slurm.Job> jobs) {
    for (JobScript script : List.copyOf(waiting)) {
      Slurm.Job job = jobs.get(script.task().name());
      if (job != null && !job.isOver()) {
        waiting.remove(script);
        flights.put(script.task().name(), new SubmittedJob(script, job.id(), System.nanoTime()));
        say(script.task().title() + ": picked up job " + job.id());
      }
    }
  }

  private void tend(Map<String, Slurm.Job> jobs, Map<String, Slurm.Node> nodes)
      throws IOException, Slurm.SlurmException {
    for (SubmittedJob submitted : List.copyOf(flights.values())) {
      FleetTask task = submitted.script.task();
      Slurm.Job job = jobs.get(task.name());
      SubmittedJob.JobFailure failure =
          submitted.advance(job, nodes, System.nanoTime()).orElse(null);
      if (failure == null) {
        continue;
      }
      if (job != null && !job.isOver()) {
        Slurm.cancel(List.of(submitted.id));
      }
      flights.remove(task.name());
      lastMove = System.nanoTime();
      Summary run = task.summary().orElse(null);
      if (run != null && run.state() == RunState.COMPLETE) {
        caught |= HuntMerger.caught(run);
        say(task.title() + ": finished. " + Headline.of(run));
      } else {
        giveUp(task, failure);
        if (run != null && !failure.blamesCommand()) {
          noteSetback(submitted.script, failure.text());
        }
      }
    }
  }

  private void submit(Map<String, Slurm.Node> nodes) throws IOException {
    while (!waiting.isEmpty()
        && !caught
        && !cancellation.happened()
        && flights.values().stream()
                .filter(submitted -> submitted.phase() != SubmittedJob.Phase.SILENT)
                .count()
            < fleetPlan.terms().atOnce()) {
      JobScript script = waiting.remove();
      FleetTask task = script.task();
      Optional<String> skipReason = SubmittedJob.skipReason(task, nodes);
      if (skipReason.isPresent()) {
        giveUp(task, SubmittedJob.JobFailure.ofNode(skipReason.get()));
        continue;
      }
      AtomicFile.write(script.file(), script.text());
      try {
        flights.put(task.name(), new SubmittedJob(script, Slurm.submit(script), System.nanoTime()));
        lastMove = System.nanoTime();
      } catch (Slurm.SlurmException e) {
        if (e.isPassing()
            && (!flights.isEmpty() || System.nanoTime() - lastMove < fleetPlan.terms().waitNs())) {
          waiting.addFirst(script);
          return;
        }
        giveUp(task, new SubmittedJob.JobFailure("its job was refused: " + e.text(), true));
      }
    }
  }

  private void giveUp(FleetTask task, SubmittedJob.JobFailure failure) {
    fates.put(task, failure);
    if (!failure.blamesCommand() || fates.values().stream().filter(failure::equals).count() == 1) {
      say(task.title() + ": " + failure.text());
    }
  }

  private static void noteSetback(JobScript script, String text) throws IOException {
    Files.writeString(
        script.setbacks(),
        Formats.line(text) + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  private void report() {
    long queued =
        flights.values().stream()
            .filter(submitted -> submitted.phase() == SubmittedJob.Phase.QUEUED)
            .count();
    int left = waiting.size() + flights.size();
    String tally =
        scripts.get(0).task().nodes().size() > 1
            ? "the links between the nodes: " + (queued > 0 ? "queued" : "running")
            : (scripts.size() - left)
                + " of "
                + Formats.count(scripts.size(), "node")
                + " done, "
                + (flights.size() - queued)
                + " running, "
                + queued
                + " queued, "
                + waiting.size()
                + " to submit";
    if (left > 0 && !tally.equals(lastTally)) {
      say(tally);
    }
    lastTally = tally;
  }

  private void say(String text) {
    long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - began);
    messages.accept("[%d:%02d] %s".formatted(seconds / 60, seconds % 60, text));
  }
}
