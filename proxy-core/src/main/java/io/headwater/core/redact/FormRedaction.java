package io.headwater.core.redact;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headwater.core.format.form.FormFormat;
import io.headwater.core.redact.Credentials.Redacted;
import java.util.Arrays;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes fields out of a payload that is a form, whatever format it is read as, and leaves its other
 * bytes as they are. Text here has one char for each byte.
 */
public final class FormRedaction {
  private static final String LEAD = "(?:\\xef\\xbb\\xbf)?+[\\s?]*+";
  private static final int SAMPLE_BYTES = 256;

  /** The start of a form. JSON, CBOR, protobuf and a CSV's header do not match it. */
  private static final Pattern FORM_START = Pattern.compile(LEAD + "[\\w.%+~$*&:;\\[\\] -]*+=");

  /** Several lines with no {@code &} in the first are settings or a log, and no form. */
  private static final Pattern LINES = Pattern.compile(LEAD + "[^&\\r\\n]*+[\\r\\n][\\s\\x00]*+.");

  private static final Pattern FIELD =
      Pattern.compile("(?:^" + LEAD + "|(?<=[&\\r\\n]))([^=&\\r\\n]{1,100}+)=([^&\\r\\n]*+)(&?)");
  private static final Pattern NOTHING = Pattern.compile(LEAD + "[&\\s\\x00]*+");
  private static final Pattern BOUNDARY = Pattern.compile("(--[^\\r\\n]{1,70}+)\\r?\\n");
  private static final Pattern PART_NAME =
      Pattern.compile("(?im)^content-disposition: *+form-data; *+name=\"?([^\";\\r\\n]*+)");

  /** Earlier versions stored a form on a route as one bare value. */
  private static final String BARE_START = "{\"value\":\"";

  private static final String BARE_END = "\"}";

  private FormRedaction() {}

  /** Takes all listed credentials out of a payload that an earlier version may have stored. */
  public static byte[] withoutCredentials(byte[] payload) {
    BiPredicate<String, String> isListed = (name, value) -> Credentials.isListed(name);
    int end = payload.length - BARE_END.length();
    int start = BARE_START.length();
    if (end < start || !new String(payload, 0, start, ISO_8859_1).equals(BARE_START)) {
      return of(payload, false, isListed).value();
    }
    Redacted<byte[]> text = of(Arrays.copyOfRange(payload, start, end), false, isListed);
    return text.leftOut() == 0
        ? payload
        : (BARE_START + new String(text.value(), ISO_8859_1) + BARE_END).getBytes(ISO_8859_1);
  }

  /**
   * The payload without the fields that the test picks by name and value; empty if none remains.
   *
   * @param isForm whether it is read as a form, and so is one however it begins
   */
  public static Redacted<byte[]> of(
      byte[] payload, boolean isForm, BiPredicate<String, String> leavesOut) {
    Redacted<String> rest = null;
    if (payload.length > 0 && payload[0] != '{' && payload[0] != '[') {
      String start = new String(payload, 0, Math.min(payload.length, SAMPLE_BYTES), ISO_8859_1);
      Matcher boundary = BOUNDARY.matcher(start);
      if (boundary.lookingAt()) {
        rest = withoutParts(new String(payload, ISO_8859_1), boundary.group(1), leavesOut);
      } else if (isForm || FORM_START.matcher(start).lookingAt()) {
        String form = new String(payload, ISO_8859_1);
        rest = isForm || !LINES.matcher(form).lookingAt() ? withoutFields(form, leavesOut) : null;
      }
    }
    return rest == null || rest.leftOut() == 0
        ? new Redacted<>(payload, 0)
        : new Redacted<>(rest.value().getBytes(ISO_8859_1), rest.leftOut());
  }

  private static Redacted<String> withoutFields(
      String form, BiPredicate<String, String> leavesOut) {
    StringBuilder rest = new StringBuilder();
    int from = 0;
    int leftOut = 0;
    for (Matcher field = FIELD.matcher(form); field.find(); ) {
      if (leavesOut.test(FormFormat.unescapeOrKeep(field.group(1), ISO_8859_1), field.group(2))) {
        rest.append(form, from, field.start(1));
        from = field.end();
        leftOut++;
        if (field.group(3).isEmpty() && !rest.isEmpty() && rest.charAt(rest.length() - 1) == '&') {
          rest.setLength(rest.length() - 1);
        }
      }
    }
    rest.append(form, from, form.length());
    return new Redacted<>(NOTHING.matcher(rest).matches() ? "" : rest.toString(), leftOut);
  }

  /** Takes parts out of {@code multipart/form-data}, which a raw route would keep whole. */
  private static Redacted<String> withoutParts(
      String form, String boundary, BiPredicate<String, String> leavesOut) {
    StringBuilder rest = new StringBuilder();
    Matcher name = PART_NAME.matcher(form);
    int leftOut = 0;
    int start = 0;
    while (start < form.length()) {
      int next = form.indexOf("\n" + boundary, start);
      int end = next < 0 ? form.length() : next + 1;
      if (name.region(start, end).find()
          && leavesOut.test(name.group(1), form.substring(name.end(), end))) {
        leftOut++;
      } else {
        rest.append(form, start, end);
      }
      start = end;
    }
    return new Redacted<>(rest.toString(), leftOut);
  }
}
