package io.headwater.bigquery;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.cloud.bigquery.storage.v1.BigDecimalByteStringEncoder;
import com.google.cloud.bigquery.storage.v1.CivilTimeEncoder;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import io.headwater.core.json.Utf8;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.time.EpochMicros;
import io.headwater.core.value.Decimals;
import io.headwater.core.value.NumberSyntax;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Set;

/**
 * Writes one JSON value in the wire type that Google's descriptor gives its column. It refuses what
 * BigQuery would round or wrap.
 */
final class ScalarEncoder {
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final int MAX_NUMBER_CHARS = 1000;
  private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

  private ScalarEncoder() {}

  static void write(JsonParser in, TableFieldSchema field, int number, CodedOutputStream out)
      throws IOException, UnfitException {
    switch (field.getType()) {
      case INT64 -> out.writeInt64(number, whole(in));
      case DOUBLE -> out.writeDouble(number, floating(in));
      case BOOL -> {
        require(in.currentToken().isBoolean(), "it is not true or false");
        out.writeBool(number, in.getBooleanValue());
      }
      case BYTES -> out.writeByteArray(number, bytes(in));
      case NUMERIC, BIGNUMERIC -> out.writeBytes(number, decimal(in, field));
      case DATE -> out.writeInt32(number, (int) inYears(whole(in), 1));
      case TIMESTAMP -> out.writeInt64(number, inYears(whole(in), EpochMicros.PER_DAY));
      case DATETIME -> out.writeInt64(number, dateTime(inYears(whole(in), EpochMicros.PER_DAY)));
      case TIME -> out.writeInt64(number, timeOfDay(text(in)));
      default -> out.writeString(number, text(in));
    }
  }

  private static String text(JsonParser in) throws IOException, UnfitException {
    require(in.currentToken() == JsonToken.VALUE_STRING, "it is not a string");
    String text = in.getText();
    // Protobuf would write a question mark for a lone surrogate.
    require(Utf8.firstLoneSurrogate(text) < 0, "it holds half of a surrogate pair");
    return text;
  }

  private static long whole(JsonParser in) throws IOException, UnfitException {
    require(in.currentToken() == JsonToken.VALUE_NUMBER_INT, "it is not a whole number");
    require(in.getNumberType() != JsonParser.NumberType.BIG_INTEGER, "it is out of range");
    return in.getLongValue();
  }

  private static double floating(JsonParser in) throws IOException, UnfitException {
    if (in.currentToken() == JsonToken.VALUE_STRING && NOT_FINITE.contains(in.getText())) {
      return Double.parseDouble(in.getText());
    }
    require(in.currentToken().isNumeric(), "it is not a number");
    double value = in.getDoubleValue();
    require(
        Double.isFinite(value) && (value != 0 || NumberSyntax.ZERO.matches(in.getText())),
        "it is out of range");
    return value;
  }

  private static byte[] bytes(JsonParser in) throws IOException, UnfitException {
    try {
      return Base64.getDecoder().decode(text(in));
    } catch (IllegalArgumentException e) {
      throw new UnfitException("it is not base64");
    }
  }

  private static ByteString decimal(JsonParser in, TableFieldSchema field)
      throws IOException, UnfitException {
    require(in.getTextLength() <= MAX_NUMBER_CHARS, "it has too many digits");
    ColumnType.Decimal type = BigQueryTypes.decimal(field);
    try {
      BigDecimal value = new BigDecimal(in.getText()).stripTrailingZeros();
      require(value.scale() <= type.scale(), "it would be rounded");
      require(Decimals.wholeDigits(value) <= type.precision() - type.scale(), "it is out of range");
      return field.getType() == TableFieldSchema.Type.NUMERIC
          ? BigDecimalByteStringEncoder.encodeToNumericByteString(value)
          : BigDecimalByteStringEncoder.encodeToBigNumericByteString(value);
    } catch (NumberFormatException e) {
      throw new UnfitException("it is not a number");
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new UnfitException("it is out of range");
    }
  }

  private static long inYears(long sinceEpoch, long unitsPerDay) throws UnfitException {
    long day = Math.floorDiv(sinceEpoch, unitsPerDay);
    require(day >= FIRST_DAY && day <= LAST_DAY, "it is not in the years 1 to 9999");
    return sinceEpoch;
  }

  private static long dateTime(long micros) {
    return CivilTimeEncoder.encodePacked64DatetimeMicrosLocalDateTime(EpochMicros.toUtc(micros));
  }

  private static long timeOfDay(String text) throws UnfitException {
    try {
      LocalTime time = LocalTime.parse(text.strip());
      require(time.equals(time.truncatedTo(ChronoUnit.MICROS)), "it is finer than a microsecond");
      return CivilTimeEncoder.encodePacked64TimeMicrosLocalTime(time);
    } catch (DateTimeException e) {
      throw new UnfitException("it is not a time of day such as 13:45:30.25");
    }
  }

  private static void require(boolean condition, String otherwise) throws UnfitException {
    if (!condition) {
      throw new UnfitException(otherwise);
    }
  }
}
