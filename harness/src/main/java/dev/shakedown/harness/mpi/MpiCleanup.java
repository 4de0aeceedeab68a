package dev.shakedown.harness.mpi;

import dev.shakedown.harness.Params;
import dev.shakedown.harness.evidence.SharedMemoryFiles;
import dev.shakedown.harness.process.Launch;
import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Removes the ranks, shared memory and temporary files that a job has left, on every host that it
 * ran on. For a local job that is only the shared memory, since the keeper finds its ranks and the
 * trial's folder is removed anyway.
 */
final class MpiCleanup {
  private static final Duration TIMEOUT = Duration.ofSeconds(20);
  private static final Pattern HOST_REPORT =
      Pattern.compile("value swept \\S* (?<ranks>\\d{1,9}) (?<segments>\\d{1,9}) (?<files>[01])");
  private static final Pattern MOUNT_REPORT =
      Pattern.compile("value mounted (?<host>\\S*) (?<folder>.*)");
  private static final int MAX_SEGMENTS = 4000;

  private final MpiLaunchConfig config;
  private final String jobName;
  private boolean hasRun;
  private int hostsReached;
  private boolean foundRanks;
  private boolean foundSegments;
  private boolean foundFiles;

  MpiCleanup(MpiLaunchConfig config, String jobName) {
    this.config = config;
    this.jobName = jobName;
  }

  /** Cleans up, and names the worst thing that was left. A second call does nothing. */
  Optional<String> run(RankStates ranks) {
    if (hasRun) {
      return Optional.empty();
    }
    hasRun = true;
    foundSegments = SharedMemoryFiles.remove(ranks.segments()) > 0;
    if (config.isLocal()) {
      foundFiles =
          ranks.sessionFolders().values().stream().anyMatch(folder -> new File(folder).exists());
    } else if (ranks.anyStarted()) {
      readReports(runOnHosts(ranks));
    }

    if (foundRanks) {
      return Optional.of("a rank running on another host");
    }
    if (foundSegments) {
      return Optional.of("files in /dev/shm");
    }
    return foundFiles ? Optional.of("its temporary files") : Optional.empty();
  }

  boolean reachedAllHosts() {
    return hostsReached >= config.hosts().size();
  }

  /** Runs the rank program's clean-up task once on each host, and returns the output. */
  private String runOnHosts(RankStates ranks) {
    // A host that no rank reached is left out, since the launcher would only wait for it again.
    List<String> allHosts = config.hosts();
    List<String> hosts =
        ranks.all().stream()
            .filter(RankState::started)
            .map(rank -> allHosts.get(rank.number() % allHosts.size()))
            .distinct()
            .toList();
    List<String> task =
        new ArrayList<>(List.of(config.program().toString(), "task=sweep", "after=" + jobName));
    ranks.segments().stream()
        .filter(SharedMemoryFiles::isMadeByMpi)
        .limit(MAX_SEGMENTS)
        .forEach(name -> task.add("segment=" + name));
    ranks.sessionFolders().forEach((host, folder) -> task.add("session=" + host + ":" + folder));

    Params onHosts = config.params().with(MpiLaunchConfig.HOSTS, HostList.compress(hosts));
    Launch job = new MpiLaunchConfig(onHosts).launch(hosts.size(), task);
    Launch asTool =
        Launch.of("sweep", job.command()).variables(job.environment()).in(config.cacheFolder());
    return onHosts.host().tools().run(asTool, TIMEOUT).output();
  }

  private void readReports(String output) {
    Matcher mount = MOUNT_REPORT.matcher(output);
    while (mount.find()) {
      System.err.printf(
          "shakedown: left %s on %s in place, because something is mounted there%n",
          mount.group("folder"), mount.group("host"));
    }
    Matcher report = HOST_REPORT.matcher(output);
    while (report.find()) {
      hostsReached++;
      foundRanks |= Long.parseLong(report.group("ranks")) > 0;
      foundSegments |= Long.parseLong(report.group("segments")) > 0;
      foundFiles |= report.group("files").equals("1");
    }
  }
}
