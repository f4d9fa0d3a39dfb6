package io.headwater.system.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Base64;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names a record, so that it is known again however a protocol or a table has wrapped it. */
public record RecordTag(String sender, int number) {
  private static final Pattern IN_A_ROW = Pattern.compile("@(\\w+)#(\\d+);");

  public static RecordTag in(String row) {
    Matcher tag = IN_A_ROW.matcher(row);
    assertThat(tag.find()).as(row).isTrue();
    return new RecordTag(tag.group(1), Integer.parseInt(tag.group(2)));
  }

  /** A record with this tag, and about this many characters that compress badly. */
  public String json(int noiseLength) {
    byte[] noise = new byte[noiseLength / 4 * 3];
    ThreadLocalRandom.current().nextBytes(noise);
    return "{\"body\":\"@%s#%d;%s\"}"
        .formatted(sender, number, Base64.getEncoder().encodeToString(noise));
  }
}
