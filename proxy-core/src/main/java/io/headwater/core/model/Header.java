package io.headwater.core.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An MQTT user property, a Kafka header or an HTTP query parameter. Never a credential. */
public record Header(String name, byte[] value) {
  public static Header of(String name, String text) {
    return new Header(name, text.getBytes(UTF_8));
  }

  public String text() {
    return new String(value, UTF_8);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Header that
        && name.equals(that.name)
        && Arrays.equals(value, that.value);
  }

  @Override
  public int hashCode() {
    return 31 * name.hashCode() + Arrays.hashCode(value);
  }
}
