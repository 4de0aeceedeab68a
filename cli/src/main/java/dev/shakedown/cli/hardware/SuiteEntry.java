package dev.shakedown.cli.hardware;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.Spec;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.results.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlTable;

/**
 * One {@code [[scenario]]} of {@code hardware.toml}. It is read without looking at its values,
 * since that would ask the driver for its GPUs; the process that runs it checks them.
 */
record SuiteEntry(String name, long trials, boolean required, Map<String, List<String>> params) {
  static List<SuiteEntry> all() throws IOException {
    try (InputStream input =
        requireNonNull(SuiteEntry.class.getResourceAsStream("hardware.toml"))) {
      TomlArray tables = Toml.parse(input).getArrayOrEmpty("scenario");
      List<SuiteEntry> entries = new ArrayList<>();
      for (int i = 0; i < tables.size(); i++) {
        entries.add(of(tables.getTable(i)));
      }
      return entries;
    }
  }

  private static SuiteEntry of(TomlTable table) {
    Map<String, List<String>> params = new LinkedHashMap<>();
    for (Map.Entry<String, Object> axis : table.getTableOrEmpty("params").entrySet()) {
      List<Object> values =
          axis.getValue() instanceof TomlArray array ? array.toList() : List.of(axis.getValue());
      params.put(axis.getKey(), values.stream().map(String::valueOf).toList());
    }
    return new SuiteEntry(
        requireNonNull(table.getString("name")),
        table.getLong("trials", () -> 1),
        table.getBoolean("required", () -> false),
        params);
  }

  /** The same with no more than so many bodies, and these values for axes that it leaves open. */
  SuiteEntry fitted(Spec spec, Map<String, String> axes, int mostBodies) {
    Map<String, List<String>> fitted = new LinkedHashMap<>(params);
    axes.forEach(
        (axis, value) -> {
          if (spec.axis(axis).isPresent()) {
            fitted.putIfAbsent(axis, List.of(value));
          }
        });
    spec.axis(Clients.BODIES.name())
        .ifPresent(
            axis ->
                fitted.put(
                    axis.name(),
                    axis.canonical(params.getOrDefault(axis.name(), axis.defaults())).stream()
                        .map(bodies -> String.valueOf(Math.min(Long.parseLong(bodies), mostBodies)))
                        .toList()));
    return new SuiteEntry(name, trials, required, fitted);
  }

  /** A suite of this entry alone. TOML writes strings and lists of them as JSON does. */
  String asSuite() {
    StringBuilder text = new StringBuilder("[[scenario]]\n");
    text.append("name = ").append(Json.write(name));
    text.append("trials = ").append(Json.write(trials));
    text.append("required = ").append(Json.write(required));
    text.append("\n[scenario.params]\n");
    params.forEach((axis, values) -> text.append(axis).append(" = ").append(Json.write(values)));
    return text.toString();
  }

  /** Its name, and the settings that tell it from other entries of that name. */
  String title() {
    StringBuilder title = new StringBuilder(name);
    for (String axis : List.of("sharing", "precision", "route", "gpu")) {
      if (params.containsKey(axis)) {
        title.append(' ').append(axis).append('=').append(String.join(",", params.get(axis)));
      }
    }
    return title.toString();
  }
}
