package io.headwater.grpc.zerobus;

import static io.headwater.core.model.Refusal.undecodable;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto.Label;
import com.google.protobuf.WireFormat;
import com.google.protobuf.WireFormat.FieldType;
import com.google.protobuf.WrappersProto;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A message type that a stream's descriptor declares. An SDK sends the descriptor with no file
 * around it, so the package in its type names is not known, and protobuf's own classes cannot link
 * it.
 */
final class MessageType {
  private static final int MAX_DESCRIPTOR_BYTES = 256 * Sizes.KB;
  private static final int MAX_NAME_CHARS = 512;

  private final Kind kind;
  private final Map<Integer, Field> byNumber = new HashMap<>();
  private final List<Field> neverNull = new ArrayList<>();

  private enum Kind {
    PLAIN,
    MAP_ENTRY,
    WRAPPER
  }

  /** A field, whose {@code message} is null unless its type is one. */
  record Field(
      String name, int number, FieldType type, Label label, @Nullable MessageType message) {
    boolean isRepeated() {
      return label == Label.LABEL_REPEATED;
    }

    boolean isNumber() {
      return type.getWireType() != WireFormat.WIRETYPE_LENGTH_DELIMITED;
    }

    boolean isMap() {
      return isRepeated() && message != null && message.kind == Kind.MAP_ENTRY;
    }
  }

  private record Declared(DescriptorProto proto, MessageType type, ProtoSyntax syntax) {}

  private MessageType(Kind kind) {
    this.kind = kind;
  }

  /** Reads a descriptor, as of the {@code assumed} syntax unless it shows its own. */
  static MessageType read(ProtoView descriptor, Supplier<ProtoSyntax> assumed) throws Refusal {
    if (descriptor.length() > MAX_DESCRIPTOR_BYTES) {
      String reason = "the descriptor is over the limit of " + MAX_DESCRIPTOR_BYTES + " bytes";
      throw new Refusal(Refusal.Kind.TOO_LARGE, reason);
    }
    DescriptorProto root;
    try {
      root = DescriptorProto.parseFrom(descriptor.toArray());
    } catch (IOException e) {
      throw undecodable("the descriptor is not a DescriptorProto");
    }
    if (root.getFieldCount() == 0) {
      throw undecodable("a protobuf stream needs a descriptor with fields");
    }
    Map<String, Declared> byName = new HashMap<>();
    ProtoSyntax shown = ProtoSyntax.of(root);
    MessageType type =
        declare("", root, shown == ProtoSyntax.UNKNOWN ? assumed.get() : shown, byName);
    for (Map.Entry<String, Declared> each : byName.entrySet()) {
      each.getValue().type().link(each.getKey(), each.getValue(), byName);
    }
    return type;
  }

  @Nullable Field field(int number) {
    return byNumber.get(number);
  }

  boolean isWrapper() {
    return kind == Kind.WRAPPER;
  }

  /** The required fields, and those that are empty or zero if they are not sent. */
  List<Field> neverNull() {
    return neverNull;
  }

  /** The type inside a wrapper such as DoubleValue, which descriptors name but lack; or null. */
  static @Nullable FieldType wrappedType(String typeName) {
    String fullName = typeName.startsWith(".") ? typeName.substring(1) : typeName;
    return WrappersProto.getDescriptor().getMessageTypes().stream()
        .filter(wrapper -> wrapper.getFullName().equals(fullName))
        .map(wrapper -> wrapper.findFieldByNumber(1).getLiteType())
        .findFirst()
        .orElse(null);
  }

  private static MessageType declare(
      String scope, DescriptorProto proto, ProtoSyntax outer, Map<String, Declared> all)
      throws Refusal {
    ProtoSyntax syntax = ProtoSyntax.of(proto).or(outer);
    String name = requireShortName(scope + "." + proto.getName());
    MessageType type =
        new MessageType(proto.getOptions().getMapEntry() ? Kind.MAP_ENTRY : Kind.PLAIN);
    if (all.put(name, new Declared(proto, type, syntax)) != null) {
      throw undecodable("the descriptor has the message " + Text.quote(name) + " twice");
    }
    for (DescriptorProto nested : proto.getNestedTypeList()) {
      declare(name, nested, syntax, all);
    }
    return type;
  }

  private void link(String name, Declared self, Map<String, Declared> all) throws Refusal {
    Set<String> names = new HashSet<>();
    for (FieldDescriptorProto declared : self.proto().getFieldList()) {
      String shown = Text.quote(declared.getName());
      if (!declared.hasType() || declared.getType() == FieldDescriptorProto.Type.TYPE_GROUP) {
        throw undecodable("the descriptor's field " + shown + " is a group or has no type");
      }
      String fieldName = requireShortName(declared.getName());
      FieldType type = FieldType.valueOf(declared.getType().name().substring("TYPE_".length()));
      MessageType message = type == FieldType.MESSAGE ? resolve(name, declared, all) : null;
      Field field = new Field(fieldName, declared.getNumber(), type, declared.getLabel(), message);
      if (!names.add(field.name()) || byNumber.put(field.number(), field) != null) {
        throw undecodable("the descriptor has the name or number of " + shown + " twice");
      }
      if (field.label() != Label.LABEL_OPTIONAL || self.syntax().omitsZeroOf(declared)) {
        neverNull.add(field);
      }
    }
    Field key = byNumber.get(1);
    if (kind == Kind.MAP_ENTRY
        && (key == null || key.message() != null || !byNumber.containsKey(2))) {
      throw undecodable("the map entry " + Text.quote(name) + " lacks a key or a value");
    }
  }

  private static MessageType resolve(
      String scope, FieldDescriptorProto field, Map<String, Declared> all) throws Refusal {
    String wanted = requireShortName(field.getTypeName());
    FieldType wrapped = wrappedType(wanted);
    if (wrapped != null) {
      MessageType wrapper = new MessageType(Kind.WRAPPER);
      wrapper.byNumber.put(1, new Field(field.getName(), 1, wrapped, Label.LABEL_OPTIONAL, null));
      return wrapper;
    }
    Declared found = null;
    if (!wanted.startsWith(".")) {
      for (int end = scope.length();
          found == null && end >= 0;
          end = scope.lastIndexOf('.', end - 1)) {
        found = all.get(scope.substring(0, end) + "." + wanted);
      }
    }
    // Try without the leading parts of the name, which may be the package.
    for (int dot = wanted.indexOf('.');
        found == null && dot >= 0;
        dot = wanted.indexOf('.', dot + 1)) {
      found = all.get(wanted.substring(dot));
    }
    if (found == null) {
      throw undecodable(
          "the descriptor lacks %s, the type of %s: nest it in the record's message"
              .formatted(Text.quote(wanted), Text.quote(field.getName())));
    }
    return found.type();
  }

  private static String requireShortName(String name) throws Refusal {
    if (name.length() > MAX_NAME_CHARS) {
      throw undecodable("the descriptor has a name of over " + MAX_NAME_CHARS + " characters");
    }
    return name;
  }
}
