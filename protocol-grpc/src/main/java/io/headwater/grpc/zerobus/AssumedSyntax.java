package io.headwater.grpc.zerobus;

import io.headwater.core.auth.TableGrant;
import io.headwater.core.model.TableName;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Settles the syntax of a descriptor that does not show its own. Thread-safe. */
final class AssumedSyntax {
  private static final Logger LOG = LoggerFactory.getLogger(AssumedSyntax.class);

  /** Further tables get no line in the log. */
  private static final int MAX_LOGGED_TABLES = 100;

  private final TableGrant proto3Tables;
  private final Set<TableName> logged = new HashSet<>();

  AssumedSyntax(TableGrant proto3Tables) {
    this.proto3Tables = proto3Tables;
  }

  /** Databricks' tools write proto2, where a zero for a missing reading would be a false one. */
  synchronized ProtoSyntax of(TableName table) {
    if (proto3Tables.covers(table)) {
      return ProtoSyntax.PROTO3;
    }
    if (logged.size() < MAX_LOGGED_TABLES && logged.add(table)) {
      LOG.warn(
          "A stream's descriptor does not show its syntax, so it is read as proto2, and a field"
              + " that is not sent is NULL. If it is proto3, add its table to proto3_tables to keep"
              + " its zeros: table={}",
          table);
    }
    return ProtoSyntax.PROTO2;
  }
}
