package io.headwater.zerobus;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.destination.type.DestinationType;
import io.headwater.core.text.Sizes;
import io.headwater.zerobus.workspace.WorkspaceSettings;
import java.nio.file.Path;
import java.util.List;

/** {@code type: zerobus}: Delta tables in Databricks, written through Zerobus. */
public final class ZerobusDestinationType implements DestinationType {
  /** A larger window than other destinations', as unconfirmed rows are held once, off the heap. */
  private static final long WINDOW_BYTES = 24L * Sizes.MB;

  private static final int WINDOW_BATCHES = 64;

  /** Many streams: Zerobus has no quota on them, and each reopen costs a token and a handshake. */
  private static final int STREAMS = 128;

  @Override
  public String name() {
    return "zerobus";
  }

  @Override
  public List<String> keys() {
    return List.of(
        "workspace_url",
        "endpoint",
        "client_id",
        "client_id_file",
        "client_secret",
        "client_secret_file");
  }

  @Override
  public ZerobusSettings read(Section section, Path dataDir) throws ConfigException {
    return new ZerobusSettings(
        new WorkspaceSettings(
            section.require("workspace_url", WorkspaceSettings::parseWorkspaceUrl),
            section.require("endpoint", WorkspaceSettings::parseEndpoint),
            section.secret("client_id"),
            section.secret("client_secret")));
  }

  @Override
  public String adviceAfterInit() {
    return "Fill in the four values near its end, or export the variables that they name. Then:";
  }

  @Override
  public TableSql exampleSql() {
    return new TableSql(new DatabricksDialect(), "CLIENT_ID", List.of());
  }

  @Override
  public StreamDefaults streamDefaults() {
    return new StreamDefaults(WINDOW_BATCHES, WINDOW_BYTES, STREAMS);
  }
}
