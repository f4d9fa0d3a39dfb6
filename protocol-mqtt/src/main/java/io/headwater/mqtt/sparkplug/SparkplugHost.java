package io.headwater.mqtt.sparkplug;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SideState;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** The gateway as a Sparkplug primary host: the STATE messages for each broker. Thread-safe. */
public final class SparkplugHost {
  private static final String NAMESPACE = "sparkplug-host";
  private static final Pattern ONLINE = Pattern.compile("\"online\"\\s*:\\s*true|^ONLINE$");

  private final Settings settings;
  private final Ingest ingest;
  private final MachineClock clock;
  private long lastMillis;

  public enum Version {
    V3_0,
    V2_2
  }

  /**
   * The config's {@code sparkplug}.
   *
   * @param willVersion whose STATE is a bridge's will, since a connection has only one
   */
  public record Settings(String id, Version willVersion) {}

  /** A message that is published retained, at QoS 1. */
  public record State(String topic, String text) {
    public byte[] payload() {
      return text.getBytes(UTF_8);
    }
  }

  /** The host's time online at a broker. A node pairs its two STATEs by their timestamp. */
  public record Session(Settings settings, long millis) {
    /** The STATE messages, one in the form of each version. */
    public List<State> states(boolean online) {
      return List.of(state(Version.V3_0, online), state(Version.V2_2, online));
    }

    public State will() {
      return state(settings.willVersion(), false);
    }

    public boolean isStateTopic(String topic) {
      return topic.endsWith(settings.id())
          && states(true).stream().anyMatch(state -> state.topic().equals(topic));
    }

    private State state(Version version, boolean online) {
      return new State(
          topic(settings.id(), version),
          switch (version) {
            case V3_0 -> "{\"online\":" + online + ",\"timestamp\":" + millis + "}";
            case V2_2 -> online ? "ONLINE" : "OFFLINE";
          });
    }
  }

  /** Blocks, to read the last run's timestamp. */
  public SparkplugHost(Settings settings, Ingest ingest, MachineClock clock) throws IOException {
    this.settings = settings;
    this.ingest = ingest;
    this.clock = clock;
    SideState.readEach(
        NAMESPACE,
        ingest.state(NAMESPACE),
        (key, value) -> lastMillis = Long.parseLong(new String(value, UTF_8)));
  }

  public static boolean saysOnline(byte[] state) {
    return ONLINE.matcher(new String(state, UTF_8)).find();
  }

  public String willTopic() {
    return topic(settings.id(), settings.willVersion());
  }

  /**
   * A node ignores a STATE that is older than the last it saw. So timestamps never fall, even when
   * the clock is unset after a power cut.
   */
  public synchronized Session begin() {
    lastMillis = Math.max(lastMillis + 1, clock.now().wallTime().toEpochMilli());
    Intake intake = ingest.begin(new Sender(Protocol.MQTT, settings.id()));
    intake.setState(NAMESPACE, "timestamp", Long.toString(lastMillis).getBytes(UTF_8));
    intake.commit().exceptionally(lost -> RecordQueue.NO_SEQUENCE);
    return new Session(settings, lastMillis);
  }

  private static String topic(String id, Version version) {
    return (version == Version.V3_0 ? "spBv1.0/STATE/" : "STATE/") + id;
  }
}
