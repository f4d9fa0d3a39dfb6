package io.headwater.core.testing;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ConfigFile;
import io.headwater.core.config.Section;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.destination.type.DestinationSettings;
import io.headwater.core.destination.type.DestinationType;
import io.headwater.core.destination.type.DestinationType.StreamDefaults;
import io.headwater.core.destination.type.DestinationsReader;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.route.Route;
import io.headwater.core.route.config.RoutesReader;
import io.headwater.core.text.Sizes;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the parts of a config that a forwarder needs, with the gateway's own readers. */
public final class TestConfig {
  private TestConfig() {}

  /** These keys, for a destination over the uplink that has as many streams as Zerobus. */
  public static ForwardSettings overUplink(String... keys) {
    return settings(new AnyType(false, new StreamDefaults(64, 24L * Sizes.MB, 128)), keys);
  }

  /** These keys, for a destination on this machine. */
  public static ForwardSettings local(String... keys) {
    ForwardSettings usual = ForwardSettings.DEFAULTS;
    return settings(
        new AnyType(
            true,
            new StreamDefaults(usual.windowBatches(), usual.windowBytes(), usual.maxStreams())),
        keys);
  }

  /** Each is the inside of a route's braces. */
  public static List<Route> routes(String... routes) {
    String list = Stream.of(routes).map(keys -> "{" + keys + "}").toList().toString();
    try {
      return RoutesReader.read(parse("routes: " + list), Formats.BUILT_IN, Function.identity());
    } catch (ConfigException e) {
      throw new AssertionError(e);
    }
  }

  private static ForwardSettings settings(DestinationType type, String... keys) {
    try {
      return new DestinationsReader(List.of(type), Path.of("unused"), false)
          .read(parse("destinations: {main: {type: any, " + String.join(", ", keys) + "}}"))
          .get(0)
          .forwarding();
    } catch (ConfigException e) {
      throw new AssertionError(e);
    }
  }

  public static Section parse(String yaml) throws ConfigException {
    return new ConfigFile(Path.of("test.yaml"), Map.of()).parse(yaml);
  }

  /** A type with no keys of its own, whose destination the test makes itself. */
  private record AnyType(boolean isLocal, StreamDefaults streamDefaults)
      implements DestinationType {
    @Override
    public String name() {
      return "any";
    }

    @Override
    public List<String> keys() {
      return List.of();
    }

    @Override
    public @Nullable DestinationSettings read(Section section, Path dataDir) {
      return null;
    }

    @Override
    public TableSql exampleSql() {
      throw new UnsupportedOperationException();
    }
  }
}
