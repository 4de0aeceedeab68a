package dev.shakedown.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.shakedown.harness.plan.ScenarioCatalog;
import dev.shakedown.harness.plan.ScenarioDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Model.CommandSpec;

/** Keeps the generated pages in docs/reference, and the texts that they are made from, right. */
class ReferenceTest {
  private static final Path FOLDER = Path.of("../docs/reference");

  /** scripts/update-reference sets this property. */
  private static final boolean REWRITES_PAGES = Boolean.getBoolean("shakedown.updateReference");

  @Test
  void theCommandsPageIsUpToDate() throws IOException {
    assertUpToDate("commands.md", CommandReference.text());
  }

  @Test
  void theScenariosPageIsUpToDate() throws IOException {
    assertUpToDate("scenarios.md", ScenarioReference.text());
  }

  @Test
  void everyCommandHasExamplesThatItsParserAccepts() {
    List<CommandSpec> commands = new ArrayList<>(CommandReference.commands());
    commands.add(Shakedown.withAllCommands().getCommandSpec());
    for (CommandSpec command : commands) {
      List<String> examples =
          CommandReference.formatted(command.usageMessage().footer()).stream()
              .filter(line -> !line.startsWith("#"))
              .toList();
      assertThat(examples).as(command.name()).isNotEmpty();
      for (String example : examples) {
        String[] arguments = example.substring("shakedown ".length()).replace("'", "").split(" ");
        assertThatCode(() -> Shakedown.withAllCommands().parseArgs(arguments))
            .as(example)
            .doesNotThrowAnyException();
      }
    }
  }

  @Test
  void aScenarioThatCanUseAGpuOrMpiSaysSo() {
    ScenarioCatalog catalog = ScenarioCatalog.load();
    for (String name : catalog.names()) {
      ScenarioDefinition definition = catalog.get(name);
      if (definition.parameters().named("gpu").isPresent()) {
        assertThat(definition.requirements()).as(name).contains("GPU");
      }
      if (definition.parameters().named("mpi").isPresent()) {
        assertThat(definition.requirements()).as(name).contains("MPI");
      }
    }
  }

  private static void assertUpToDate(String name, String expected) throws IOException {
    Path page = FOLDER.resolve(name);
    if (REWRITES_PAGES) {
      Files.writeString(page, expected);
    }
    assertThat(page)
        .as("docs/reference/%s is out of date; run scripts/update-reference", name)
        .usingCharset(UTF_8)
        .hasContent(expected);
  }
}
