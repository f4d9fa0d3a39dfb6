package io.headwater.app.run;

import io.headwater.app.access.AccessControl;
import io.headwater.app.config.ProductVersion;
import io.headwater.core.derive.DerivedTableMonitor;
import io.headwater.core.derive.DerivedTables;
import io.headwater.core.destination.database.LocalDatabase;
import io.headwater.core.destination.database.LocalStatus;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.source.Listener;
import io.headwater.core.status.BridgeStatus;
import io.headwater.core.status.DestinationStatus;
import io.headwater.core.status.FleetConfigStatus;
import io.headwater.core.status.GatewayStatus;
import io.headwater.core.status.GatewayStatus.Damage;
import io.headwater.core.status.GatewayStatus.ListenerAddress;
import io.headwater.core.status.OmissionTotals;
import io.headwater.core.status.RouteOmissions;
import io.headwater.core.status.SourceStatus;
import io.headwater.core.status.TableStatus;
import io.headwater.core.watch.OmissionCounts;
import io.headwater.core.watch.TrafficMonitor;
import io.headwater.storage.RocksQueue;
import io.headwater.storage.salvage.Incident;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers the gateway's status, from memory alone. Thread-safe. */
record StatusCollector(
    OpenStore store,
    List<RunningDestination> destinations,
    DerivedTables derived,
    RunningSources sources,
    AccessControl access,
    TrafficMonitor traffic) {
  GatewayStatus collect(boolean ready, @Nullable FleetConfigStatus fleet) {
    RocksQueue queue = store.queue();
    List<DestinationStatus> statuses = new ArrayList<>();
    List<TableStatus> tables = new ArrayList<>();
    for (RunningDestination running : destinations) {
      DestinationReport report =
          new DestinationReport(running, queue.destinationProgress(running.name()));
      statuses.add(report.destination());
      tables.addAll(report.tables());
    }
    for (DerivedTableMonitor monitor : derived.monitors()) {
      DerivedTableReport report = DerivedTableReport.of(monitor, queue);
      if (report != null) {
        statuses.add(report.destination());
        tables.addAll(report.tables());
      }
    }
    RefusalCounts refusals = store.ingest().refusals();
    OmissionCounts omissions = store.ingest().devices().omissions();
    return new GatewayStatus(
        store.config().gatewayId(),
        queue.id().toString(),
        ProductVersion.TEXT,
        store.rules().config().id(),
        fleet,
        ready,
        destinations.get(0).forwarder().rowMaker().clock().present().label(),
        statuses.stream()
            .map(DestinationStatus::counts)
            .reduce(RecordCounts.ZERO, RecordCounts::plus),
        refusals.get(RefusalCounts.Outcome.REFUSED),
        refusals.get(RefusalCounts.Outcome.REFUSED_UNNOTICED),
        OmissionTotals.of(omissions::total),
        RouteOmissions.of(omissions),
        traffic.recordsIn(),
        traffic.bytesIn(),
        traffic.bytesOut(),
        queue.syncs(),
        queue.bytesWritten(),
        queue.acks(),
        queue.ackMicros(),
        new GatewayStatus.Queue(
            queue.usedBytes(),
            store.config().queue().maxBytes(),
            queue.roomBytes(),
            queue.backlogBytes(),
            queue.deadLetterBytes(),
            queue.pushback(),
            queue.fault()),
        damage(),
        listeners(),
        access.connections(),
        access.failedLogins(),
        sources.statuses(BridgeStatus.class),
        sources.statuses(SourceStatus.class),
        statuses,
        tables);
  }

  private List<Damage> damage() {
    List<Damage> all = new ArrayList<>();
    for (Incident one : store.queue().incidents()) {
      all.add(new Damage(one.time().toString(), one.lost(), one.moreMayBeMissing(), one.summary()));
    }
    for (RunningDestination running : destinations) {
      LocalDatabase database = running.local();
      LocalStatus local = database == null ? LocalStatus.EMPTY : database.status();
      for (LocalStatus.LocalIncident one : local.incidents()) {
        all.add(
            new Damage(one.time().toString(), one.lost(), one.moreMayBeMissing(), one.summary()));
      }
    }
    return all;
  }

  private List<ListenerAddress> listeners() {
    List<ListenerAddress> all = new ArrayList<>();
    for (Listener listener : sources.listeners()) {
      String protocol = listener.protocol().label();
      listener.addresses().forEach(one -> all.add(new ListenerAddress(protocol, one.toString())));
    }
    return all;
  }
}
