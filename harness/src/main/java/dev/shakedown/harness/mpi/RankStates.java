package dev.shakedown.harness.mpi;

import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.evidence.RankCrash;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the ranks of a job have announced of themselves, by way of {@code mpi/report.c}. */
public final class RankStates {
  /** A folder of any other name may be Slurm's, or hold more than this job's files. */
  private static final Pattern SESSION =
      Pattern.compile("/.*/((ompi|prte)\\.[^/]+/(jf|pid|dvm)|ompi|prted|prterun)\\.\\d+");

  private final List<RankState> ranks;
  private final List<String> namedHosts;
  private final Map<String, String> values;

  RankStates(int size, List<String> namedHosts, Map<String, String> announced) {
    this.namedHosts = namedHosts;
    this.values = new LinkedHashMap<>(announced);
    this.ranks = IntStream.range(0, size).mapToObj(this::read).toList();
  }

  public List<RankState> all() {
    return ranks;
  }

  boolean anyStarted() {
    return ranks.stream().anyMatch(RankState::started);
  }

  boolean allEnded() {
    return ranks.stream().allMatch(RankState::ended);
  }

  /** The words of something that a rank announced; empty if it did not. */
  public List<String> words(String name, int rank) {
    String text = values.get(name + "." + rank);
    return text == null ? List.of() : List.of(text.strip().split(" ", -1));
  }

  /** The earliest that any rank is still in. */
  String phase() {
    return ranks.stream()
        .map(RankState::phase)
        .min(Comparator.comparingInt(RankState.PHASES::indexOf))
        .orElseThrow();
  }

  public long messages() {
    return ranks.stream().mapToLong(RankState::messages).sum();
  }

  Set<String> segments() {
    return ranks.stream()
        .flatMap(rank -> words("segments", rank.number()).stream())
        .flatMap(word -> listed(word).stream())
        .collect(Collectors.toSet());
  }

  /** The folders of temporary files that Open MPI's daemons keep for the job, by host. */
  Map<String, String> sessions() {
    Map<String, String> folders = new LinkedHashMap<>();
    for (RankState rank : ranks) {
      String folder = String.join(" ", words("session", rank.number()));
      if (SESSION.matcher(folder).matches()) {
        folders.put(rank.host(), folder);
      }
    }
    return folders;
  }

  /** Whether a rank has announced that it will now kill itself. */
  boolean anyKilledItself() {
    return values.keySet().stream().anyMatch(name -> name.startsWith("doomed."));
  }

  /** The first that a rank announced. The others may be only its echoes. */
  Optional<RankCrash> firstCrash() {
    return values.keySet().stream()
        .filter(name -> name.matches("signal\\.\\d{1,9}"))
        .map(name -> Integer.parseInt(name.substring("signal.".length())))
        .filter(
            number ->
                number < ranks.size()
                    && String.join(" ", words("signal", number)).matches("\\d{1,2} \\S+ \\S+"))
        .findFirst()
        .map(
            number -> {
              List<String> said = words("signal", number);
              return new RankCrash(
                  Integer.parseInt(said.get(0)),
                  name(ranks.get(number)),
                  said.get(1) + (said.get(2).equals("-") ? "" : " (" + said.get(2) + ")"),
                  ranks.get(number).isInCrashHandler());
            });
  }

  /** Pairs of hosts, such as {@code n1 and n3}, between which TCP gets no answer. */
  List<String> cutLinks() {
    return ranks.stream()
        .flatMap(
            rank ->
                rank.unanswered().stream()
                    .map(
                        address ->
                            Stream.of(rank.host(), hostAt(address))
                                .sorted()
                                .collect(joining(" and "))))
        .distinct()
        .sorted()
        .toList();
  }

  /** Those that tell most of a hang come first: a rank that others can only be waiting for. */
  List<RankState> likeliestCauseFirst() {
    Comparator<RankState> interest =
        Comparator.comparing(RankState::ended)
            .thenComparing(RankState::started)
            .thenComparing(
                rank -> !rank.isSilent() && !rank.isInCrashHandler() && rank.unanswered().isEmpty())
            .thenComparingInt(rank -> RankState.PHASES.indexOf(rank.phase()))
            .thenComparing(rank -> !rank.call().isEmpty())
            .thenComparing(
                rank ->
                    peersOf(rank)
                        .noneMatch(
                            peer -> peersOf(peer).anyMatch(back -> back.number() == rank.number())))
            .thenComparing(rank -> rank.peers().isEmpty());
    return ranks.stream().sorted(interest).toList();
  }

  /** Such as {@code rank 0 on n1 waits in MPI_Waitany for rank 2 on n3}. */
  String describe(RankState rank) {
    if (!rank.started()) {
      return name(rank) + " never started";
    }
    if (rank.ended() || rank.isSilent()) {
      return name(rank) + (rank.ended() ? " finished" : " was last heard of in " + rank.phase());
    }
    if (rank.isInCrashHandler() || rank.call().isEmpty()) {
      return name(rank)
          + (rank.isInCrashHandler() ? " is in its crash handler" : " stands still outside MPI");
    }
    String awaited =
        Stream.concat(
                peersOf(rank).map(this::name),
                rank.peers().stream().filter("any"::equals).map(any -> "any rank"))
            .collect(joining(", "));
    return name(rank) + " waits in " + rank.call() + (awaited.isEmpty() ? "" : " for " + awaited);
  }

  /** A rank that never started was meant for the host whose turn it was. */
  String name(RankState rank) {
    return "rank "
        + rank.number()
        + (namedHosts.isEmpty()
            ? ""
            : " on "
                + (rank.host().isEmpty()
                    ? namedHosts.get(rank.number() % namedHosts.size())
                    : rank.host()));
  }

  static List<String> listed(String word) {
    return word.equals("-") ? List.of() : List.of(word.split(",", -1));
  }

  private Stream<RankState> peersOf(RankState rank) {
    return rank.peers().stream()
        .filter(peer -> peer.matches("\\d{1,9}"))
        .map(Integer::parseInt)
        .filter(peer -> peer < ranks.size())
        .map(ranks::get);
  }

  /** Hosts may have an address in common, as of a container bridge, which then names none. */
  private String hostAt(String address) {
    List<String> hosts =
        ranks.stream()
            .filter(rank -> rank.addresses().contains(address))
            .map(RankState::host)
            .distinct()
            .toList();
    return hosts.size() == 1 ? hosts.get(0) : address;
  }

  private RankState read(int number) {
    List<String> host = words("host", number);
    return new RankState(
        number,
        host.isEmpty() ? "" : host.get(0),
        host.size() < 2 ? List.of() : listed(host.get(1)),
        words("rank", number),
        words("end", number));
  }
}
