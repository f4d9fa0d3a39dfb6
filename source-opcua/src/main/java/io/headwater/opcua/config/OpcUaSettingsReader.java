package io.headwater.opcua.config;

import static io.headwater.core.config.ValueParsers.duration;
import static io.headwater.core.config.ValueParsers.integer;
import static io.headwater.core.config.ValueParsers.oneOf;
import static io.headwater.opcua.config.OpcUaSettings.MAX_NODES;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.source.SourceType.SourceEntry;
import io.headwater.opcua.config.OpcUaSettings.Nodes;
import io.headwater.opcua.config.OpcUaSettings.Sampling;
import io.headwater.opcua.config.OpcUaSettings.TimeFrom;
import io.headwater.opcua.config.OpcUaSettings.Url;
import io.headwater.opcua.config.SecuritySettings.KeyFiles;
import io.headwater.opcua.config.SecuritySettings.Login;
import io.headwater.opcua.config.SecuritySettings.Mode;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.milo.opcua.stack.core.security.SecurityPolicy;
import org.jspecify.annotations.Nullable;

/** Reads one entry of {@code sources}. */
public final class OpcUaSettingsReader {
  private static final Pattern URL =
      Pattern.compile("(?i)opc\\.tcp://(\\[[0-9a-f:.]+]|[\\w.-]+)(:\\d+)?(/.*)?");
  private static final List<String> KEYS =
      List.of(
          "type",
          "url",
          "nodes",
          "subtrees",
          "max_nodes",
          "every",
          "queue_size",
          "publish_every",
          "lifetime",
          "timeout",
          "time_from",
          "security",
          "security_policy",
          "server_fingerprint",
          "certificate",
          "username",
          "password",
          "password_file",
          "user_certificate",
          "plaintext_secrets");

  private static final int DEFAULT_MAX_NODES = 10_000;
  private static final int DEFAULT_QUEUE_SIZE = 1000;
  private static final int MAX_QUEUE_SIZE = 1_000_000;
  private static final Duration HOUR = Duration.ofHours(1);

  private OpcUaSettingsReader() {}

  public static OpcUaSettings read(SourceEntry entry, String gatewayId) throws ConfigException {
    Section section = entry.section().allow(KEYS);
    return new OpcUaSettings(
        entry.name(),
        gatewayId,
        entry.directory(),
        section.require("url", OpcUaSettingsReader::url),
        security(section),
        new Nodes(
            addresses(section, "nodes"),
            addresses(section, "subtrees"),
            section.get("max_nodes", integer(1, MAX_NODES), DEFAULT_MAX_NODES)),
        new Sampling(
            section.get("every", duration(1, Duration.ofDays(1)), Duration.ZERO).toMillis(),
            // With a queue of one, a server overwrites a value and does not say so.
            section.get("queue_size", integer(2, MAX_QUEUE_SIZE), DEFAULT_QUEUE_SIZE)),
        section.get("publish_every", duration(10, HOUR), Duration.ofSeconds(1)),
        section.get("lifetime", duration(1000, Duration.ofDays(7)), HOUR),
        section.get("timeout", duration(100, HOUR), Duration.ofSeconds(10)),
        section.get("time_from", oneOf(TimeFrom.class), TimeFrom.SOURCE));
  }

  private static Url url(String text) {
    Matcher url = URL.matcher(text);
    if (!url.matches()) {
      throw new IllegalArgumentException(
          "write opc.tcp://HOST:4840, perhaps with a path, and with no user or password");
    }
    return new Url(
        ValueParsers.address(url.group(1) + Objects.requireNonNullElse(url.group(2), ":4840")),
        Objects.requireNonNullElse(url.group(3), ""));
  }

  private static Map<String, NodeAddress> addresses(Section source, String key)
      throws ConfigException {
    Section all = source.section(key);
    if (all.keys().size() > MAX_NODES) {
      throw source.error(key, "a source has at most " + MAX_NODES + " " + key);
    }
    Map<String, NodeAddress> addresses = new LinkedHashMap<>();
    for (String name : all.keys()) {
      addresses.put(name, all.require(name, NodeAddress::new));
    }
    return Collections.unmodifiableMap(addresses);
  }

  private static SecuritySettings security(Section section) throws ConfigException {
    Mode mode = section.get("security", oneOf(Mode.class), Mode.SIGN_AND_ENCRYPT);
    for (String key : List.of("security_policy", "certificate")) {
      if (mode == Mode.NONE && section.has(key)) {
        throw section.error(key, key + " has no use with `security: none`; remove one of them");
      }
    }
    Login login = null;
    if (section.has("username") || section.has("password") || section.has("password_file")) {
      login = new Login(section.require("username", text -> text), section.secret("password"));
      if (section.has("user_certificate")) {
        throw section.error("user_certificate", "give a username or a user_certificate, not both");
      }
    }
    List<SecurityPolicy> policies =
        List.copyOf(EnumSet.complementOf(EnumSet.of(SecurityPolicy.None)));
    return new SecuritySettings(
        mode,
        section.find("security_policy", oneOf(policies, SecurityPolicy::name)),
        section.find("server_fingerprint", OpcUaSettingsReader::fingerprint),
        keyFiles(section, "certificate"),
        login,
        keyFiles(section, "user_certificate"),
        section.get("plaintext_secrets", ValueParsers::bool, false));
  }

  private static String fingerprint(String text) {
    String digits = text.replaceAll("[:\\s]", "").toLowerCase(Locale.ROOT);
    if (!digits.matches("[0-9a-f]{64}")) {
      throw new IllegalArgumentException(
          "write the 64 hex digits of the certificate's SHA-256, as `headwater trust` shows them");
    }
    return digits;
  }

  private static @Nullable KeyFiles keyFiles(Section source, String key) throws ConfigException {
    if (!source.has(key)) {
      return null;
    }
    Section files = source.section(key).allow("cert", "key");
    return new KeyFiles(files.path("cert"), files.secretPath("key"));
  }
}
