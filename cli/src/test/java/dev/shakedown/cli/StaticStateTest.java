package dev.shakedown.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import dev.shakedown.harness.host.Host;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What is known about the host belongs to a command's {@link Host}, and never to a static field.
 */
class StaticStateTest {
  private static final JavaClasses PRODUCT =
      ProductClasses.PRODUCT.that(
          resideInAnyPackage(
              "dev.shakedown.harness..",
              "dev.shakedown.bench..",
              "dev.shakedown.stress..",
              "dev.shakedown.cli.."));

  /** JMH makes benchmarks and profilers itself, so only statics can join them in a fork. */
  private static final String FORCED_BY_JMH =
      ".*\\.bench\\.fork\\.(ForkProcesses|Heartbeat|PendingLatencies)|.*\\.jmh_generated\\..*";

  private static final List<Class<?>> CONTAINERS =
      List.of(Collection.class, Map.class, Appendable.class, ThreadLocal.class, Host.class);

  private static final ArchRule NO_MUTABLE_STATICS =
      ArchRuleDefinition.fields()
          .that()
          .areStatic()
          .and()
          .areDeclaredInClassesThat()
          .haveNameNotMatching(FORCED_BY_JMH)
          .should(
              ArchCondition.from(
                  DescribedPredicate.describe("never change", StaticStateTest::isImmutable)));

  private static final ArchRule ONLY_A_COMMAND_MAKES_A_HOST =
      ArchRuleDefinition.noClasses()
          .that()
          .haveNameNotMatching(".*\\.cli\\.\\w+Command|.*\\.Host")
          .should()
          .accessTargetWhere(
              DescribedPredicate.describe(
                  "a host is made",
                  access ->
                      access.getTarget().getFullName().matches(".*\\.Host\\.(local|<init>)\\(.*")));

  @Test
  void noStaticFieldCanChange() {
    NO_MUTABLE_STATICS.check(PRODUCT);
  }

  @Test
  void onlyACommandMakesAHost() {
    ONLY_A_COMMAND_MAKES_A_HOST.check(PRODUCT);
  }

  @ParameterizedTest
  @ValueSource(
      classes = {Reassigns.class, Caches.class, Collects.class, Counts.class, HoldsAnArray.class})
  void eachKindOfMutableStaticIsCaught(Class<?> offender) {
    assertThat(breaks(NO_MUTABLE_STATICS, offender)).isTrue();
  }

  @Test
  void constantsAreAllowedAndASecondHostIsNot() {
    assertThat(breaks(NO_MUTABLE_STATICS, HasConstants.class)).isFalse();
    assertThat(breaks(ONLY_A_COMMAND_MAKES_A_HOST, MakesAHost.class)).isTrue();
  }

  private static boolean breaks(ArchRule rule, Class<?> code) {
    return rule.evaluate(new ClassFileImporter().importClasses(code)).hasViolation();
  }

  /** The type List does not say whether a list can change, so the field's value is examined. */
  private static boolean isImmutable(JavaField field) {
    if (field.getName().startsWith("$")) {
      return true; // The compiler made it, for an enum or a switch.
    }
    Class<?> type = field.getRawType().reflect();
    if (!field.getModifiers().contains(JavaModifier.FINAL)
        || type.isArray()
        || type.getPackageName().startsWith("java.util.concurrent")) {
      return false;
    }
    if (CONTAINERS.stream().noneMatch(container -> container.isAssignableFrom(type))) {
      return true;
    }
    try {
      Field reflected = field.reflect();
      reflected.setAccessible(true);
      return reflected.get(null).getClass().getName().startsWith("java.util.ImmutableCollections");
    } catch (IllegalAccessException e) {
      throw new LinkageError(field.getFullName(), e);
    }
  }

  static final class Reassigns {
    static boolean tried;
  }

  static final class Caches {
    static final Map<String, String> FOUND = new HashMap<>();
  }

  static final class Collects {
    static final Set<String> SEEN = ConcurrentHashMap.newKeySet();
  }

  static final class Counts {
    static final AtomicInteger CALLS = new AtomicInteger();
  }

  static final class HoldsAnArray {
    static final long[] TOTAL = {0};
  }

  static final class HasConstants {
    static final List<String> NAMES = List.of("a");
    static final Duration TIMEOUT = Duration.ofSeconds(1);
  }

  static final class MakesAHost {
    final Host host = Host.local();
  }
}
