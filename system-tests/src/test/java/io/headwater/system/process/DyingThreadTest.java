package io.headwater.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Await;
import io.headwater.core.testing.Program;
import io.headwater.system.rig.GatewayProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A thread that dies inside the packaged gateway, with the broker and every listener running. */
class DyingThreadTest {
  @TempDir Path directory;

  /** Runs in the gateway's process. Its thread fails with the first line from a named pipe. */
  public static final class Agent implements Runnable {
    private final Path pipe;

    private Agent(Path pipe) {
      this.pipe = pipe;
    }

    public static void premain(String pipe) {
      new Thread(new Agent(Path.of(pipe)), "doomed").start();
    }

    @Override
    public void run() {
      try {
        throw new IllegalStateException(Files.readString(pipe));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Test
  void aDyingThreadEndsTheProcessWithAFailure() throws IOException {
    Path pipe = directory.resolve("pipe");
    Program.run(directory, "", "mkfifo", pipe.toString()).ok();
    try (GatewayProcess gateway = new GatewayProcess(directory, GatewayProcess.LOCAL)) {
      String options = "-XX:TieredStopAtLevel=1 -javaagent:" + agentJar() + "=" + pipe;
      gateway.with(Map.of("HEADWATER_JAVA_OPTS", options)).start();

      Files.writeString(pipe, "a broken invariant");

      Await.until("it ends", () -> !gateway.program().process().isAlive());
      Program.Result result = gateway.program().finish();
      assertThat(result.status()).isEqualTo(1);
      assertThat(result.out()).contains("thread=doomed", "a broken invariant", "Stopping");
    }
  }

  private Path agentJar() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", Agent.class.getName());
    String entry = Agent.class.getName().replace('.', '/') + ".class";
    Path jar = directory.resolve("agent.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        InputStream code = Agent.class.getResourceAsStream("/" + entry)) {
      out.putNextEntry(new ZipEntry(entry));
      code.transferTo(out);
    }
    return jar;
  }
}
