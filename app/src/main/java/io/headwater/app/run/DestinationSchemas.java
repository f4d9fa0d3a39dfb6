package io.headwater.app.run;

import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.forward.batch.KnownSchema;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.source.TableSchemas;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Shows senders a table as its destinations have it. A named table goes to the default ones. */
record DestinationSchemas(OpenStore store, List<RunningDestination> destinations)
    implements TableSchemas {
  @Override
  public CompletableFuture<SchemaAnswer> of(TableName table) {
    List<String> defaults = store.rules().config().defaultDestinations();
    List<CompletableFuture<KnownSchema>> lookups =
        destinations.stream()
            .filter(each -> defaults.isEmpty() || defaults.contains(each.name()))
            .filter(each -> each.local() == null)
            .map(each -> each.forwarder().lookUpSchema(table))
            .toList();
    return CompletableFuture.allOf(lookups.toArray(CompletableFuture<?>[]::new))
        .thenCompose(all -> combine(lookups.stream().map(CompletableFuture::join).toList()));
  }

  /** A table that grows takes any row. The others must agree, or no one schema suits them all. */
  private static CompletableFuture<SchemaAnswer> combine(List<KnownSchema> known) {
    if (!known.stream().allMatch(KnownSchema::isUsable)) {
      return CompletableFuture.failedFuture(
          new Refusal(Refusal.Kind.UNAVAILABLE, "a destination has not shown the schema yet"));
    }
    Map<String, SchemaAnswer> binding = new LinkedHashMap<>();
    for (KnownSchema each : known) {
      TableSchema schema = each.schema();
      if (schema == null || schema.isFixed()) {
        binding.putIfAbsent(
            schema == null ? "" : schema.ddl(), new SchemaAnswer(schema, each.refused()));
      }
    }
    return CompletableFuture.completedFuture(
        switch (binding.size()) {
          case 0 -> SchemaAnswer.of(TableSchema.growing(List.of()));
          case 1 -> binding.values().iterator().next();
          default -> SchemaAnswer.REFUSED;
        });
  }
}
