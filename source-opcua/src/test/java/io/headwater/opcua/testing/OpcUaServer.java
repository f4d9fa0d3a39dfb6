package io.headwater.opcua.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.testing.FreePorts;
import io.headwater.core.testing.Needs;
import io.headwater.core.testing.Program;
import io.vertx.core.json.JsonObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

/** node-opcua on a loopback port, driven by expressions that {@code server.js} evaluates. */
public final class OpcUaServer implements AutoCloseable {
  private static final Path HOME = Program.CHECKOUT.resolve("source-opcua/src/test/server");

  private final int port = FreePorts.next();
  private final Process process;
  private final Writer commands;
  private final BufferedReader replies;

  /** Returns once it listens. It keeps its certificates in the directory. */
  public OpcUaServer(Path directory) throws IOException {
    requireInstalled();
    ProcessBuilder builder =
        new ProcessBuilder("node", HOME + "/server.js", "" + port, directory.toString());
    process = builder.redirectErrorStream(true).start();
    commands = process.outputWriter(UTF_8);
    replies = process.inputReader(UTF_8);
    run("await start(), await listen()");
  }

  public static void requireInstalled() {
    Needs.program("node");
    Needs.that(Files.isDirectory(HOME.resolve("node_modules")), "needs `npm install` in " + HOME);
  }

  /** The address of a node that {@code add} has made. */
  public static String node(String name) {
    return "nsu=urn:plant;s=" + name;
  }

  public String url() {
    return "opc.tcp://127.0.0.1:" + port;
  }

  /** Evaluates an expression, and returns its result as text. */
  public String run(String expression) {
    try {
      commands.write(expression.replace('\n', ' ') + "\n");
      commands.flush();
      for (String line = replies.readLine(); line != null; line = replies.readLine()) {
        if (!line.startsWith("@@")) {
          System.out.println("server: " + line);
          continue;
        }
        JsonObject reply = new JsonObject(line.substring(2));
        if (reply.containsKey("error")) {
          throw new AssertionError(expression + ": " + reply.getString("error"));
        }
        return String.valueOf(reply.getValue("result"));
      }
      throw new AssertionError("the server has ended");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int number(String expression) {
    return Integer.parseInt(run(expression));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
