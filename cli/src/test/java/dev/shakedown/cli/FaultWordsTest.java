package dev.shakedown.cli;

import static dev.shakedown.cli.ProductClasses.PRODUCT;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.lang.ConditionEvents;
import com.tngtech.archunit.lang.SimpleConditionEvent;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.summary.FailureGroup;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Code decides on a fault's fields and never on its words, so that any detail can be reworded. */
class FaultWordsTest {

  private static final Set<String> MAY_READ_THE_WORDS =
      Set.of(
          // These make the words, or put them in a longer text.
          "Fault",
          "FaultText",
          "LogReader",
          "ToolRun",
          "Mps",
          "DeviceFiles",
          "DriverProbeResult",
          "NvmlProbe",
          "ProbeOutput",
          "Progress",
          // These store the words, pass them on or hide the secrets in them.
          "FaultColumns",
          "HuntMerger",
          "TrialRecorder",
          "StatusLineWriter",
          "SecretValues",
          // These group trials by signature.
          "FailureGroup",
          "PointAccumulator",
          "RunProgress");

  private static final String FAULT_WORDS = "Fault\\.(signature|detail)";
  private static final String ANY_WORDS =
      "Fault\\.(signature|detail|message|toString)|FailureGroup\\.(text|detail)";
  private static final String TEXT_SEARCH =
      "String\\.(contains|startsWith|endsWith|matches|indexOf|lastIndexOf|split|replaceFirst)"
          + "|Pattern\\.(matcher|matches|asPredicate|asMatchPredicate)";

  private static final ArchRule ONLY_NAMED_CLASSES_READ_THE_WORDS =
      ArchRuleDefinition.noClasses()
          .that(
              DescribedPredicate.describe(
                  "are not named",
                  (JavaClass each) -> !MAY_READ_THE_WORDS.contains(outermostName(each))))
          .should()
          .accessTargetWhere(
              DescribedPredicate.describe(
                  "it is a fault's signature or detail",
                  (JavaAccess<?> access) -> isTo(access, FAULT_WORDS)));

  private static final ArchRule NO_METHOD_SEARCHES_THE_WORDS =
      ArchRuleDefinition.codeUnits()
          .should(
              new ArchCondition<>("not search a text just where they read a fault's words") {
                @Override
                public void check(JavaCodeUnit method, ConditionEvents events) {
                  // FaultText only looks whether a detail already has what it would add.
                  if (searchesBesideWords(method)
                      && !outermostName(method.getOwner()).equals("FaultText")) {
                    events.add(SimpleConditionEvent.violated(method, method.getFullName()));
                  }
                }
              });

  @Test
  void onlyNamedClassesReadASignatureOrADetail() {
    ONLY_NAMED_CLASSES_READ_THE_WORDS.check(PRODUCT);
  }

  @Test
  void noMethodSearchesAFaultsWords() {
    NO_METHOD_SEARCHES_THE_WORDS.check(PRODUCT);
  }

  @Test
  void theRulesCatchOffendersAndPassOtherCode() {
    assertThat(breaks(ONLY_NAMED_CLASSES_READ_THE_WORDS, MatchesADetail.class)).isTrue();
    assertThat(breaks(ONLY_NAMED_CLASSES_READ_THE_WORDS, RefersToASignature.class)).isTrue();
    assertThat(breaks(ONLY_NAMED_CLASSES_READ_THE_WORDS, AsksAField.class)).isFalse();
    assertThat(breaks(NO_METHOD_SEARCHES_THE_WORDS, MatchesADetail.class)).isTrue();
    assertThat(breaks(NO_METHOD_SEARCHES_THE_WORDS, MatchesAGroupInALambda.class)).isTrue();
    assertThat(breaks(NO_METHOD_SEARCHES_THE_WORDS, AsksAField.class)).isFalse();
  }

  private static boolean breaks(ArchRule rule, Class<?> code) {
    return rule.evaluate(new ClassFileImporter().importClasses(code)).hasViolation();
  }

  /** ArchUnit does not follow values, so a search within two lines is taken to be of the words. */
  private static boolean searchesBesideWords(JavaCodeUnit method) {
    List<Integer> searches = linesThatUse(method, TEXT_SEARCH);
    return linesThatUse(method, ANY_WORDS).stream()
        .anyMatch(read -> searches.stream().anyMatch(search -> Math.abs(search - read) <= 2));
  }

  private static List<Integer> linesThatUse(JavaCodeUnit method, String targets) {
    return method.getAccessesFromSelf().stream()
        .filter(access -> isTo(access, targets))
        .map(JavaAccess::getLineNumber)
        .toList();
  }

  private static boolean isTo(JavaAccess<?> access, String targets) {
    return (access.getTargetOwner().getSimpleName() + "." + access.getName()).matches(targets);
  }

  private static String outermostName(JavaClass each) {
    return each.getName().replaceAll(".*\\.|\\$.*", "");
  }

  static final class MatchesADetail {
    boolean offend(Fault fault) {
      return fault.detail().contains("survived SIGKILL");
    }
  }

  static final class RefersToASignature {
    List<String> offend(List<Fault> faults) {
      return faults.stream().map(Fault::signature).toList();
    }
  }

  static final class MatchesAGroupInALambda {
    boolean offend(List<FailureGroup> groups, Pattern pattern) {
      return groups.stream().anyMatch(group -> pattern.matcher(group.text()).find());
    }
  }

  static final class AsksAField {
    boolean comply(Fault fault, String output) {
      return fault.survivor() != null || output.contains("Segmentation fault");
    }
  }
}
