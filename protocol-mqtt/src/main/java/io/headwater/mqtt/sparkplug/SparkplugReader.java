package io.headwater.mqtt.sparkplug;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.text.Text;
import org.jspecify.annotations.Nullable;

/** Reads {@code sparkplug}. */
public final class SparkplugReader {
  private SparkplugReader() {}

  public static SparkplugHost.@Nullable Settings read(Section section) throws ConfigException {
    if (section.allow("host_id", "version").keys().isEmpty()) {
      return null;
    }
    return new SparkplugHost.Settings(
        section.require("host_id", SparkplugReader::hostId),
        section.get("version", SparkplugReader::version, SparkplugHost.Version.V3_0));
  }

  private static String hostId(String text) {
    if (!text.matches("[^/+#]{1,256}") || !Text.printable(text).equals(text)) {
      throw new IllegalArgumentException(
          "write the id alone, as the nodes have it: up to 256 characters, with no / + or #");
    }
    return text;
  }

  private static SparkplugHost.Version version(String text) {
    return switch (text) {
      case "3", "3.0", "3.0.0" -> SparkplugHost.Version.V3_0;
      case "2.2" -> SparkplugHost.Version.V2_2;
      default -> throw new IllegalArgumentException("write 3.0 or 2.2");
    };
  }
}
