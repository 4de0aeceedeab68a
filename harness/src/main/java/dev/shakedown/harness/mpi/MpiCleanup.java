package dev.shakedown.harness.mpi;

import dev.shakedown.harness.evidence.SharedMemoryFiles;
import dev.shakedown.harness.process.Launch;
import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Removes the ranks, shared memory and temporary files that a job has left, on every host that it
 * ran on.
 */
final class MpiCleanup {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final Pattern SWEPT =
      Pattern.compile("value swept \\S* (\\d{1,9}) (\\d{1,9}) ([01])");
  private static final Pattern MOUNTED = Pattern.compile("value mounted (\\S*) (.*)");
  private static final int MAX_SEGMENTS = 4000;

  private final MpiLaunchConfig config;
  private final String job;
  private boolean swept;
  private int reached;

  MpiCleanup(MpiLaunchConfig config, String job) {
    this.config = config;
    this.job = job;
  }

  /**
   * Says what there was. On this host, ranks are their keeper's to find, and the trial's folder
   * goes anyway.
   */
  Optional<String> run(RankStates rankStates) {
    if (swept) {
      return Optional.empty();
    }
    swept = true;
    long ranks = 0;
    long segments = SharedMemoryFiles.remove(rankStates.segments());
    int hosts = config.hosts().size();
    boolean files =
        hosts == 0
            && rankStates.sessions().values().stream()
                .anyMatch(folder -> new File(folder).exists());
    // A host that no rank reached would only keep the launcher waiting again.
    List<String> started =
        IntStream.range(0, rankStates.all().size())
            .filter(rank -> hosts > 0 && rankStates.all().get(rank).started())
            .mapToObj(rank -> rank % hosts)
            .distinct()
            .map(config.hosts()::get)
            .toList();
    if (!started.isEmpty()) {
      List<String> program =
          new ArrayList<>(List.of(config.program().toString(), "task=sweep", "after=" + job));
      rankStates.segments().stream()
          .filter(SharedMemoryFiles::isMadeByMpi)
          .limit(MAX_SEGMENTS)
          .forEach(name -> program.add("segment=" + name));
      rankStates
          .sessions()
          .forEach((host, folder) -> program.add("session=" + host + ":" + folder));
      Launch launch =
          new MpiLaunchConfig(
                  config.params().with(MpiLaunchConfig.HOSTS, HostList.compress(started)))
              .launch(started.size(), program);
      String answer =
          config
              .params()
              .host()
              .tools()
              .run(
                  Launch.of("sweep", launch.command())
                      .variables(launch.environment())
                      .in(config.cacheFolder()),
                  PATIENCE)
              .output();
      for (Matcher mount = MOUNTED.matcher(answer); mount.find(); ) {
        System.err.printf(
            "shakedown: left %s on %s in place, because something is mounted there%n",
            mount.group(2), mount.group(1));
      }
      Matcher found = SWEPT.matcher(answer);
      while (found.find()) {
        reached++;
        ranks += Long.parseLong(found.group(1));
        segments += Long.parseLong(found.group(2));
        files |= found.group(3).equals("1");
      }
    }
    return ranks > 0
        ? Optional.of("a rank running on another host")
        : segments > 0
            ? Optional.of("files in /dev/shm")
            : files ? Optional.of("its temporary files") : Optional.empty();
  }

  boolean reachedAll() {
    return reached >= config.hosts().size();
  }
}
