package io.headwater.core.format.cbor;

import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.model.Refusal;
import java.util.List;

/** CBOR (RFC 8949), which is turned into JSON and then read as JSON is. */
public enum CborFormat implements PayloadFormat {
  CBOR;

  @Override
  public PayloadRecords decode(Payload payload) throws Refusal {
    return JsonFormat.split(CborToJson.convert(payload.bytes(), payload.limit()), payload);
  }

  @Override
  public List<String> mediaTypes() {
    return List.of("application/cbor", "application/cbor-seq");
  }

  @Override
  public boolean isText() {
    return false;
  }

  /** Only an array or a map counts, since most other first bytes are valid CBOR by chance. */
  @Override
  public Resemblance resemblance(String source, byte[] sample) {
    return CborToJson.beginsWithArrayOrMap(sample) ? Resemblance.SYNTAX : Resemblance.NONE;
  }
}
