package io.headwater.modbus.link;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.model.Address;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A source's {@code url}. Sources with equal endpoints share one connection or port. */
public sealed interface Endpoint {
  /** Throws IllegalArgumentException with advice. */
  static Endpoint parse(String url) {
    Matcher tcp = Tcp.URL.matcher(url);
    if (tcp.matches()) {
      String port = tcp.group(2) == null ? ":502" : tcp.group(2);
      Address address = ValueParsers.address(tcp.group(1).toLowerCase(Locale.ROOT) + port);
      checkArgument(address.port() > 0, "a port is at least 1");
      return new Tcp(address);
    }
    Matcher serial = Serial.URL.matcher(url);
    checkArgument(serial.matches(), "write tcp://HOST:502 or rtu:///dev/ttyUSB0?baud=9600");
    return Serial.of(Path.of(serial.group(1)), serial.group(2) == null ? "" : serial.group(2));
  }

  /** A Modbus TCP device, or a gateway to several. */
  record Tcp(Address address) implements Endpoint {
    private static final Pattern URL =
        Pattern.compile("(?i)tcp://(\\[[0-9a-f:.]+]|[\\w.-]+)(:\\d+)?/?");

    @Override
    public String toString() {
      return "tcp://" + address;
    }
  }

  enum Parity {
    NONE,
    EVEN,
    ODD
  }

  /**
   * A serial port that carries Modbus RTU, which always has eight data bits.
   *
   * @param rs485 whether to have the port's driver switch a transceiver with RTS
   */
  record Serial(Path device, int baud, Parity parity, int stopBits, boolean rs485)
      implements Endpoint {
    private static final Pattern URL = Pattern.compile("(?i)rtu://(/[^?\\p{Cntrl}]+)(?:\\?(.*))?");
    private static final List<String> SETTINGS = List.of("baud", "parity", "stop_bits", "rs485");

    private static Serial of(Path device, String query) {
      Map<String, String> given = new HashMap<>();
      for (String setting : Splitter.on('&').omitEmptyStrings().split(query)) {
        String[] parts = setting.split("=", 2);
        checkArgument(
            parts.length == 2 && SETTINGS.contains(parts[0]) && !given.containsKey(parts[0]),
            "after the ? give each of %s at most once, as in ?baud=19200&parity=even",
            String.join(", ", SETTINGS));
        given.put(parts[0], parts[1]);
      }
      return new Serial(
          device.normalize(),
          setting(given, "baud", ValueParsers.integer(300, 4_000_000), 9600),
          setting(given, "parity", ValueParsers.oneOf(Parity.class), Parity.NONE),
          setting(given, "stop_bits", ValueParsers.integer(1, 2), 1),
          setting(given, "rs485", ValueParsers::bool, false));
    }

    private static <T> T setting(
        Map<String, String> given, String name, Function<String, T> parser, T otherwise) {
      String text = given.get(name);
      try {
        return text == null ? otherwise : parser.apply(text);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("for " + name + ", " + e.getMessage(), e);
      }
    }

    @Override
    public String toString() {
      return "rtu://"
          + device
          + ("?baud=" + baud)
          + (parity == Parity.NONE ? "" : "&parity=" + parity.name().toLowerCase(Locale.ROOT))
          + (stopBits == 1 ? "" : "&stop_bits=" + stopBits)
          + (rs485 ? "&rs485=true" : "");
    }
  }
}
