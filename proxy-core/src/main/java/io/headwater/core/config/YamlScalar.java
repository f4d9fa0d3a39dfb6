package io.headwater.core.config;

/**
 * One value of the config file.
 *
 * @param text with its variables expanded, unless the value is literal
 * @param isQuoted whether it is text for certain, and no number, boolean or null
 * @param isLiteral whether it has {@link ForeignSyntax#LITERAL_TAG}
 */
public record YamlScalar(String text, boolean isQuoted, boolean isLiteral) {
  /** Whether YAML would take the value for null. */
  public boolean isNull() {
    return !isQuoted && text.matches("~|null|Null|NULL");
  }

  public boolean isTrueOrFalse() {
    return !isQuoted && text.matches("true|True|TRUE|false|False|FALSE");
  }
}
