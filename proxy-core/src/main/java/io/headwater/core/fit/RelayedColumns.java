package io.headwater.core.fit;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.destination.Row;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.shape.UnfitException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/** Keeps the system columns that another gateway has filled, if the config trusts that gateway. */
public final class RelayedColumns {
  /** Marks the records of such a gateway. */
  public static final Header HEADER = Header.of(":relayed", "");

  private RelayedColumns() {}

  /**
   * The system columns that a row's sender gave it. A gateway replaces these before it writes to
   * another, which would trust them as that gateway's own.
   */
  public static Set<SystemColumn> sentIn(Row row) throws UnfitException {
    Set<SystemColumn> sent = EnumSet.noneOf(SystemColumn.class);
    try {
      JsonSlice.of(row.json())
          .forEach(
              (name, value) -> Optional.ofNullable(SystemColumn.named(name)).ifPresent(sent::add));
    } catch (UncheckedIOException e) {
      throw new UnfitException("the row is not valid JSON");
    }
    return sent;
  }

  /** Takes the columns that a relayed row has already out of {@code toFill}. */
  static ShapedRecord keep(ShapedRecord shaped, Set<SystemColumn> toFill) throws UnfitException {
    Envelope envelope = shaped.record().envelope();
    // On other protocols a sender chooses the headers.
    if (!envelope.sender().protocol().equals(Protocol.GRPC)
        || !envelope.headers().contains(HEADER)) {
      return shaped;
    }
    Row row = shaped.row();
    Set<String> times = row.timestampFields();
    try (JsonParser parser = JsonParsers.CHECKED.createParser(row.json())) {
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        SystemColumn column = SystemColumn.named(name);
        JsonToken value = parser.nextToken();
        if (column != null && value != JsonToken.VALUE_NULL) {
          toFill.remove(column);
        }
        if (column == SystemColumn.HW_RECEIVED_AT && value == JsonToken.VALUE_NUMBER_INT) {
          times = RowMaker.with(times, name);
        }
        parser.skipChildren();
      }
    } catch (IOException e) {
      throw new UnfitException("the row is not valid JSON");
    }
    return shaped.withRow(new Row(row.json(), times));
  }
}
