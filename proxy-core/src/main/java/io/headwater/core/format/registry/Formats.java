package io.headwater.core.format.registry;

import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.cbor.CborFormat;
import io.headwater.core.format.csv.CsvFormat;
import io.headwater.core.format.form.FormFormat;
import io.headwater.core.format.influx.InfluxFormat;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.opcua.OpcUaFormat;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.format.senml.SenmlFormat;
import io.headwater.core.format.sparkplug.SparkplugFormat;
import io.headwater.core.model.ContentType;
import java.util.List;

/**
 * The list of payload formats.
 *
 * @param all in the order in which messages list them; nothing stored depends on it
 */
public record Formats(List<PayloadFormat> all) {
  public static final Formats BUILT_IN =
      new Formats(
          List.of(
              JsonFormat.JSON,
              RawFormat.RAW,
              CsvFormat.CSV,
              CborFormat.CBOR,
              SenmlFormat.SENML,
              SparkplugFormat.SPARKPLUG,
              FormFormat.FORM,
              InfluxFormat.INFLUX,
              OpcUaFormat.OPCUA));

  /** The format with this name, in any letter case. Throws IllegalArgumentException if none. */
  public PayloadFormat named(String name) {
    for (PayloadFormat format : all) {
      if (format.name().equalsIgnoreCase(name)) {
        return format;
      }
    }
    throw new IllegalArgumentException(
        "write one of " + String.join(", ", all.stream().map(PayloadFormat::label).toList()));
  }

  /** The format that a content type names, else JSON. curl's default form type names none. */
  public PayloadFormat declaredBy(ContentType type) {
    String mediaType = type.mediaType();
    for (int i = 0; !mediaType.isEmpty() && i < all.size(); i++) {
      if (all.get(i).mediaTypes().contains(mediaType)) {
        return all.get(i);
      }
    }
    return JsonFormat.JSON;
  }
}
