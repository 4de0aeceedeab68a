package dev.shakedown.results.secret;

import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.TrialRecord;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.stream.Stream;

/**
 * A set of known secrets, each with the name of its {@link Placeholder}, which can hide them in any
 * text. It is immutable, so adding secrets returns a new set.
 */
public final class SecretValues {
  /** A variable whose name starts with this is a secret, whatever the rest of its name is. */
  public static final String VARIABLE_PREFIX = "SHAKEDOWN_SECRET_";

  public static final SecretValues NONE = new SecretValues(Map.of(), List.of(), List.of());

  /** Any further secrets are hidden only beside their names, so that a huge log stays fast. */
  private static final int MAX_SEARCHED = 500;

  private final Map<String, String> environment;
  private final List<FoundSecret> inherited;
  private final List<FoundSecret> learned;
  private final Map<String, String> namesByValue = new LinkedHashMap<>();
  private final Map<String, String> valuesByName = new HashMap<>();

  private SecretValues(
      Map<String, String> environment, List<FoundSecret> inherited, List<FoundSecret> learned) {
    this.environment = environment;
    this.inherited = inherited;
    this.learned = learned;
    Map<String, String> exportedAs = new HashMap<>();
    inherited.forEach(secret -> exportedAs.putIfAbsent(secret.value(), secret.name()));
    Map<String, Integer> lastSuffixes = new HashMap<>();
    for (FoundSecret secret : learned) {
      // After --token "$HF_TOKEN", the user would rather see HF_TOKEN than TOKEN.
      boolean isOption = secret.name().startsWith("-");
      String name =
          isOption ? exportedAs.getOrDefault(secret.value(), secret.name()) : secret.name();
      assignName(secret.value(), name, lastSuffixes);
    }
    inherited.forEach(secret -> assignName(secret.value(), secret.name(), lastSuffixes));
  }

  /** Returns the variables that are secrets, and the secrets inside the other variables. */
  public static SecretValues inEnvironment(Map<String, String> environment) {
    List<FoundSecret> marked = new ArrayList<>();
    List<FoundSecret> named = new ArrayList<>();
    List<FoundSecret> embedded = new ArrayList<>();
    for (Map.Entry<String, String> variable : new TreeMap<>(environment).entrySet()) {
      String name = variable.getKey();
      String value = variable.getValue();
      if (name.matches(VARIABLE_PREFIX + "\\w+") && !value.isEmpty()) {
        marked.add(new FoundSecret(name.substring(VARIABLE_PREFIX.length()), value, 0));
      } else if (SecretNames.holdsSecret(name, value)) {
        named.add(new FoundSecret(name, value, 0));
      } else if (!value.startsWith("() {")) { // That would be a function that bash exported.
        embedded.addAll(TextSearch.secretsIn(value));
      }
    }
    // A value that is found twice is named after its first place in this list.
    List<FoundSecret> all = Stream.of(marked, named, embedded).flatMap(List::stream).toList();
    return new SecretValues(environment, all, List.of());
  }

  public SecretValues withThoseInArguments(List<String> words) {
    return with(ArgumentSearch.secretsIn(words).stream().flatMap(List::stream).toList());
  }

  public SecretValues withThoseInTexts(Collection<String> texts) {
    return with(texts.stream().flatMap(text -> TextSearch.secretsInOutput(text).stream()).toList());
  }

  /** Adds secrets that keep exactly these names, even if other values had them before. */
  public SecretValues withNamed(Map<String, String> values) {
    List<FoundSecret> all = new ArrayList<>();
    values.forEach((name, value) -> all.add(new FoundSecret(name, value, 0)));
    all.addAll(learned);
    return new SecretValues(environment, inherited, all);
  }

  SecretValues with(List<FoundSecret> found) {
    if (found.isEmpty()) {
      return this;
    }
    List<FoundSecret> all = new ArrayList<>(learned);
    all.addAll(found);
    return new SecretValues(environment, inherited, all);
  }

  /** Returns the values of those names that are known, or are set in the environment. */
  public Map<String, String> valuesOf(Collection<String> names) {
    Map<String, String> values = new LinkedHashMap<>();
    for (String name : names) {
      String exported =
          environment.getOrDefault(VARIABLE_PREFIX + name, environment.getOrDefault(name, ""));
      String value = valuesByName.getOrDefault(name, exported);
      if (!value.isEmpty() && !Placeholder.isIn(value)) {
        values.put(name, value);
      }
    }
    return values;
  }

  /** Returns the values that are distinctive enough to be replaced wherever they appear. */
  public List<String> distinctive() {
    return namesByValue.keySet().stream().filter(Occurrences::isDistinctive).toList();
  }

  /** Hides the known secrets in a message or a log, also where one is quoted or cut short. */
  public String hide(String text) {
    if (namesByValue.isEmpty()) {
      return text;
    }
    return replace(text, TextSearch.secretsInOutput(text), true);
  }

  /** Hides the known secrets in a fault, and any others that can be recognised in it. */
  public Fault hide(Fault fault) {
    SecretValues all = withThoseInTexts(List.of(fault.detail(), fault.signature()));
    return Fault.recorded(
        fault.fields().mapTexts(all::hide), all.hide(fault.signature()), all.hide(fault.detail()));
  }

  public TrialRecord hide(TrialRecord trial) {
    if (trial.fault() == null) {
      return trial;
    }
    return new TrialRecord(
        trial.id(),
        trial.started(),
        trial.durationNs(),
        trial.runElapsedNs(),
        hide(trial.fault()),
        trial.evidence(),
        trial.usage(),
        trial.metrics(),
        trial.latencies(),
        trial.telemetry(),
        trial.ports());
  }

  /** Hides the known secrets in such a way that {@link Placeholder#fill} gives the words back. */
  public List<String> hideArguments(List<String> words) {
    List<List<FoundSecret>> found = ArgumentSearch.secretsIn(words);
    List<String> hidden = new ArrayList<>();
    for (int i = 0; i < words.size(); i++) {
      hidden.add(hideExactly(words.get(i), found.get(i)));
    }
    return hidden;
  }

  /** Hides the known secrets, and those that were found in this text however short they are. */
  String hideExactly(String text, List<FoundSecret> found) {
    return replace(text, found, false);
  }

  boolean isEmpty() {
    return namesByValue.isEmpty();
  }

  private String replace(String text, List<FoundSecret> besideNames, boolean alsoAltered) {
    List<FoundSecret> places = new ArrayList<>();
    for (FoundSecret secret : besideNames) {
      String name = namesByValue.get(unescaped(secret.value()));
      if (name != null) {
        places.add(new FoundSecret(name, secret.value(), secret.start()));
      }
    }
    namesByValue.entrySet().stream()
        .limit(MAX_SEARCHED)
        .map(known -> Occurrences.of(known.getValue(), known.getKey(), text, alsoAltered))
        .forEach(places::addAll);
    return places.isEmpty() ? text : withPlaceholders(text, places);
  }

  private static String withPlaceholders(String text, List<FoundSecret> places) {
    // An existing placeholder is replaced by itself, so that nothing inside it is replaced.
    for (MatchResult existing : Placeholder.PATTERN.matcher(text).results().toList()) {
      places.add(new FoundSecret(existing.group(1), existing.group(), existing.start()));
    }
    // Of the places that start together, the longest comes first and covers the others.
    places.sort(
        Comparator.comparingInt(FoundSecret::start).thenComparingInt(place -> -place.end()));
    StringBuilder hidden = new StringBuilder();
    int copiedTo = 0;
    for (FoundSecret place : places) {
      if (place.end() > copiedTo) {
        hidden.append(text, copiedTo, Math.max(copiedTo, place.start()));
        hidden.append(Placeholder.of(place.name()));
        copiedTo = place.end();
      }
    }
    return hidden.append(text, copiedTo, text.length()).toString();
  }

  /** Each value gets a name of its own, so a second password is PASSWORD_2. */
  private void assignName(String typed, String preferredName, Map<String, Integer> lastSuffixes) {
    String value = unescaped(typed);
    if (namesByValue.containsKey(value)) {
      return;
    }
    String stem = SecretNames.variableFor(preferredName);
    String name = stem;
    while (valuesByName.containsKey(name)) {
      name = stem + "_" + lastSuffixes.merge(stem, 2, (last, unused) -> last + 1);
    }
    namesByValue.put(value, name);
    valuesByName.put(name, value);
  }

  /** In the value of a parameter, a comma is typed with a backslash in front. */
  private static String unescaped(String value) {
    return value.replace("\\,", ",");
  }
}
