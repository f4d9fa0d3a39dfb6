package io.headwater.system.outage;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** A gateway's clock can jump by years when it first reaches a time server. */
class WallClockTest {
  /** These read it only to stamp a record or to show a time. */
  private static final String STAMPERS =
      ".*\\.(SystemClock|DeadLetterOptions|StatusCommand|RequestFlattener|GoogleTokens|MessagePreview|HoldTracker|BadRowReporters|ZerobusFailures|Salvage|FleetState|PullFailures)(\\$.*)?";

  /** Whatever reads the wall clock, or waits by it. */
  private static final Pattern WALL_CLOCK =
      Pattern.compile(
          String.join(
              "|",
              "java\\.lang\\.System\\.currentTimeMillis\\(.*",
              "java\\.time\\.\\w+\\.now\\(.*",
              "java\\.time\\.(Clock|InstantSource)\\..*",
              "java\\.util\\.(Date\\.<init>\\(\\)|Calendar\\.getInstance.*|Timer\\..*)",
              "java\\.util\\.concurrent\\.locks\\.\\w+\\.(awaitUntil|parkUntil)\\(.*"));

  @Test
  void noTimerUsesTheWallClock() {
    noClasses()
        .that()
        .haveNameNotMatching(STAMPERS)
        .should()
        .accessTargetWhere(
            DescribedPredicate.<JavaAccess<?>>describe(
                "it is the wall clock",
                access -> WALL_CLOCK.matcher(access.getTarget().getFullName()).matches()))
        .check(
            new ClassFileImporter()
                .withImportOption(
                    location ->
                        !location.contains("/test-classes/") && !location.contains("-tests.jar"))
                .importPackages("io.headwater"));
  }
}
