package io.headwater.system.rig;

import io.headwater.core.model.Protocol;
import io.headwater.core.testing.Program;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Publishes to a gateway with the real {@code mosquitto_pub}. */
public final class MosquittoPub {
  private MosquittoPub() {}

  /** Runs it to its end, which must be a success, with this on its standard input. */
  public static void run(Path directory, GatewayProcess gateway, String input, String... options) {
    List<String> command = new ArrayList<>(List.of("mosquitto_pub", "-h", "127.0.0.1"));
    command.addAll(List.of("-p", String.valueOf(gateway.port(Protocol.MQTT))));
    command.addAll(List.of(options));
    Program.run(directory, input, command.toArray(String[]::new)).ok();
  }
}
