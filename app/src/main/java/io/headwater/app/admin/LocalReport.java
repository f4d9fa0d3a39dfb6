package io.headwater.app.admin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.run.Delivery;
import io.headwater.core.destination.database.LocalDatabase;
import io.headwater.core.destination.database.LocalDatabaseSettings;
import io.headwater.core.destination.database.LocalIncident;
import io.headwater.core.destination.database.LocalStatus;
import java.time.Duration;

/** What the status says of a local destination. For any other it adds nothing. */
final class LocalReport {
  private LocalReport() {}

  static void putStorage(ObjectNode destination, Delivery delivery) {
    LocalDatabase local = delivery.local();
    if (local != null && delivery.config().settings() instanceof LocalDatabaseSettings config) {
      LocalStatus status = local.status();
      Duration retention = config.limits().retention();
      destination
          .putObject("storage")
          .put("used_bytes", status.usedBytes())
          .put("max_bytes", config.limits().maxBytes())
          .put("retention_seconds", retention == null ? null : Long.valueOf(retention.toSeconds()))
          .put("deleted_by_retention", status.deletedByRetention())
          .put("deleted_by_max_size", status.deletedByMaxSize());
    }
  }

  static void addIncidents(ArrayNode incidents, Delivery delivery) {
    LocalDatabase local = delivery.local();
    if (local != null) {
      for (LocalIncident incident : local.status().incidents()) {
        incidents
            .addObject()
            .put("time", incident.time().toString())
            .put("lost", incident.lost())
            .put("more_may_be_missing", incident.moreMayBeMissing())
            .put("summary", incident.summary());
      }
    }
  }
}
