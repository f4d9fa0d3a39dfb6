package io.headwater.core.format.sparkplug;

import io.headwater.core.format.sparkplug.SparkplugValues.BoundedJsonArray;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoView.Visitor;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One metric of a Sparkplug B payload, and its columns. A field with no column of its own goes into
 * {@code properties} under a name that begins with {@code hw_}, so that no table must change.
 */
final class SparkplugMetric {
  static final int NAME = 1;
  private static final int ALIAS = 2;
  static final int TIMESTAMP = 3;
  static final int DATATYPE = 4;
  private static final int IS_HISTORICAL = 5;
  private static final int IS_TRANSIENT = 6;
  private static final int IS_NULL = 7;
  private static final int METADATA = 8;
  private static final int PROPERTIES = 9;
  private static final int INT_VALUE = 10;
  private static final int LONG_VALUE = 11;
  static final int BOOLEAN_VALUE = 14;
  private static final int STRING_VALUE = 15;
  private static final int BYTES_VALUE = 16;
  private static final int DATASET_VALUE = 17;
  private static final int TEMPLATE_VALUE = 18;
  private static final int EXTENSION_VALUE = 19;

  private static final int TEMPLATE_VERSION = 1;
  private static final int TEMPLATE_METRICS = 2;
  private static final int TEMPLATE_PARAMETERS = 3;
  private static final int TEMPLATE_REF = 4;
  private static final int TEMPLATE_IS_DEFINITION = 5;

  private static final int PARAMETER_TYPE = 2;
  private static final int PARAMETER_INT_VALUE = 3;
  private static final int PARAMETER_EXTENSION = 9;

  private static final int MAX_TEMPLATE_DEPTH = 16;
  private static final int MAX_NAME_CHARS = 1000;
  private static final JsonSlice TRUE = JsonSlice.of("true");

  private final ProtoView fields;
  private final @Nullable ProtoView template;
  private final boolean isHistorical;
  private final SparkplugValues values;

  SparkplugMetric(ProtoView fields, SparkplugValues values) throws IOException {
    this.fields = fields;
    this.isHistorical = fields.varint(IS_HISTORICAL) != 0;
    this.template = fields.has(TEMPLATE_VALUE) ? fields.value(TEMPLATE_VALUE) : null;
    this.values = values;
  }

  static String join(String parent, String name) throws Refusal {
    if (parent.length() + name.length() > MAX_NAME_CHARS) {
      throw Refusal.undecodable("a metric's name has more than " + MAX_NAME_CHARS + " characters");
    }
    return parent + name;
  }

  String name() throws IOException {
    return SparkplugValues.utf8(fields.value(NAME));
  }

  boolean hasAlias() throws IOException {
    return fields.has(ALIAS);
  }

  long alias() throws IOException {
    return fields.varint(ALIAS);
  }

  int type() throws IOException {
    return (int) fields.varint(DATATYPE);
  }

  long millis() throws IOException {
    return fields.varint(TIMESTAMP);
  }

  String text() throws IOException {
    return SparkplugValues.utf8(fields.value(STRING_VALUE));
  }

  long integer() throws IOException {
    return fields.varint(INT_VALUE) | fields.varint(LONG_VALUE);
  }

  /** Whether the metric's integer would be negative in some type, so that the type is needed. */
  boolean mayBeNegative() throws IOException {
    return integer() >>> 7 != 0;
  }

  /** Whether the metric is a template instance, whose members are readings. */
  boolean isInstance() throws IOException {
    return template != null && template.varint(TEMPLATE_IS_DEFINITION) == 0;
  }

  boolean namesItsTemplate() throws IOException {
    return template != null && (template.has(TEMPLATE_REF) || template.has(TEMPLATE_VERSION));
  }

  boolean saysMoreThanItsMembers() throws IOException {
    return fields.has(PROPERTIES)
        || fields.has(METADATA)
        || template == null
        || !(template.has(TEMPLATE_METRICS) || template.has(TEMPLATE_PARAMETERS));
  }

  /** Visits a template's members and parameters. {@code depth} counts enclosing templates. */
  void forEachMember(int depth, Visitor<Refusal> members, Visitor<Refusal> parameters)
      throws IOException, Refusal {
    if (depth == MAX_TEMPLATE_DEPTH) {
      throw Refusal.undecodable("templates nest deeper than " + MAX_TEMPLATE_DEPTH + " levels");
    }
    if (template != null) {
      template.forEach(TEMPLATE_METRICS, members);
      template.forEach(TEMPLATE_PARAMETERS, parameters);
    }
  }

  /** Adds the columns from {@code datatype} on. An instance's members are left to the caller. */
  JsonObjectWriter describe(JsonObjectWriter row, int type, int depth) throws IOException, Refusal {
    row.addText("datatype", SparkplugValues.typeName(type));
    if (template != null && !isInstance()) {
      // A definition's values are defaults and no readings, so its members share one row.
      BoundedJsonArray members = new BoundedJsonArray("a template's definition", values.limit());
      listMembers(members, "", depth);
      row.add("dataset_value", members.finish());
    } else if (fields.varint(IS_NULL) == 0) {
      addValue(row, type);
    }
    if (isHistorical) {
      row.add("is_historical", TRUE);
    }
    Map<String, JsonSlice> notes = notes();
    if (fields.has(PROPERTIES) || !notes.isEmpty()) {
      row.add("properties", values.properties(fields.value(PROPERTIES), notes));
    }
    return row;
  }

  /** Adds the columns from {@code name} on, for a parameter of this template. */
  JsonObjectWriter describeParameter(JsonObjectWriter row, String parent, ProtoView parameter)
      throws IOException, Refusal {
    int type = (int) parameter.varint(PARAMETER_TYPE);
    long integer =
        parameter.varint(PARAMETER_INT_VALUE) | parameter.varint(PARAMETER_INT_VALUE + 1);
    if (type == SparkplugValues.UNKNOWN && integer >>> 7 != 0) {
      throw Refusal.undecodable("a template's parameter has no type, so its sign is unknown");
    }
    row.addText("name", join(parent, SparkplugValues.utf8(parameter.value(NAME))));
    row.addText("datatype", SparkplugValues.typeName(type));
    JsonSlice scalar = values.scalar(parameter, PARAMETER_INT_VALUE, type);
    if (scalar != null) {
      row.add(columnOf(scalar), scalar);
    } else if (parameter.has(PARAMETER_EXTENSION)) {
      row.add("data_value", SparkplugValues.base64(parameter.value(PARAMETER_EXTENSION)));
    }
    if (isHistorical) {
      row.add("is_historical", TRUE);
    }
    return row.add("properties", new JsonObjectWriter().add("hw_parameter", TRUE).finish());
  }

  private void addValue(JsonObjectWriter row, int type) throws IOException, Refusal {
    JsonSlice scalar = values.scalar(fields, INT_VALUE, type);
    if (scalar != null) {
      row.add(columnOf(scalar), scalar);
    } else if (fields.has(BYTES_VALUE) || fields.has(EXTENSION_VALUE)) {
      ProtoView bytes = fields.value(fields.has(BYTES_VALUE) ? BYTES_VALUE : EXTENSION_VALUE);
      row.add("data_value", SparkplugValues.base64(bytes));
    } else if (fields.has(DATASET_VALUE)) {
      row.add("dataset_value", values.dataSet(fields.value(DATASET_VALUE)));
    }
  }

  private void listMembers(BoundedJsonArray list, String parent, int depth)
      throws IOException, Refusal {
    forEachMember(
        depth,
        encoded -> {
          SparkplugMetric member = new SparkplugMetric(encoded, values);
          String name = join(parent, member.name());
          JsonObjectWriter entry = new JsonObjectWriter().addText("name", name);
          list.add(member.describe(entry, member.type(), depth + 1).finish());
          if (member.isInstance()) {
            member.listMembers(list, name + "/", depth + 1);
          }
        },
        one -> list.add(describeParameter(new JsonObjectWriter(), parent, one).finish()));
  }

  private Map<String, JsonSlice> notes() throws IOException, Refusal {
    Map<String, JsonSlice> notes = new LinkedHashMap<>();
    if (fields.varint(IS_TRANSIENT) != 0) {
      notes.put("hw_transient", TRUE);
    }
    if (fields.has(METADATA)) {
      notes.put("hw_metadata", values.metadata(fields.value(METADATA)));
    }
    if (template != null && template.has(TEMPLATE_REF)) {
      notes.put("hw_template", values.text(template, TEMPLATE_REF));
    }
    if (template != null && template.has(TEMPLATE_VERSION)) {
      notes.put("hw_version", values.text(template, TEMPLATE_VERSION));
    }
    return notes;
  }

  private static String columnOf(JsonSlice scalar) {
    return scalar.isString() ? "string_value" : scalar.isBoolean() ? "bool_value" : "value";
  }
}
