package dev.shakedown.cli;

import static dev.shakedown.cli.ProductClasses.PRODUCT;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.properties.HasName;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.lang.conditions.ArchConditions;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import dev.shakedown.cli.exit.DependsOnItsParentPackage;
import dev.shakedown.cli.exit.JvmGuard;
import dev.shakedown.harness.Declarations;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.nvidia.mps.ServerLog;
import dev.shakedown.harness.ports.Network;
import dev.shakedown.harness.run.TrialExecutor;
import dev.shakedown.harness.run.TrialFinisher;
import dev.shakedown.results.model.GpuSample;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keeps the dependencies between packages pointing one way. */
class PackageRulesTest {

  /**
   * Every package is a slice of its own. The one exception is part of the plug-in API: {@link
   * Spec#onGpu} takes a {@link GpuUse}, which holds a {@code Sharing}, which has an {@code Axis}.
   */
  private static final ArchRule NO_CYCLES =
      SlicesRuleDefinition.slices()
          .matching("dev.shakedown.(**)")
          .should()
          .beFreeOfCycles()
          .ignoreDependency(
              JavaClass.Predicates.belongToAnyOf(Spec.class, Declarations.class),
              JavaClass.Predicates.equivalentTo(GpuUse.class));

  private static final ArchCondition<JavaClass> KNOWS_A_FEATURE =
      ArchConditions.dependOnClassesThat(
          HasName.Predicates.nameMatching(
              "dev\\.shakedown\\..*(\\.(gpu|nvidia|client|ports)\\.|\\.(Gpu|Xid|Mps|Port)).*"));

  @Test
  void noPackagesFormACycle() {
    NO_CYCLES.check(PRODUCT);
  }

  @Test
  void aCycleBetweenAPackageAndItsSubpackageIsCaught() {
    ClassFileImporter importer = new ClassFileImporter();
    JavaClasses oneWay = importer.importClasses(Shakedown.class, JvmGuard.class);
    JavaClasses bothWays =
        importer.importClasses(Shakedown.class, JvmGuard.class, DependsOnItsParentPackage.class);

    assertThat(NO_CYCLES.evaluate(oneWay).hasViolation()).isFalse();
    assertThat(NO_CYCLES.evaluate(bothWays).hasViolation()).isTrue();
  }

  @Test
  void aTrialIsExecutedAndFinishedWithoutKnowledgeOfGpusMpsOrPorts() {
    ArchRuleDefinition.noClasses()
        .that()
        .belongToAnyOf(TrialExecutor.class, TrialFinisher.class)
        .should(KNOWS_A_FEATURE)
        .check(PRODUCT);
  }

  @ParameterizedTest
  @ValueSource(classes = {UsesMps.class, UsesAGpuSample.class, UsesANetwork.class})
  void knowledgeOfEachFeatureIsCaught(Class<?> offender) {
    ArchRule rule = ArchRuleDefinition.noClasses().should(KNOWS_A_FEATURE);

    assertThat(rule.evaluate(new ClassFileImporter().importClasses(offender)).hasViolation())
        .isTrue();
  }

  record UsesMps(ServerLog log) {}

  record UsesAGpuSample(List<GpuSample> samples) {}

  record UsesANetwork(Network network) {}
}
