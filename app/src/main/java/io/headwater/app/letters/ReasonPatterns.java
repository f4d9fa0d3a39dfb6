package io.headwater.app.letters;

import io.headwater.core.text.Text;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds what the reasons of dead letters with one cause have in common. */
final class ReasonPatterns {
  private static final int MAX_CHARS = 600;

  /** Matches what varies: quoted text (with any word that marks it as a name), ids and numbers. */
  private static final Pattern PARTICULAR =
      Pattern.compile(
          "(?<name>\\b(?:column|field|header|label|route|path):? )?"
              + "(?<!\\w)(?<quote>['\"`]).*?(?:\\k<quote>(?![^\\s,.:;)\\]])|$)"
              + "|\\b\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}\\b"
              + "|(?<!\\w)-?\\d[\\w.]*(?<!\\.)",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  private static final Pattern INDEX = Pattern.compile("\\[\\d+]");

  private ReasonPatterns() {}

  /** The reason with its values and positions left out. The names of columns and fields stay. */
  static String pattern(String reason) {
    return PARTICULAR
        .matcher(Text.shorten(reason, MAX_CHARS))
        .replaceAll(
            found -> {
              boolean isName = found.group(1) != null;
              return isName ? Matcher.quoteReplacement(withoutIndexes(found.group())) : "…";
            });
  }

  /** A field's path without its positions in arrays. */
  static String withoutIndexes(String path) {
    return INDEX.matcher(path).replaceAll("[…]");
  }
}
