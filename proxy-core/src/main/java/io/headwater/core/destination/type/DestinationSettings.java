package io.headwater.core.destination.type;

import io.headwater.core.ddl.AdminException;
import io.headwater.core.ddl.TableAdmin;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.destination.Destination;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The values of a destination type's own config keys. Implement this as a record: a reload replaces
 * the destination when the new settings are not equal to the old.
 */
public interface DestinationSettings {
  /** Makes the destination without contacting it. The caller closes it. */
  Destination create(DestinationContext context) throws IOException;

  /** Completes the sentence "The rows ...", as in "go to BigQuery at ...". */
  String whereRowsGo();

  TableSql tableSql();

  /** Makes the client of {@code table apply}, or returns null if tables need no making. */
  default @Nullable TableAdmin tableAdmin(TableAdmin.Options options) throws AdminException {
    return null;
  }

  /** The findings of {@code check} about the network settings. Nothing is contacted. */
  default NetworkCheck checkNetwork(Map<String, String> environment) {
    return new NetworkCheck(List.of(), List.of(), List.of());
  }

  /** A note that {@code check --write} prints once its row is acknowledged, or null. */
  default @Nullable String noteAfterWrite() {
    return null;
  }

  /**
   * A file in a volume of the destination's own service, read with its credentials; null if it has
   * no volumes. Throws IllegalArgumentException, with advice, for a bad path.
   */
  default @Nullable RemoteFile volumeFile(String path) {
    return null;
  }

  /**
   * Lines for the operator.
   *
   * @param paths how each host is reached, if not directly
   */
  record NetworkCheck(List<String> paths, List<String> warnings, List<String> faults) {}
}
