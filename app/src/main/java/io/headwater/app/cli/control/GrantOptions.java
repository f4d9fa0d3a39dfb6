package io.headwater.app.cli.control;

import io.headwater.core.auth.Client;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a client may do. A list is null if its option is not given. */
final class GrantOptions {
  @Option(
      names = "--tables",
      split = ",",
      paramLabel = "PATTERN",
      description =
          "The tables that it may write; * stands for any text. With --subscribe and no tables, or"
              + " with '', it can send nothing.")
  @Nullable List<String> tables;

  @Option(
      names = "--topics",
      split = ",",
      paramLabel = "FILTER",
      description =
          "The only topics or paths that it may send to, with + and # as in MQTT. Default: any.")
  @Nullable List<String> topics;

  @Option(
      names = "--subscribe",
      split = ",",
      paramLabel = "FILTER",
      description = "Where it may subscribe. Default, or with '': nowhere.")
  @Nullable List<String> subscriptions;

  /** The client with these grants. Throws IllegalArgumentException if the options are invalid. */
  Client applyTo(Client client) {
    List<String> allowed = given(tables, client.tables());
    List<String> filters = given(subscriptions, client.subscriptions());
    // `--topics "$A,$B"` is empty if both are unset, and an empty list would allow any topic.
    if (topics != null && topics.isEmpty()) {
      throw new IllegalArgumentException("--topics names no filter; write '#' for any topic");
    }
    if (allowed.isEmpty() && (filters.isEmpty() || topics != null || List.of().equals(tables))) {
      throw new IllegalArgumentException(
          "give --tables, with the tables that it may write, or --subscribe alone");
    }
    return client.withGrants(allowed, Objects.requireNonNullElse(topics, client.topics()), filters);
  }

  private static List<String> given(@Nullable List<String> option, List<String> otherwise) {
    return List.of("").equals(option) ? List.of() : Objects.requireNonNullElse(option, otherwise);
  }
}
