package dev.shakedown.results.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.NodeShare;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.summary.FailureGroup;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers, redacts and packs what a vendor needs of a run that had failures. */
public final class Bundle {
  private static final int MAX_SETTINGS = 8;
  private static final int MAX_SIGNATURES = 20;

  private final RunFolder run;
  private final Summary summary;
  private final List<FailureGroup> signatures;
  private final Attachments attachments;
  private final Map<PointResult, ReproducerSpec> recipes = new LinkedHashMap<>();
  private final Redactor redactor = new Redactor();

  /**
   * What was written, for the user who is about to send it.
   *
   * @param binaries files in which only home paths and long secrets could be overwritten
   * @param leftOut files that the command names, and that are not in it
   */
  public record BundleSummary(
      String archive,
      boolean emulated,
      List<String> files,
      List<Redaction> redacted,
      List<String> binaries,
      Set<String> leftOut) {}

  /** The original is null for a secret, which is not shown even to its owner. */
  public record Redaction(
      String kind, @Nullable String original, String standIn, int times, Set<String> files) {}

  /** The recipe of a point is empty if it cannot run without Shakedown. */
  public Bundle(RunFolder run, Function<Point, Optional<ReproducerSpec>> recipeFor) {
    this.run = run;
    this.summary = Summary.of(run);
    Plan plan = run.header().plan();
    signatures =
        FailureGroup.merge(
            summary.results().stream()
                .flatMap(result -> result.signatures().stream())
                .filter(each -> each.outcome() != Outcome.ERROR));
    if (signatures.isEmpty() && summary.conditions().failures().isEmpty()) {
      throw new BadInputException(
          run.path() + " has no failed trial and no failing GPU, so there is nothing to send");
    }
    attachments = new Attachments(Path.of(plan.hunt() == null ? "/" : plan.hunt().directory()));
    summary.results().stream()
        .filter(result -> result.failureRate() != null && result.failureRate().events() > 0)
        .sorted(Comparator.comparingDouble(result -> -requireNonNull(result.failureRate()).value()))
        .limit(MAX_SETTINGS)
        .forEach(
            result ->
                recipeFor
                    .apply(plan.points().get(result.signatures().get(0).turn().point()))
                    .ifPresent(spec -> recipes.put(result, spec)));
  }

  /** Adds the programs and scripts that the failing commands name. */
  public void attachPrograms() throws IOException {
    for (ReproducerSpec spec : recipes.values()) {
      for (Path file : spec.files()) {
        attachments.include(file.toString());
      }
      attachments.follow(spec.command());
    }
  }

  public void attach(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new BadInputException("--include: " + file + " is not a file");
    }
    attachments.include(file.toAbsolutePath().normalize().toString());
  }

  /** Redacts a word that no pattern would find. */
  public void hide(String word) {
    if (word.length() < Redactor.MIN_SECRET_LENGTH) {
      throw new BadInputException(
          "--redact: "
              + BadInputException.quote(word)
              + " is shorter than "
              + Redactor.MIN_SECRET_LENGTH
              + " characters, and would garble the rest");
    }
    redactor.learn(Redactor.Kind.SECRET, word);
  }

  public BundleSummary write(Path file) throws IOException {
    Map<String, String> texts = texts();
    study(texts);
    Archive archive = new Archive();
    archive.add(
        "SUMMARY.md",
        CoverPage.of(
            summary, signatures, !recipes.isEmpty(), attachments.leftOut(), cleaner("SUMMARY.md")));
    for (Map.Entry<String, String> text : texts.entrySet()) {
      archive.add(text.getKey(), redactor.redact(text.getValue(), text.getKey()));
    }
    if (!recipes.isEmpty()) {
      archive.add(
          "reproduce.sh",
          Reproducer.of(run.header(), recipes, cleaner("reproduce.sh")).getBytes(UTF_8),
          true);
    }
    List<String> binaries = new ArrayList<>();
    for (Map.Entry<String, Attachments.Attachment> entry : attachments.files().entrySet()) {
      String name = "files/" + redactor.redact(entry.getKey(), "a file's name");
      String text = entry.getValue().text();
      if (text == null) {
        binaries.add(name);
      }
      archive.add(
          name,
          text == null
              ? redactor.redactProgram(entry.getValue().bytes().array(), name)
              : (isShakedowns(entry.getKey()) ? text : cleaner(name).apply(text))
                  .getBytes(entry.getValue().charset()),
          entry.getValue().executable());
    }
    List<Redaction> redacted = redactor.redacted().stream().map(Bundle::describe).toList();
    archive.add("REDACTED.txt", list(redacted, binaries));
    return new BundleSummary(
        file.toString(),
        summary.emulated(),
        archive.save(file),
        redacted,
        binaries,
        attachments.leftOut());
  }

  /** The inventory, and the evidence of one trial of each kind. */
  private Map<String, String> texts() {
    Map<String, String> texts = new LinkedHashMap<>();
    texts.put(
        "inventory.txt",
        run.header().host().entrySet().stream()
            .map(item -> item.getKey() + ": " + item.getValue() + "\n")
            .collect(joining()));
    Stream.concat(
            signatures.stream().limit(MAX_SIGNATURES).map(FailureGroup::evidence),
            summary.conditions().failures().stream()
                .flatMap(each -> each.evidence().stream().limit(1)))
        .filter(Objects::nonNull)
        .forEach(
            folder ->
                run.evidenceFiles(folder)
                    .forEach(
                        name ->
                            run.evidence(folder, name)
                                .ifPresent(text -> texts.put(folder + "/" + name, text))));
    return texts;
  }

  /** Such a text holds nothing of the user's, and a host named mpi must not change it. */
  private boolean isShakedowns(String file) {
    return recipes.values().stream()
        .flatMap(spec -> spec.files().stream())
        .anyMatch(path -> path.endsWith(file.replaceFirst(".*/", "")));
  }

  private void study(Map<String, String> texts) {
    Map<String, String> host = run.header().host();
    redactor.learn(run.secrets());
    redactor.learn(Redactor.Kind.HOST, run.header().hostName());
    run.header().shares().stream()
        .map(NodeShare::node)
        .forEach(node -> redactor.learn(Redactor.Kind.HOST, node));
    redactor.learn(Redactor.Kind.HOME, host.getOrDefault("user.home", "").replaceFirst("/$", ""));
    redactor.learn(Redactor.Kind.USER, host.getOrDefault("user.name", ""));
    // In a list of arguments a value's end is certain, whatever characters it holds.
    Stream.concat(Stream.of(run.header().command()), recipes.values().stream().map(Bundle::words))
        .forEach(redactor::studyArguments);
    summary.results().stream()
        .map(result -> result.params().getOrDefault("hosts", "local"))
        .filter(hosts -> !hosts.equals("local"))
        .flatMap(hosts -> Stream.of(hosts.split(" ", -1)))
        .forEach(name -> redactor.learn(Redactor.Kind.HOST, name));
    texts.values().forEach(redactor::study);
    summary.labels().values().forEach(redactor::study);
    summary.results().forEach(result -> redactor.study(Point.format(result.params())));
    signatures.forEach(signature -> redactor.study(signature.text()));
    summary.conditions().failures().forEach(finding -> redactor.study(finding.text()));
    attachments.files().values().stream()
        .map(Attachments.Attachment::text)
        .filter(Objects::nonNull)
        .forEach(redactor::studySource);
    texts.values().forEach(redactor::study); // for the relatives of hosts that were learned late
  }

  private UnaryOperator<String> cleaner(String place) {
    return text -> redactor.redact(attachments.relocate(text), place);
  }

  private static List<String> words(ReproducerSpec spec) {
    return Stream.concat(
            spec.variables().entrySet().stream().map(each -> each.getKey() + "=" + each.getValue()),
            spec.command().stream())
        .toList();
  }

  private static Redaction describe(Redactor.Item item) {
    int times = item.places().values().stream().mapToInt(Integer::intValue).sum();
    return new Redaction(
        item.kind().noun,
        item.kind() == Redactor.Kind.SECRET ? null : item.original(),
        item.standIn(),
        times,
        item.places().keySet());
  }

  private static String list(List<Redaction> redacted, List<String> binaries) {
    Stream<String> replaced =
        redacted.stream()
            .map(
                each ->
                    each.standIn()
                        + " replaces a "
                        + each.kind()
                        + ", "
                        + Formats.count(each.times(), "time")
                        + ", in "
                        + String.join(", ", each.files()));
    Stream<String> untouched =
        binaries.stream()
            .map(
                name ->
                    name + " is binary: only home paths and long secrets in it are overwritten");
    return Stream.concat(replaced, untouched).collect(joining("\n", "", "\n"));
  }
}
