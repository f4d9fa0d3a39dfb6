package io.headwater.core.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.headwater.core.format.AlternateReadings;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.FormatOptions;
import io.headwater.core.format.FormatState;
import io.headwater.core.format.Payload;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Refusal;
import io.headwater.core.testing.TestQueue;
import io.headwater.core.text.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Reads CSV for tests, which spell " as '. */
final class Decoding {
  static final DecodeLimit ROOM = new DecodeLimit(Sizes.MB, 16 * Sizes.MB, 1, Sizes.MB);

  private Decoding() {}

  /** The rows as a table with no known columns gets them, one after another. */
  static String rows(String csv) throws Refusal {
    return rows(csv, "", FormatOptions.NONE);
  }

  static String rows(String csv, String parameters, FormatOptions rules) throws Refusal {
    StringBuilder rows = new StringBuilder();
    for (byte[] record : records(csv, parameters, rules)) {
      rows.append(new String(AlternateReadings.strip(record), UTF_8).replace("\"", "'"));
    }
    return rows.toString();
  }

  static List<byte[]> records(String csv, String parameters, FormatOptions rules) throws Refusal {
    List<byte[]> records = new ArrayList<>();
    CsvDecoder.read(
            new Payload(
                csv.replace('\'', '"').getBytes(UTF_8),
                TestQueue.envelope("d"),
                new ContentType("text/csv;" + parameters),
                rules,
                ROOM,
                FormatState.NONE))
        .forEach(
            (from, offset, length) -> records.add(new JsonSlice(from, offset, length).toBytes()));
    return records;
  }

  static String reason(String csv, String parameters, FormatOptions rules) {
    Refusal refusal = catchThrowableOfType(Refusal.class, () -> rows(csv, parameters, rules));
    return Objects.requireNonNull(refusal, "it was not refused").reason();
  }
}
