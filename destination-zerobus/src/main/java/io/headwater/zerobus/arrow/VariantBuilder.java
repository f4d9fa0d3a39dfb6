package io.headwater.zerobus.arrow;

import io.headwater.core.json.PlainJson.Kind;
import io.headwater.zerobus.arrow.VariableSizeBuilder.BytesBuilder;

/** VARIANT, which fitting has made a string of JSON text, as a struct of metadata and value. */
final class VariantBuilder extends ColumnBuilder {
  private static final byte[] NO_KEYS = {1, 0, 0};
  private static final byte[] NULL = {0};

  // The children only collect bytes. This builder counts their slots, and they have no nulls.
  private final BytesBuilder metadata = new BytesBuilder(part);
  private final BytesBuilder values = new BytesBuilder(part);

  VariantBuilder(ColumnPart part) {
    super(part);
  }

  @Override
  int slotBytes() {
    return metadata.slotBytes() + values.slotBytes() + NO_KEYS.length + NULL.length;
  }

  @Override
  void addScalar(Kind kind, byte[] text, int start, int end) throws NotEncodableException {
    requireType(kind == Kind.TEXT);
    VariantWriter.Variant variant = VariantWriter.fromJson(part, text, start, end - start);
    part.size().add(variant.metadata().size() + variant.value().size());
    metadata.addUncounted(variant.metadata().array(), 0, variant.metadata().size());
    values.addUncounted(variant.value().array(), 0, variant.value().size());
  }

  /** Adds fillers. One that is not marked null is a valid Variant, in case a reader checks it. */
  @Override
  void addFillers(int count) {
    if (part.nullable()) {
      metadata.addFillers(count);
      values.addFillers(count);
      return;
    }
    for (int i = 0; i < count; i++) {
      metadata.addUncounted(NO_KEYS, 0, NO_KEYS.length);
      values.addUncounted(NULL, 0, NULL.length);
    }
  }

  @Override
  void writeValues(int slots, RecordBatchWriter writer) {
    writer.nodeWithoutNulls(slots);
    metadata.writeValues(slots, writer);
    writer.nodeWithoutNulls(slots);
    values.writeValues(slots, writer);
  }
}
