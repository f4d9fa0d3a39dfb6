package io.headwater.core.auth;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One entry of the list of clients.
 *
 * @param tables globs of the tables that it may write
 * @param topics MQTT-style filters of the sources that it may send to; none means any
 * @param subscriptions the filters within which it may subscribe; none means nowhere
 */
public record Client(
    String name,
    SecretHash secret,
    List<String> tables,
    List<String> topics,
    List<String> subscriptions) {
  private static final Pattern NAME = Pattern.compile("[\\w.@-]{1,128}");

  /** Throws IllegalArgumentException, with advice, if the name or a grant is invalid. */
  public Client {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "a client's name has 1 to 128 letters, digits, _ . @ or -");
    }
    tables.forEach(TableGrant::requirePattern);
    Stream.concat(topics.stream(), subscriptions.stream()).forEach(TopicFilters::requireFilter);
  }
}
