package dev.shakedown.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static dev.shakedown.cli.ProductClasses.PRODUCT;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchRule;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.nativekernels.GpuSimulation;
import dev.shakedown.nativekernels.MessageLoop;
import dev.shakedown.nativekernels.Simulation;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {

  private static final ArchRule ONLY_THE_SUPERVISOR =
      noClasses()
          .that()
          .doNotBelongToAnyOf(Supervisor.class)
          .should()
          .dependOnClassesThat()
          .belongToAnyOf(ProcessBuilder.class, Process.class)
          .orShould()
          .callMethodWhere(
              DescribedPredicate.describe(
                  "a process is started or signalled",
                  call ->
                      call.getTarget()
                          .getFullName()
                          .matches("java\\.lang\\.(Runtime\\.exec|ProcessHandle\\.destroy).*")));

  @Test
  void onlyTheSupervisorStartsOrSignalsAProcess() {
    ONLY_THE_SUPERVISOR.check(PRODUCT);
  }

  @ParameterizedTest
  @ValueSource(classes = {Builds.class, Execs.class, Signalling.class})
  void thatRuleCatchesEachWayAroundIt(Class<?> offender) {
    assertThat(
            ONLY_THE_SUPERVISOR
                .evaluate(new ClassFileImporter().importClasses(offender))
                .hasViolation())
        .isTrue();
  }

  @Test
  void onlyBenchmarksWhichRunInAChildLoadNativeCode() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.shakedown.nativekernels", "dev.shakedown.bench.jmh..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Simulation.class, GpuSimulation.class, MessageLoop.class)
        .orShould()
        .dependOnClassesThat()
        .resideInAPackage("com.sun.jna..")
        .check(PRODUCT);
  }

  static final class Builds {
    Object offend() {
      return new ProcessBuilder("true");
    }
  }

  static final class Execs {
    void offend() throws IOException {
      Runtime.getRuntime().exec(new String[] {"true"});
    }
  }

  static final class Signalling {
    void offend(ProcessHandle process) {
      process.destroyForcibly();
    }
  }
}
