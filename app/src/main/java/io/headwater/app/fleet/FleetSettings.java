package io.headwater.app.fleet;

import static com.google.common.base.Preconditions.checkArgument;
import static io.headwater.core.config.ValueParsers.duration;
import static io.headwater.core.config.ValueParsers.oneOf;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.destination.type.RemoteFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys of {@code fleet_config}.
 *
 * @param destination the one whose meter counts the pulls, and whose workspace has the volume
 */
public record FleetSettings(RemoteFile file, Duration every, Duration timeout, String destination) {
  private static final String KEY = "fleet_config";
  private static final Duration EVERY = Duration.ofMinutes(15);
  private static final Duration EVERY_IF_METERED = Duration.ofHours(1);
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** The destination for which bytes matter most comes first. */
  private static final Comparator<DestinationConfig> DEAREST_FIRST =
      Comparator.comparing((DestinationConfig one) -> one.monthlyBudgetBytes() == 0)
          .thenComparing(one -> !one.forwarding().metered())
          .thenComparing(one -> one.type().isLocal());

  /** Null if the config has no such key, or nothing under it. */
  public static @Nullable FleetSettings read(Section root, List<DestinationConfig> destinations)
      throws ConfigException {
    Section section = root.section(KEY);
    if (section.keys().isEmpty()) {
      return null;
    }
    List<String> keys =
        new ArrayList<>(List.of("url", "volume", "every", "timeout", "destination"));
    if (!section.has("volume")) {
      keys.addAll(UrlFile.LOGIN_KEYS);
    }
    section.allow(keys);
    if (section.has("url") == section.has("volume")) {
      String both = section.has("url") ? ", not both" : "";
      throw section.error("url", KEY + " needs either url or volume" + both);
    }
    List<DestinationConfig> candidates =
        section.has("destination")
            ? List.of(section.require("destination", oneOf(destinations, DestinationConfig::name)))
            : destinations.stream().sorted(DEAREST_FIRST).toList();
    DestinationConfig destination =
        section.has("url")
            ? candidates.get(0)
            : section.require("volume", path -> withVolume(candidates, path));
    RemoteFile file =
        section.has("url")
            ? UrlFile.read(section)
            : section.require("volume", destination.settings()::volumeFile);
    Duration usual = destination.forwarding().metered() ? EVERY_IF_METERED : EVERY;
    return new FleetSettings(
        file,
        section.get("every", duration(100, Duration.ofDays(30)), usual),
        section.get("timeout", duration(100, Duration.ofHours(1)), TIMEOUT),
        destination.name());
  }

  private static DestinationConfig withVolume(List<DestinationConfig> candidates, String path) {
    List<DestinationConfig> able =
        candidates.stream().filter(one -> one.settings().volumeFile(path) != null).toList();
    checkArgument(!able.isEmpty(), "a volume is read with a zerobus destination's credentials");
    checkArgument(
        able.size() == 1,
        "several destinations have a workspace; name the volume's with `destination`");
    return able.get(0);
  }
}
