package io.headwater.core.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.format.FormatOptions;
import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.model.Refusal;
import java.util.List;

/** CSV: a header line, and a record for each line below it. */
public enum CsvFormat implements PayloadFormat {
  CSV;

  @Override
  public PayloadRecords decode(Payload payload) throws Refusal {
    return CsvDecoder.read(payload);
  }

  @Override
  public List<String> mediaTypes() {
    return List.of("text/csv", "application/csv", "text/tab-separated-values");
  }

  @Override
  public boolean hasHeaderLine() {
    return true;
  }

  @Override
  public List<String> routeKeys() {
    return List.of("skip_lines", "columns");
  }

  @Override
  public FormatOptions.OfFormat readOptions(Section route) throws ConfigException {
    return CsvOptions.read(route);
  }

  @Override
  public Resemblance resemblance(String source, byte[] sample) {
    return Resemblance.ofText(new String(sample, UTF_8).strip());
  }
}
