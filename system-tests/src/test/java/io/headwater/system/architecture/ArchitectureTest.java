package io.headwater.system.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import io.headwater.app.config.Adapters;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final List<String> ADAPTERS =
      List.of(
          "mqtt",
          "rest",
          "kafka",
          "grpc",
          "opcua",
          "modbus",
          "storage",
          "zerobus",
          "bigquery",
          "local");
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(
              location -> !location.contains("/test-classes/") && !location.contains("-tests.jar"))
          .importPackages("io.headwater");

  @Test
  void adaptersKnowOnlyTheCoreAndOnlyTheAppKnowsThem() {
    LayeredArchitecture rule =
        layeredArchitecture()
            .consideringOnlyDependenciesInLayers()
            .ensureAllClassesAreContainedInArchitecture()
            .layer("core")
            .definedBy("io.headwater.core..")
            .layer("app")
            .definedBy("io.headwater.app..")
            .whereLayer("app")
            .mayNotBeAccessedByAnyLayer();
    for (String adapter : ADAPTERS) {
      rule =
          rule.layer(adapter)
              .definedBy("io.headwater." + adapter + "..")
              .whereLayer(adapter)
              .mayOnlyBeAccessedByLayers("app");
    }
    rule.check(PRODUCT);
  }

  @ParameterizedTest
  @CsvSource({
    "org.rocksdb, storage",
    "com.hivemq, mqtt",
    "org.eclipse.milo, opcua",
    "com.databricks, zerobus",
    "org.apache.arrow, *.arrow",
    "io.vertx.grpc.server, grpc",
    "io.vertx.grpc.client, zerobus",
    "com.google.cloud, bigquery",
    "org.duckdb, local"
  })
  void eachEngineStaysInItsModule(String library, String module) {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.headwater." + module + "..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library + "..")
        .check(PRODUCT);
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.headwater.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  /** The store is no extension point: there is one, and the app opens it. */
  @Test
  void theAppNamesAnAdapterOnlyInItsLists() {
    String[] packages =
        ADAPTERS.stream()
            .filter(adapter -> !adapter.equals("storage"))
            .map(adapter -> "io.headwater." + adapter + "..")
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage("io.headwater.app..")
        .and()
        .doNotBelongToAnyOf(Adapters.class)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages)
        .check(PRODUCT);
  }

  @Test
  void onlyOnePackageUsesTheInternalsOfVertx() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.headwater.core.net")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.vertx..internal..", "io.vertx..impl..", "io.vertx..spi..")
        .check(PRODUCT);
  }

  @Test
  void onlyOnePackageUsesMoreOfHiveMqThanItsPackets() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.headwater.mqtt.hivemq")
        .should()
        .dependOnClassesThat(
            resideInAPackage("com.hivemq..")
                .and(not(resideInAPackage("com.hivemq.mqtt.message.."))))
        .check(PRODUCT);
  }

  @Test
  void everyPackageSaysWhatItIsForAndWhichThreadRunsIt() throws IOException {
    List<Path> packages;
    try (Stream<Path> modules = Files.list(Path.of(".."))) {
      packages = modules.flatMap(ArchitectureTest::packagesOf).toList();
    }
    assertThat(packages)
        .hasSizeGreaterThan(ADAPTERS.size())
        .allSatisfy(
            folder ->
                assertThat(folder.resolve("package-info.java"))
                    .content()
                    .containsPattern("(?i)thread|event[\\s*]+loop|worker"));
  }

  private static Stream<Path> packagesOf(Path module) {
    Path sources = module.resolve("src/main/java");
    if (!Files.isDirectory(sources)) {
      return Stream.empty();
    }
    try (Stream<Path> files = Files.walk(sources)) {
      return files.filter(Files::isRegularFile).map(Path::getParent).distinct().toList().stream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
