package io.headwater.bigquery;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.cloud.bigquery.storage.v1.BQTableSchemaToProtoDescriptor;
import com.google.cloud.bigquery.storage.v1.ProtoSchema;
import com.google.cloud.bigquery.storage.v1.ProtoSchemaConverter;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema.Mode;
import com.google.cloud.bigquery.storage.v1.TableSchema;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.UnsafeByteOperations;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Turns fitted rows into protobuf for one table, straight from the parser. A column's field number
 * is its position from 1, as in Google's descriptor. One thread uses it.
 */
final class RowEncoder {
  /** The most bytes of rows in a request. The rest of 10 MB is for the descriptor and the names. */
  static final int MAX_BYTES = 9_000_000;

  private static final int BUFFER_BYTES = 128;
  private static final JsonParsers JSON =
      new JsonParsers(
          JsonFactory.builder().disable(JsonFactory.Feature.INTERN_FIELD_NAMES).build());

  private final MessageLayout row;
  private final ProtoSchema descriptor;

  /**
   * A row for the wire.
   *
   * @param nulled the columns that have a default, and that the row sets to null
   */
  record Encoded(ByteString bytes, Set<String> nulled) {}

  /** The fields of a row or a STRUCT, and for each the fields within it. */
  private record MessageLayout(
      String path,
      List<TableFieldSchema> fields,
      ColumnType.Struct names,
      List<MessageLayout> within) {
    static MessageLayout of(String path, List<TableFieldSchema> fields) {
      return new MessageLayout(
          path,
          fields,
          new ColumnType.Struct(BigQueryTypes.columns(fields)),
          fields.stream().map(f -> of(path + f.getName() + ".", BigQueryTypes.parts(f))).toList());
    }

    UnfitException misfit(int position, String why) {
      TableFieldSchema field = fields.get(position);
      return new UnfitException(
          "the column %s is %s%s, and its value does not fit: %s"
              .formatted(
                  Text.quote(path + field.getName()),
                  field.getMode() == Mode.REPEATED ? "REPEATED " : "",
                  field.getType(),
                  why));
    }
  }

  RowEncoder(List<TableFieldSchema> fields) {
    this.row = MessageLayout.of("", fields);
    TableSchema written = TableSchema.newBuilder().addAllFields(asWritten(fields)).build();
    try {
      this.descriptor =
          ProtoSchemaConverter.convert(
              BQTableSchemaToProtoDescriptor.convertBQTableSchemaToProtoDescriptor(written));
    } catch (DescriptorValidationException e) {
      throw new IllegalArgumentException("the table's columns make no protobuf message", e);
    }
  }

  /** The wire schema: times as microseconds, unknown types as text, defaulted columns optional. */
  private static List<TableFieldSchema> asWritten(List<TableFieldSchema> fields) {
    List<TableFieldSchema> written = new ArrayList<>();
    for (TableFieldSchema field : fields) {
      TableFieldSchema.Builder copy =
          field.toBuilder()
              .clearTimestampPrecision()
              .clearFields()
              .addAllFields(asWritten(field.getFieldsList()));
      if (field.getType() == TableFieldSchema.Type.UNRECOGNIZED) {
        copy.setType(TableFieldSchema.Type.STRING);
      }
      if (field.getMode() != Mode.REPEATED
          && (field.getMode() != Mode.REQUIRED || BigQueryTypes.hasDefault(field))) {
        copy.setMode(Mode.NULLABLE);
      }
      written.add(copy.build());
    }
    return written;
  }

  ProtoSchema descriptor() {
    return descriptor;
  }

  Encoded encode(byte[] json) throws UnfitException {
    try (JsonParser in = JSON.createParser(json)) {
      if (in.nextToken() != JsonToken.START_OBJECT) {
        throw new UnfitException("the row is not a JSON object");
      }
      Set<String> nulled = new HashSet<>();
      return new Encoded(message(in, row, nulled), nulled);
    } catch (IOException e) {
      throw new UnfitException("the row is not JSON, or has a number or a name that is too long");
    }
  }

  private ByteString message(JsonParser in, MessageLayout message, Set<String> nulled)
      throws IOException, UnfitException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(BUFFER_BYTES);
    CodedOutputStream out = CodedOutputStream.newInstance(bytes, BUFFER_BYTES);
    BitSet seen = new BitSet();
    while (in.nextToken() == JsonToken.FIELD_NAME) {
      int position = message.names().positionOf(in.currentName());
      if (position < 0) {
        throw new UnfitException(
            "the table has no column for the field "
                + Text.quote(message.path() + in.currentName()));
      }
      if (seen.get(position)) {
        throw message.misfit(position, "two fields are for it");
      }
      seen.set(position);
      TableFieldSchema field = message.fields().get(position);
      if (in.nextToken() != JsonToken.VALUE_NULL) {
        field(in, message, position, out);
      } else if (field.getMode() == Mode.REQUIRED) {
        throw message.misfit(position, "it is null, and the column is REQUIRED");
      } else if (BigQueryTypes.hasDefault(field)) {
        nulled.add(field.getName());
      }
    }
    for (int position : message.names().required()) {
      if (!seen.get(position)) {
        throw message.misfit(position, "it is missing, and the column is REQUIRED");
      }
    }
    out.flush();
    return UnsafeByteOperations.unsafeWrap(bytes.toByteArray());
  }

  private void field(JsonParser in, MessageLayout message, int position, CodedOutputStream out)
      throws IOException, UnfitException {
    if (message.fields().get(position).getMode() != Mode.REPEATED) {
      value(in, message, position, out);
    } else if (in.currentToken() == JsonToken.START_ARRAY) {
      while (in.nextToken() != JsonToken.END_ARRAY) {
        value(in, message, position, out);
      }
    } else {
      throw message.misfit(position, "it is not an array");
    }
  }

  private void value(JsonParser in, MessageLayout message, int position, CodedOutputStream out)
      throws IOException, UnfitException {
    MessageLayout within = message.within().get(position);
    if (within.fields().isEmpty()) {
      try {
        ScalarEncoder.write(in, message.fields().get(position), position + 1, out);
      } catch (UnfitException bad) {
        throw message.misfit(position, bad.reason());
      }
    } else if (in.currentToken() == JsonToken.START_OBJECT) {
      // Only a table's own columns have defaults.
      out.writeBytes(position + 1, message(in, within, new HashSet<>()));
    } else {
      throw message.misfit(position, "it is not an object");
    }
    if (out.getTotalBytesWritten() > MAX_BYTES) {
      throw new UnfitException(
          "encoded for BigQuery, the row is larger than " + MAX_BYTES + " bytes");
    }
  }
}
