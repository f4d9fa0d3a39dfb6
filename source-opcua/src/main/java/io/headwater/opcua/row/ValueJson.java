package io.headwater.opcua.row;

import static com.google.common.base.CaseFormat.LOWER_CAMEL;
import static com.google.common.base.CaseFormat.UPPER_CAMEL;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.collect.ImmutableMap;
import io.headwater.core.json.JsonText;
import io.headwater.core.limits.BoundedOutput;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.Map;
import org.eclipse.milo.opcua.sdk.core.types.DynamicOptionSetType;
import org.eclipse.milo.opcua.sdk.core.types.DynamicStructType;
import org.eclipse.milo.opcua.sdk.core.types.DynamicUnionType;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.types.UaEnumeratedType;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExtensionObject;
import org.eclipse.milo.opcua.stack.core.types.builtin.Matrix;
import org.eclipse.milo.opcua.stack.core.types.builtin.OptionSetUInteger;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.jspecify.annotations.Nullable;

/** Writes an array or a structure as JSON. */
final class ValueJson {
  private static final int MAX_DEPTH = 64;

  private final StructureDecoder structures;
  private final JsonGenerator out;

  private ValueJson(StructureDecoder structures, JsonGenerator out) {
    this.structures = structures;
    this.out = out;
  }

  /** The JSON, or null if it is too long or too deep. */
  static @Nullable String of(Object value, StructureDecoder structures, int maxBytes)
      throws UaException {
    BoundedOutput bytes = new BoundedOutput(maxBytes);
    try {
      JsonGenerator generator = JsonText.generator(bytes);
      new ValueJson(structures, generator).write(value);
      generator.close();
    } catch (IOException pastALimit) {
      return null;
    }
    return new String(bytes.toArray(), UTF_8);
  }

  private void write(@Nullable Object value) throws IOException, UaException {
    String text = value == null ? null : ValueText.ofScalar(value);
    if (out.getOutputContext().getNestingDepth() > MAX_DEPTH) {
      throw new IOException("too deep");
    } else if (value == null) {
      out.writeNull();
    } else if (text == null) {
      writeComposite(value);
    } else if (value instanceof Boolean || ValueText.isFiniteNumber(value)) {
      out.writeRawValue(text);
    } else {
      out.writeString(text);
    }
  }

  private void writeComposite(Object value) throws IOException, UaException {
    if (value.getClass().isArray()) {
      writeArray(value, new int[] {Array.getLength(value)}, 0, 0);
    } else if (value instanceof Matrix matrix) {
      Object elements = matrix.getElements();
      if (elements == null) {
        out.writeNull();
      } else {
        writeArray(elements, matrix.getDimensions(), 0, 0);
      }
    } else if (value instanceof Variant variant) {
      write(variant.value());
    } else if (value instanceof DataValue inner) {
      write(inner.statusCode().isBad() ? null : inner.value());
    } else if (value instanceof UaEnumeratedType choice) {
      out.writeNumber(choice.getValue());
    } else if (value instanceof OptionSetUInteger<?> bits) {
      write(bits.getValue());
    } else if (value instanceof ExtensionObject encoded) {
      writeEncoded(encoded);
    } else {
      writeObject(membersOf(value));
    }
  }

  /** Writes one dimension of a flat array, and returns the index of the next element. */
  private int writeArray(Object flat, int[] dimensions, int level, int first)
      throws IOException, UaException {
    if (level > MAX_DEPTH) {
      throw new IOException("too deep");
    }
    int next = first;
    out.writeStartArray();
    for (int i = 0; i < dimensions[level]; i++) {
      if (level + 1 < dimensions.length) {
        next = writeArray(flat, dimensions, level + 1, next);
      } else {
        write(Array.get(flat, next++));
      }
    }
    out.writeEndArray();
    return next;
  }

  private void writeEncoded(ExtensionObject encoded) throws IOException, UaException {
    Object decoded = encoded.isNull() ? null : structures.decode(encoded);
    if (decoded != null || encoded.isNull()) {
      write(decoded);
    } else {
      writeObject(
          ImmutableMap.of("TypeId", encoded.getEncodingOrTypeId(), "Body", encoded.getBody()));
    }
  }

  private void writeObject(Map<String, ?> members) throws IOException, UaException {
    out.writeStartObject();
    for (Map.Entry<String, ?> member : members.entrySet()) {
      out.writeFieldName(member.getKey());
      write(member.getValue());
    }
    out.writeEndObject();
  }

  private static Map<String, ?> membersOf(Object structure) {
    if (structure instanceof DynamicStructType own) {
      return own.getMembers();
    }
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    if (structure instanceof DynamicUnionType union) {
      union.getValue().ifPresent(chosen -> members.put(chosen.fieldName(), chosen.fieldValue()));
    } else if (structure instanceof DynamicOptionSetType options) {
      members.put("Value", options.getValue());
      members.put("ValidBits", options.getValidBits());
    } else {
      addFields(structure, structure.getClass(), members);
    }
    return members;
  }

  /** Milo has a class for each of the standard's structures, with a field for each member. */
  private static void addFields(
      Object structure, Class<?> type, Map<String, @Nullable Object> members) {
    if (type.getSuperclass() != null) {
      addFields(structure, type.getSuperclass(), members);
    }
    for (Field field : type.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        field.setAccessible(true);
        try {
          members.put(LOWER_CAMEL.to(UPPER_CAMEL, field.getName()), field.get(structure));
        } catch (IllegalAccessException e) {
          throw new IllegalStateException(e);
        }
      }
    }
  }
}
