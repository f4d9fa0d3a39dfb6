package io.headwater.storage.ledger;

import io.headwater.core.model.TableName;
import org.jspecify.annotations.Nullable;

/**
 * A destination or a derived table, as the store knows it.
 *
 * @param local whether its rows stay on this machine
 * @param dropsOldest whether its backlog is given up before a sender is pushed back; not stored
 * @param source the one table that a derived table reads; null for a destination, which reads all
 */
public record DestinationRef(
    String name, boolean local, boolean dropsOldest, @Nullable TableName source) {
  /**
   * Among the configured ones, it keeps the cursors of the derived tables that they do not name.
   */
  public static final DestinationRef ANY_DERIVED =
      new DestinationRef("*", true, false, new TableName("any.source.table"));

  public DestinationRef(String name, boolean local, boolean dropsOldest) {
    this(name, local, dropsOldest, null);
  }

  public DestinationRef(String name, boolean local) {
    this(name, local, false);
  }

  /** A derived table. It goes by its table's name, which no destination can have. */
  public static DestinationRef derived(TableName table, TableName source) {
    return new DestinationRef(table.name(), true, false, source);
  }

  public boolean isDerived() {
    return source != null;
  }
}
