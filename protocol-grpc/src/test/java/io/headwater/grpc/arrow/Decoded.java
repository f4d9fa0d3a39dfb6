package io.headwater.grpc.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.limits.Limits;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import java.util.ArrayList;
import java.util.List;

/** Runs the reader on a batch, with no stream round it. */
final class Decoded {
  private Decoded() {}

  static BatchRows open(ArrowBatches schema, ArrowBatches.Batch batch, Limits limits)
      throws Refusal {
    ArrowSchema read = ArrowSchema.read(new ProtoView(schema.schemaHeader()), limits);
    return BatchRows.read(read, new ProtoView(batch.header()), new ProtoView(batch.body()), limits);
  }

  /** Each row's JSON, followed by its fault if it has one. */
  static List<String> rows(ArrowBatches schema, ArrowBatches.Batch batch) throws Refusal {
    List<String> rows = new ArrayList<>();
    for (BatchRows left = open(schema, batch, Limits.DEFAULTS); left.hasNext(); ) {
      BatchRows.Row row = left.next();
      rows.add(new String(row.json(), UTF_8) + (row.fault() == null ? "" : " " + row.fault()));
    }
    return rows;
  }
}
