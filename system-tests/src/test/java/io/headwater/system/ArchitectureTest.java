package io.headwater.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final List<String> ADAPTERS =
      List.of("mqtt", "rest", "kafka", "grpc", "storage", "zerobus", "bigquery", "local");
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
    "com.databricks, zerobus",
    "org.apache.arrow, zerobus",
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
}
