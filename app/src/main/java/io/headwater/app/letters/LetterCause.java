package io.headwater.app.letters;

import io.headwater.core.model.Refusal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What keeps a dead letter from being a row. Letters that one change would mend have equal causes.
 *
 * @param subject a field, a column or a type; for the kinds that have none, the reason's pattern
 */
public record LetterCause(Kind kind, String subject) {
  static final LetterCause MENDED = new LetterCause(Kind.MENDED, "");
  static final LetterCause TOO_LARGE = new LetterCause(Kind.TOO_LARGE, "");

  /** The wordings of the gateway's fitters, of Zerobus and of BigQuery. */
  private static final List<Wording> WORDINGS =
      List.of(
          new Wording(Kind.UNKNOWN_FIELD, "the table has no column for the field '(.*?)'(?:,|$)"),
          new Wording(
              Kind.UNKNOWN_FIELD, "(?:unknown field|unrecognized field name) [`\"](.*?)[`\"]"),
          new Wording(
              Kind.MISSING_VALUE, "the column '(.*?)' is [^']* NOT NULL, and the row has no"),
          new Wording(Kind.MISSING_VALUE, "missing field [`\"](.*?)[`\"]"),
          new Wording(Kind.MISSING_VALUE, "Field value of (\\S+) cannot be empty"),
          new Wording(Kind.WRONG_VALUE, "the column '(.*?)' is .* does not fit"),
          new Wording(Kind.WRONG_VALUE, "Field (\\S+): "),
          new Wording(Kind.WRONG_TYPE, "invalid type: .*, expected (?:an? )?(\\w+)"));

  /** The kinds of cause, each with its summary and its fix. */
  public enum Kind {
    NO_TABLE("%s", "Give their source a route. They then go by themselves."),
    FORBIDDEN("%s", "Allow the client that table and source, and replay."),
    TOO_LARGE(
        "the message is too large",
        "Raise the limit and replay. A message that was cut can only be exported or purged."),
    UNREADABLE(
        "the payload cannot be read as its route says",
        "Give the route the format that is sent, or mend the device."),
    UNKNOWN_FIELD(
        "the table has no column for the field '%s'",
        "Add the column, or have the route drop the field."),
    MISSING_VALUE(
        "the column '%s' needs a value, and gets none",
        "Let the column be null, or have the route set it."),
    WRONG_VALUE(
        "the column '%s' gets a value that does not fit",
        "Change the column's type, or have the route convert, rename or drop the field."),
    WRONG_TYPE(
        "a column of the type %s gets a value that does not fit",
        "Let the gateway read the table's schema, so that it can name the column."),
    /** Today's routes take the letter, and it has not been queued again yet. */
    MENDED("today's routes take the message", "Replay. If they stay, the queue has no room."),
    OTHER("%s", "Mend the route or the table, and replay.");

    private final String summary;
    private final String fix;

    Kind(String summary, String fix) {
      this.summary = summary;
      this.fix = fix;
    }
  }

  /** It matches only at a reason's start, since the rest may quote a sender. */
  private record Wording(Kind kind, Pattern pattern) {
    Wording(Kind kind, String pattern) {
      this(
          kind,
          Pattern.compile("(?:Record decoder/encoder error: |BigQuery refused it: )?" + pattern));
    }
  }

  /** The cause of a message that does not become records. */
  static LetterCause of(Refusal why) {
    return switch (why.kind()) {
      case UNDECODABLE -> new LetterCause(Kind.UNREADABLE, "");
      case TOO_LARGE -> TOO_LARGE;
      case NO_TABLE -> new LetterCause(Kind.NO_TABLE, ReasonPatterns.pattern(why.reason()));
      case FORBIDDEN -> new LetterCause(Kind.FORBIDDEN, ReasonPatterns.pattern(why.reason()));
      default -> ofRow(why.reason());
    };
  }

  /** The cause of a record that does not become a row. A destination gives only a text for it. */
  static LetterCause ofRow(String reason) {
    for (Wording wording : WORDINGS) {
      Matcher found = wording.pattern().matcher(reason);
      if (found.lookingAt()) {
        return new LetterCause(wording.kind(), ReasonPatterns.withoutIndexes(found.group(1)));
      }
    }
    return new LetterCause(Kind.OTHER, ReasonPatterns.pattern(reason));
  }

  public String summary() {
    return kind.summary.formatted(subject);
  }

  public String fix() {
    return kind.fix;
  }
}
