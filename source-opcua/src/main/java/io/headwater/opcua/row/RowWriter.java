package io.headwater.opcua.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.json.JsonText;
import io.headwater.core.text.Sizes;
import io.headwater.opcua.config.NodeAddress;
import io.headwater.opcua.config.OpcUaSettings.TimeFrom;
import io.headwater.opcua.session.Session;
import io.headwater.opcua.session.StatusNames;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExtensionObject;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.ULong;
import org.jspecify.annotations.Nullable;

/** Writes a row for each change. Only a finite number goes into {@code value}. */
public final class RowWriter {
  /** The JSON of all the arrays and structures in one message. */
  private static final int MAX_JSON_BYTES = 6 * Sizes.MB;

  private final StructureDecoder structures;
  private final TimeFrom timeFrom;
  private final MachineClock clock;
  private int jsonBytesLeft;

  /**
   * A node's new value or status.
   *
   * @param mayRepeat whether the server may only be sending its present value again
   */
  public record Change(String name, NodeAddress node, DataValue value, boolean mayRepeat) {}

  /**
   * The rows of one message.
   *
   * @param cut how many lack their value, for its size
   */
  public record Rows(List<byte[]> json, int cut) {
    public static final Rows NONE = new Rows(List.of(), 0);
  }

  public RowWriter(Session session, TimeFrom timeFrom, MachineClock clock) {
    this.structures = new StructureDecoder(session);
    this.timeFrom = timeFrom;
    this.clock = clock;
  }

  /** May read a structure's definition from the server. */
  public Rows write(List<Change> changes) throws UaException {
    long receiptMicros = clock.now().wallMicros();
    List<byte[]> rows = new ArrayList<>(changes.size());
    jsonBytesLeft = MAX_JSON_BYTES;
    int cut = 0;
    for (Change change : changes) {
      DataValue reading = change.value();
      StringBuilder row = new StringBuilder(160);
      JsonText.quote(change.name(), row.append("{\"name\":"));
      JsonText.quote(change.node().text(), row.append(",\"node_id\":"));
      row.append(",\"time\":").append(micros(reading, receiptMicros));
      // The standard says to ignore a value whose status is bad. It is often the last good one.
      String value = reading.statusCode().isBad() ? "" : valueMembers(reading.value().value());
      row.append(",\"status\":\"");
      if (value == null) {
        row.append("BadEncodingLimitsExceeded\"");
        cut++;
      } else {
        row.append(StatusNames.of(reading.statusCode())).append('"').append(value);
      }
      rows.add(row.append('}').toString().getBytes(UTF_8));
    }
    return new Rows(rows, cut);
  }

  /** The row's last members, each after a comma. Null if the value is too large. */
  private @Nullable String valueMembers(@Nullable Object value) throws UaException {
    if (value == null || (value instanceof ExtensionObject encoded && encoded.isNull())) {
      return "";
    }
    String text = ValueText.ofScalar(value);
    if (text == null) {
      text = ValueJson.of(value, structures, jsonBytesLeft);
      if (text == null) {
        // Otherwise each further value could cost as much time again.
        jsonBytesLeft /= 2;
        return null;
      }
      jsonBytesLeft -= text.length();
    } else if (value instanceof Boolean) {
      return ",\"bool_value\":" + text;
    } else if (ValueText.isFiniteNumber(value)) {
      return ",\"value\":" + text + (isRoundedAsDouble(value, text) ? stringValue(text) : "");
    }
    return stringValue(text);
  }

  private static String stringValue(String text) {
    return ",\"string_value\":" + JsonText.quote(text);
  }

  private static boolean isRoundedAsDouble(Object number, String digits) {
    return (number instanceof Long || number instanceof ULong)
        && new BigDecimal(digits).compareTo(new BigDecimal(Double.parseDouble(digits))) != 0;
  }

  private long micros(DataValue reading, long receiptMicros) {
    Instant time = timeFrom == TimeFrom.SOURCE ? ifSet(reading.sourceTime()) : null;
    if (time == null && timeFrom != TimeFrom.RECEIPT) {
      time = ifSet(reading.serverTime());
    }
    return time == null ? receiptMicros : time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
  }

  private static @Nullable Instant ifSet(@Nullable DateTime time) {
    Instant instant = time == null ? null : ValueText.instantOf(time);
    return instant != null && ValueText.isSet(instant) ? instant : null;
  }
}
