package io.headwater.grpc.arrow;

import static io.headwater.core.model.Refusal.undecodable;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.arrow.VariantTypes;
import io.headwater.core.json.JsonText;
import io.headwater.core.json.Utf8;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Refusal;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import io.headwater.grpc.arrow.ArrowField.FieldType;
import io.headwater.grpc.arrow.ArrowField.Layout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Schema;

/** Reads and checks one schema. */
final class SchemaReader {
  /**
   * The bound on a schema's memory. It counts each use of a field, since FlatBuffers lets many
   * parents share one child, and a small message could otherwise describe billions.
   */
  static final int MAX_HEAP_BYTES = 2 * Sizes.MB;

  static final int MAX_NAME_BYTES = Sizes.KB;

  private static final int FIELD_HEAP_BYTES = 160;
  private static final int MAX_PATH_CHARS = 200;
  private static final int MAX_METADATA_PAIRS = 32;
  private static final ByteBuffer EXTENSION_KEY = UTF_8.encode("ARROW:extension:name");
  private static final ByteBuffer VARIANT_EXTENSION = UTF_8.encode("arrow.parquet.variant");
  private static final List<String> VARIANT_FIELDS =
      List.of(VariantTypes.METADATA_FIELD, VariantTypes.VALUE_FIELD);

  private final int maxDepth;
  private int heapBytes;

  SchemaReader(Limits limits) {
    this.maxDepth = Math.min(limits.nestingDepth(), ArrowSchema.MAX_DEPTH);
  }

  ArrowSchema read(Message message) throws Refusal {
    if (message.headerType() != MessageHeader.Schema
        || !(message.header(new Schema()) instanceof Schema schema)) {
      throw undecodable("a stream's first message must be its Arrow schema");
    } else if (schema.endianness() != Endianness.Little) {
      throw undecodable("the schema is big-endian, and only little-endian Arrow is supported");
    } else if (schema.fieldsLength() <= 0) {
      throw undecodable("the schema has no columns");
    }
    List<ArrowField> columns = new ArrayList<>();
    for (int i = 0; i < schema.fieldsLength(); i++) {
      columns.add(field(schema.fields(i), "", 1, false));
    }
    requireDistinct(columns, "");
    FieldType row = FieldType.of(Layout.STRUCT, 0);
    return new ArrowSchema(new ArrowField("", new byte[0], row, List.copyOf(columns)), heapBytes);
  }

  /**
   * Reads a field with all that is in it.
   *
   * @param depth the levels of JSON round its values
   * @param isEntries whether it is a map's struct of key and value, which is no level of its own
   */
  private ArrowField field(Field field, String prefix, int depth, boolean isEntries)
      throws Refusal {
    String name = nameOf(field, prefix);
    byte[] key = (JsonText.quote(name) + ":").getBytes(UTF_8);
    String path = Text.shorten(prefix + name, MAX_PATH_CHARS);
    heapBytes += FIELD_HEAP_BYTES + 2 * key.length;
    if (heapBytes > MAX_HEAP_BYTES) {
      throw new Refusal(
          Refusal.Kind.TOO_LARGE,
          "the schema's fields take over " + Sizes.format(MAX_HEAP_BYTES) + " of memory");
    } else if (field.dictionary() != null) {
      throw refusal(path, "is dictionary-encoded, which is not supported: send its plain values");
    }
    FieldType type = ArrowTypes.of(field);
    if (type == null || (isEntries && type.layout() != Layout.STRUCT)) {
      throw refusal(path, "is an Arrow " + ArrowTypes.nameOf(field) + ", which is not supported");
    } else if (!type.layout().isNested()) {
      return new ArrowField(name, key, type, List.of());
    }
    int inner = isEntries ? depth : depth + 1;
    if (inner > maxDepth) {
      throw refusal(path, "nests deeper than " + maxDepth + " levels");
    }
    List<ArrowField> children = new ArrayList<>();
    for (int i = 0; i < field.childrenLength(); i++) {
      children.add(field(field.children(i), path + ".", inner, type.layout() == Layout.MAP));
    }
    if (isEntries) {
      requireEntries(children, path);
    } else if (type.layout() == Layout.STRUCT) {
      requireDistinct(children, path + ".");
      if (isVariant(field, children, path)) {
        type = FieldType.of(Layout.VARIANT, 0).declaredAs(ColumnType.Scalar.VARIANT);
      }
    } else if (children.size() != 1) {
      throw refusal(path, "is a list or a map, and must have one child");
    }
    return new ArrowField(name, key, type, List.copyOf(children));
  }

  private static String nameOf(Field field, String prefix) throws Refusal {
    ByteBuffer sent = field.nameAsByteBuffer();
    if (sent == null) {
      return "";
    }
    byte[] bytes = new byte[Math.min(sent.remaining(), MAX_NAME_BYTES + 1)];
    sent.get(bytes);
    String name = new String(bytes, UTF_8);
    if (bytes.length > MAX_NAME_BYTES) {
      throw refusal(prefix + name, "has a name of over " + MAX_NAME_BYTES + " bytes");
    } else if (Utf8.firstInvalid(bytes) >= 0) {
      throw refusal(prefix + name, "has a name that is not UTF-8");
    }
    return name;
  }

  /** Zerobus leaves the extension's marker out, so the two fields alone must show a variant. */
  private static boolean isVariant(Field struct, List<ArrowField> children, String path)
      throws Refusal {
    List<ArrowField> byName =
        children.stream().sorted(Comparator.comparing(ArrowField::name)).toList();
    boolean hasItsFields =
        byName.stream().map(ArrowField::name).toList().equals(VARIANT_FIELDS)
            && children.stream()
                .map(ArrowField::layout)
                .allMatch(layout -> layout == Layout.BINARY || layout == Layout.BINARY_VIEW);
    if (isMarkedAsVariant(struct)) {
      if (!hasItsFields) {
        throw refusal(path, "is a shredded VARIANT: send only its metadata and value, as binary");
      }
      return true;
    }
    return hasItsFields && !struct.children(children.indexOf(byName.get(0))).nullable();
  }

  private static boolean isMarkedAsVariant(Field field) {
    for (int i = 0; i < Math.min(field.customMetadataLength(), MAX_METADATA_PAIRS); i++) {
      if (EXTENSION_KEY.equals(field.customMetadata(i).keyAsByteBuffer())) {
        return VARIANT_EXTENSION.equals(field.customMetadata(i).valueAsByteBuffer());
      }
    }
    return false;
  }

  private static void requireEntries(List<ArrowField> fields, String path) throws Refusal {
    if (fields.size() != 2) {
      throw refusal(path, "holds a map's entries, and must have a key and a value");
    } else if (fields.get(0).layout().isNested()) {
      throw refusal(path, "has keys of a nested type, which JSON cannot hold");
    }
  }

  private static void requireDistinct(List<ArrowField> fields, String prefix) throws Refusal {
    Set<String> names = new HashSet<>();
    for (ArrowField field : fields) {
      if (!names.add(field.name())) {
        throw refusal(prefix + field.name(), "comes twice");
      }
    }
  }

  static Refusal refusal(String column, String clause) {
    return undecodable("the column " + Text.quote(column) + " " + clause);
  }
}
