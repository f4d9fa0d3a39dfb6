package io.headwater.app.cli.check;

import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.AdminClient.NotRunningException;
import io.headwater.app.api.TableApi;
import io.headwater.app.cli.context.LocalQueries;
import io.headwater.app.config.Config;
import io.headwater.app.json.RecordJson;
import io.headwater.app.run.DestinationProbe;
import io.headwater.core.backlog.TableRecord;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.Destination.TableTransport;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.database.LocalDatabaseSettings;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.disk.PrivateFiles;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.Shaper;
import io.headwater.core.uplink.UplinkMeter;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One destination, as {@code check} talks to it beside any running gateway. Every call blocks. */
final class CheckedDestination implements AutoCloseable {
  private final Config config;
  private final DestinationConfig target;
  private final Destination destination;
  private final @Nullable LocalQueries local;
  private final boolean isHeldByGateway;
  private final DestinationProbe probe;
  private final Map<TableName, SchemaAnswer> localSchemas = new HashMap<>();

  /** Once the destination has opened the local database, nothing else in this process can. */
  private boolean hasOpened;

  /** Prepares the check, and contacts no destination yet. */
  CheckedDestination(Config config, DestinationConfig target) throws IOException {
    this.config = config;
    this.target = target;
    this.local =
        target.settings() instanceof LocalDatabaseSettings settings
            ? new LocalQueries(config.location(), settings)
            : null;
    this.isHeldByGateway = local != null && isGatewayRunning(config);
    this.destination = target.createForCheck(UplinkMeter.NONE);
    this.probe = new DestinationProbe(destination, target.forwarding());
  }

  DestinationConfig target() {
    return target;
  }

  boolean isLocal() {
    return local != null;
  }

  boolean isHeldByGateway() {
    return isHeldByGateway;
  }

  /** Makes rows under their own store id, so that they leave no gap in the gateway's sequences. */
  RowMaker rowMaker() {
    UUID store = UUID.randomUUID();
    return new RowMaker(
        Shaper.of(config.routes()),
        ClockHistory.unsaved(MachineClock.system()),
        new GatewayIdentity(config.gatewayId(), () -> store, target.systemColumns()),
        destination.traits().timeColumn());
  }

  int maxRowBytes() {
    return destination.traits().maxBatchBytes();
  }

  void signIn(List<TableName> tables) throws DeliveryFailure {
    probe.signIn(tables);
  }

  SchemaAnswer schema(TableName table) throws DeliveryFailure {
    if (local == null || hasOpened) {
      return probe.schema(table);
    }
    SchemaAnswer answer = localSchemas.get(table);
    if (answer == null) {
      try {
        answer = SchemaAnswer.of(TableSchema.growing(local.columns(table)));
      } catch (IOException e) {
        throw localFailure(e);
      }
      localSchemas.put(table, answer);
    }
    return answer;
  }

  void openAndClose(TableName table) throws DeliveryFailure {
    prepareToOpen();
    probe.openAndClose(table);
  }

  /** Writes a row and waits. Returns why the destination rejected it, or null if it took it. */
  @Nullable String write(TableName table, QueuedRecord record, Row row) throws DeliveryFailure {
    if (!isHeldByGateway) {
      prepareToOpen();
      return probe.write(table, row);
    }
    TableApi.WriteRequest request =
        new TableApi.WriteRequest(target.name(), RecordJson.of(new TableRecord(table, record)));
    try {
      return new AdminClient(config.location()).call(TableApi.WRITE_ROW, request).failure();
    } catch (IOException e) {
      throw localFailure(e);
    }
  }

  /** The transport that the table's last stream took, if the destination has more than one. */
  @Nullable TableTransport transport(TableName table) {
    return destination.transport(table);
  }

  @Override
  public void close() {
    destination.close();
  }

  private static boolean isGatewayRunning(Config config) throws IOException {
    // With no queue directory, any gateway at the admin address belongs to another config.
    if (!Files.isDirectory(config.queueDir())) {
      return false;
    }
    try {
      new AdminClient(config.location()).status();
      return true;
    } catch (NotRunningException stopped) {
      return false;
    }
  }

  /** Makes the data directory for a local database, for its owner alone. */
  private void prepareToOpen() throws DeliveryFailure {
    if (local == null) {
      return;
    }
    try {
      if (!Files.exists(config.dataDir())) {
        PrivateFiles.prepareDataDir(config.dataDir());
      } else if (PrivateFiles.ownerThatRootWouldLockOut(config.dataDir()) != null) {
        throw new IOException("the gateway is stopped, and its data directory is not root's");
      }
    } catch (IOException e) {
      throw localFailure(e);
    }
    hasOpened = true;
  }

  private DeliveryFailure localFailure(IOException cause) {
    return new DeliveryFailure(
        DeliveryFailure.Problem.OTHER,
        String.valueOf(cause.getMessage()),
        "Run this as the owner of " + config.dataDir() + ", with the gateway's own config.");
  }
}
