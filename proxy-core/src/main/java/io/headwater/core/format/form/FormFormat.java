package io.headwater.core.format.form;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.Resemblance;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Refusal;
import java.util.List;

/** A URL's query or a form's body, such as {@code a=1&b=2}, as one record. */
public enum FormFormat implements PayloadFormat {
  FORM;

  @Override
  public PayloadRecords decode(Payload payload) throws Refusal {
    return FormDecoder.read(payload);
  }

  @Override
  public List<String> mediaTypes() {
    return List.of(ContentType.QUERY);
  }

  @Override
  public boolean isForm() {
    return true;
  }

  @Override
  public Resemblance resemblance(String source, byte[] sample) {
    String text = new String(sample, UTF_8).strip();
    return text.matches("[^\\s=]+=.*") ? Resemblance.ofText(text) : Resemblance.NONE;
  }
}
