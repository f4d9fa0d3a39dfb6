package io.headwater.zerobus;

import io.headwater.core.ddl.AdminException;
import io.headwater.core.ddl.TableAdmin;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.type.DestinationContext;
import io.headwater.core.destination.type.DestinationSettings;
import io.headwater.core.destination.type.RemoteFile;
import io.headwater.core.uplink.UplinkMeter;
import io.headwater.zerobus.metered.MeteredDestination;
import io.headwater.zerobus.sdk.SdkDestination;
import io.headwater.zerobus.sdk.SdkNetwork;
import io.headwater.zerobus.workspace.VolumeFile;
import io.headwater.zerobus.workspace.WorkspaceSettings;
import java.util.List;
import java.util.Map;

/** A Zerobus destination as configured. Nothing here loads the SDK. */
public record ZerobusSettings(WorkspaceSettings workspace) implements DestinationSettings {
  @Override
  public Destination create(DestinationContext context) {
    return context.forwarding().metered()
        ? new MeteredDestination(workspace, context)
        : new SdkDestination(workspace, context);
  }

  @Override
  public String whereRowsGo() {
    return "go to Databricks Zerobus at " + workspace.endpoint();
  }

  @Override
  public TableSql tableSql() {
    return new TableSql(new DatabricksDialect(), workspace.clientId(), List.of());
  }

  @Override
  public TableAdmin tableAdmin(TableAdmin.Options options) throws AdminException {
    return new DatabricksTables(workspace, options);
  }

  @Override
  public NetworkCheck checkNetwork(Map<String, String> environment) {
    SdkNetwork network = new SdkNetwork(workspace, environment, UplinkMeter.NONE);
    return new NetworkCheck(network.paths(), network.warnings(), network.faults());
  }

  @Override
  public String noteAfterWrite() {
    return "Zerobus writes it to the table some seconds later; look for it there";
  }

  @Override
  public RemoteFile volumeFile(String path) {
    return VolumeFile.parse(workspace, path);
  }
}
