package io.headwater.core.format.form;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.format.CellRecord;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.RecordBuffer;
import io.headwater.core.format.TextEncoding;
import io.headwater.core.json.Utf8;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Header;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import io.headwater.core.value.CellValue;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A URL's query or a form's body, such as {@code a=1&b=2}, as one record. */
public enum FormFormat implements PayloadFormat {
  FORM;

  private static final int MAX_FIELDS = 1000;

  private static final String NAME = "[\\w.%\\[\\]+:-]{1,200}+";

  /** Matches the start of a form. Base64 does not match, as nothing follows its padding. */
  private static final Pattern FIRST_FIELD =
      Pattern.compile(
          "(?s)\\??+&*+(?:NAME&)?NAME=(?!=|$)([^&]*+)(&(?:NAME(?:[=&].*)?|&.*)?)?"
              .replace("NAME", NAME));

  @Override
  public PayloadRecords decode(Payload payload) throws Refusal {
    DecodeLimit limit = payload.limit();
    limit.requireRecord(1, payload.bytes().length);
    Charset charset = TextEncoding.charsetOf(payload);
    // Percent escapes are bytes of the charset, if the charset writes & as ASCII does.
    boolean extendsAscii = new String(new byte[] {'&'}, charset).equals("&");
    byte[] bytes = extendsAscii ? payload.bytes() : TextEncoding.toUtf8(payload);
    int start = Utf8.textStart(bytes);
    String body =
        new String(bytes, start, Math.max(0, Utf8.textEnd(bytes) - start), ISO_8859_1).trim();
    boolean isQuery = payload.contentType().mediaType().equals(ContentType.QUERY);
    if (!isQuery && (body.startsWith("{") || body.startsWith("[") || body.indexOf('=') < 0)) {
      throw Refusal.undecodable(
          "the payload has no fields of a form, such as a=1&b=2: name its format in the route");
    }
    if (body.chars().anyMatch(next -> next == '\n' || next == '\r' || next == 0)) {
      throw Refusal.undecodable(
          "a form is one line, and this has a line break or a zero byte: send one form in each"
              + " message, or name its format or charset in the route");
    }
    Charset escaped = extendsAscii ? charset : UTF_8;
    CellRecord record = new CellRecord(limit);
    Set<String> names = new HashSet<>();
    for (Header field : fields(body.substring(body.startsWith("?") ? 1 : 0), escaped, MAX_FIELDS)) {
      String name = field.name();
      if (!names.add(name)) {
        throw Refusal.undecodable("the key " + Text.quote(name) + " comes twice");
      }
      String text = TextEncoding.decode(field.value(), escaped, "the value of " + Text.quote(name));
      record.addAlone(name, text, payload.options().decimalMark());
    }
    if (names.isEmpty()) {
      throw noFields();
    }
    return new RecordBuffer(limit).add(record.finish());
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

  /**
   * The fields in their order, with their escapes undone.
   *
   * @param encoded has one char for each byte
   * @param charset that of the names; the values stay bytes
   */
  public static List<Header> fields(String encoded, Charset charset, int maxFields) throws Refusal {
    String[] pairs = encoded.split("&", maxFields + 1);
    if (pairs.length > maxFields) {
      throw Refusal.undecodable("the query or form has more than " + maxFields + " parameters");
    }
    List<Header> fields = new ArrayList<>(pairs.length);
    for (String pair : pairs) {
      String[] parts = pair.split("=", 2);
      String name =
          TextEncoding.decode(unescape(parts[0], "query or form"), charset, "a parameter's name");
      if (!pair.isEmpty()) {
        fields.add(new Header(name, unescape(parts.length == 2 ? parts[1] : "", "query or form")));
      }
    }
    return fields;
  }

  public static Refusal noFields() {
    return Refusal.undecodable(
        "the query or form has no fields: write them as a=1&b=2, in a URL after a ?");
  }

  /** Refuses text that is a form, and would otherwise be stored as one bare value. */
  public static void requireNone(String text, ContentType type) throws Refusal {
    Matcher form = FIRST_FIELD.matcher(text);
    // One field alone, such as mode=auto, may be meant as text.
    if (form.matches()
        && (type.isForm()
            || text.indexOf('&') >= 0
            || CellValue.of(form.group(1)).kind() == CellValue.Kind.NUMBER)) {
      throw Refusal.undecodable("the payload is a form: set format: form in a route");
    }
  }

  /** Undoes the escapes of text with one char for each byte. A refusal names {@code what}. */
  public static byte[] unescape(String encoded, String what) throws Refusal {
    try {
      return URLDecoder.decode(encoded, ISO_8859_1).getBytes(ISO_8859_1);
    } catch (IllegalArgumentException e) {
      throw Refusal.undecodable(
          "the " + what + " has a % without two hex digits after it: write % itself as %25");
    }
  }

  /** Undoes escapes leniently: text that cannot have been URL-encoded stands for itself. */
  public static String unescapeOrKeep(String text, Charset charset) {
    try {
      return URLDecoder.decode(text, charset);
    } catch (IllegalArgumentException notEncoded) {
      return text;
    }
  }
}
