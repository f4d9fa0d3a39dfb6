package io.headwater.core.status;

import com.fasterxml.jackson.annotation.JsonValue;
import io.headwater.core.text.Text;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One thing that is wrong with the gateway now. Its texts may quote a sender or a server.
 *
 * @param subject the destination, derived table, bridge, source or file; or else {@code queue},
 *     {@code gateway} or {@code devices}
 * @param summary what is wrong, as a headline with no full stop
 * @param cause whole sentences, as is the {@code fix}
 * @param since when it began, if that is known
 * @param tables the tables whose delivery to the subject it holds up
 */
public record Problem(
    ProblemKind kind,
    Severity severity,
    String subject,
    String summary,
    String cause,
    String fix,
    @Nullable String since,
    List<String> tables) {

  /** From worst to least. */
  public enum Severity {
    /** Data is lost, refused or held until somebody acts. */
    ERROR,
    /** It may pass by itself, was asked for, or has not done harm yet. */
    WARNING;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public Problem {
    cause = Text.sentence(cause);
    fix = Text.sentence(fix);
  }

  public static Problem error(
      ProblemKind kind, String subject, String summary, String cause, String fix) {
    return new Problem(kind, Severity.ERROR, subject, summary, cause, fix, null, List.of());
  }

  public static Problem warning(
      ProblemKind kind, String subject, String summary, String cause, String fix) {
    return new Problem(kind, Severity.WARNING, subject, summary, cause, fix, null, List.of());
  }

  public Problem beganAt(@Nullable String time) {
    return new Problem(kind, severity, subject, summary, cause, fix, time, tables);
  }

  public Problem holding(List<String> held) {
    return new Problem(kind, severity, subject, summary, cause, fix, since, held);
  }

  public String inWords() {
    return (summary + ": " + cause + " " + fix).strip();
  }
}
