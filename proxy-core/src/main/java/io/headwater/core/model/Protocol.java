package io.headwater.core.model;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The way a record came in. A source may declare its own. Two protocols of one name are equal.
 *
 * @param name is stored with each record, so it can never change
 * @param keepsUndecodable whether a bad payload becomes a dead letter, since a refusal would harm
 * @param keepsUnrouted whether a message with no table becomes one, since its sender cannot be told
 */
public record Protocol(String name, boolean keepsUndecodable, boolean keepsUnrouted) {
  private static final Pattern NAME = Pattern.compile("[A-Z][A-Z0-9_]{0,31}");
  private static final int MAX_CACHED = 64;

  public static final Protocol MQTT = new Protocol("MQTT", true, true);
  public static final Protocol HTTP = new Protocol("HTTP", false, false);
  public static final Protocol KAFKA = new Protocol("KAFKA", true, false);
  public static final Protocol GRPC = new Protocol("GRPC", false, false);
  public static final List<Protocol> BUILT_IN = List.of(MQTT, HTTP, KAFKA, GRPC);

  private static final Map<String, Protocol> CACHE =
      BUILT_IN.stream().collect(Collectors.toConcurrentMap(Protocol::name, protocol -> protocol));

  public Protocol {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException("a protocol is a letter and up to 31 of A-Z, 0-9 and _");
    }
  }

  /** The protocol of a stored name. Only ingest asks for traits, so one not built in has none. */
  public static Protocol named(String name) {
    // Past the cache's bound, each call makes a value.
    return CACHE.size() < MAX_CACHED || CACHE.containsKey(name)
        ? CACHE.computeIfAbsent(name, key -> new Protocol(key, false, false))
        : new Protocol(name, false, false);
  }

  /** The name that users see and write. */
  public String label() {
    return name.toLowerCase(Locale.ROOT);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Protocol that && name.equals(that.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }
}
