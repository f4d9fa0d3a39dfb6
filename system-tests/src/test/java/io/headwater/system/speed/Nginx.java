package io.headwater.system.speed;

import io.headwater.core.testing.Needs;
import io.headwater.core.testing.Program;
import io.headwater.system.rig.GatewayProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** nginx, answering 200 to anything and storing nothing. */
final class Nginx implements AutoCloseable {
  final int port = GatewayProcess.freePort();
  final Program program;

  Nginx(Path scratch, Map<String, String> environment) throws IOException {
    Needs.program("nginx");
    Path directory = Files.createTempDirectory(scratch, "nginx-");
    Files.writeString(
        directory.resolve("nginx.conf"),
        """
        daemon off;
        pid nginx.pid;
        worker_processes auto;
        worker_rlimit_nofile 8192;
        events { worker_connections 4096; }
        http {
          access_log off;
          client_body_temp_path body;
          keepalive_requests 1000000000;
          keepalive_timeout 600s;
          client_header_timeout 600s;
          server {
            listen 127.0.0.1:%d reuseport backlog=4096;
            return 200 '{}';
          }
        }
        """
            .formatted(port));
    program =
        new Program(
            directory,
            environment,
            "",
            List.of("nginx", "-p", directory.toString(), "-e", "stderr", "-c", "nginx.conf"));
    program.awaitPort(port);
  }

  @Override
  public void close() {
    program.close();
  }
}
