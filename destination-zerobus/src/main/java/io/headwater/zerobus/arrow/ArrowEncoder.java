package io.headwater.zerobus.arrow;

import io.headwater.core.destination.Row;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes the rows of one table. Immutable, and it keeps no buffer between calls. */
public final class ArrowEncoder {
  /** How far a batch may outgrow its JSON, since every message describes every column. */
  private static final int OVERHEAD_BYTES = 64 * 1024;

  private final SentColumns columns;

  private ArrowEncoder(SentColumns columns) {
    this.columns = columns;
  }

  /**
   * An encoder for a schema. Throws if Zerobus is not known to take a column as Arrow. Only another
   * gateway has a table that grows, and it gets each row as JSON text.
   */
  public static ArrowEncoder of(TableSchema schema) throws NotEncodableException {
    SentColumns columns = SentColumns.all(schema);
    if (schema.isFixed() && columns.list().isEmpty()) {
      throw new NotEncodableException("the table has no known column that rows may fill");
    }
    // A builder can be made only for a type that Arrow may carry.
    for (Column column : schema.columns()) {
      ColumnBuilder.of(new ColumnPart(column.name(), column.type(), true, new MessageSize()));
    }
    return new ArrowEncoder(columns);
  }

  public TableSchema schema() {
    return columns.schema();
  }

  /** The {@code data_header} of a stream's first message. */
  public byte[] schemaHeader() {
    return SchemaHeader.of(schema().isFixed() ? columns.list() : List.of(JsonRowMessages.COLUMN));
  }

  /**
   * Encodes all the rows in their order, or none. It takes some milliseconds for each megabyte.
   *
   * @param rows as fitted to this schema
   * @return messages of at most 2 MiB before compression, unless they hold a single row. Together
   *     they have at most twice the bytes of the JSON, and 64 KiB more.
   * @throws NotEncodableException with another encoder, if the rows leave many of this one's
   *     columns empty or fill one that it lacks
   */
  public List<ArrowMessage> encode(List<Row> rows) throws NotEncodableException {
    if (!schema().isFixed()) {
      return JsonRowMessages.of(rows);
    }
    requireNoOther(columns.narrowedTo(rows));
    try {
      return messagesOf(rows);
    } catch (NotEncodableException refused) {
      requireNoOther(columns.widenedFor(rows));
      throw refused;
    }
  }

  private void requireNoOther(@Nullable SentColumns other) throws NotEncodableException {
    if (other != null) {
      throw new NotEncodableException(
          "the rows fill other columns than the stream has", new ArrowEncoder(other));
    }
  }

  private List<ArrowMessage> messagesOf(List<Row> rows) throws NotEncodableException {
    List<ArrowMessage> messages = new ArrayList<>();
    long allowance = OVERHEAD_BYTES;
    for (int first = 0; first < rows.size(); ) {
      MessageBuilder builder = new MessageBuilder(columns);
      while (first < rows.size() && builder.add(rows.get(first).json())) {
        allowance += 2L * rows.get(first++).json().length;
      }
      ArrowMessage message = builder.build();
      allowance -= message.bytes();
      if (allowance < 0) {
        throw new NotEncodableException(
            "the rows are much smaller as JSON, since Arrow spends bytes on the columns that they"
                + " leave empty");
      }
      messages.add(message);
    }
    return messages;
  }
}
