package io.headwater.system.speed;

import io.headwater.system.rig.SlowDisk;
import java.nio.file.Path;
import java.time.Duration;

/** One record a request on a thousand connections, beside an nginx that stores nothing. */
record RestComparison(Path scratch, Duration delay, Report report) {
  private static final String LOAD = "REST, 1,000 connections";
  private static final String OURS = "Headwater, destination down";
  private static final String NGINX = "nginx, storing nothing";
  private static final int CONNECTIONS = 1000;

  void run() throws Exception {
    System.out.println(LOAD + ", syncs " + delay.toMillis() + " ms");
    try (BenchmarkGateway gateway = BenchmarkGateway.start(scratch, delay);
        Nginx nginx = new Nginx(scratch, new SlowDisk(scratch).environment(delay));
        Fleet ours = gateway.http(CONNECTIONS);
        Fleet theirs =
            new Fleet(
                nginx.port,
                CONNECTIONS,
                1,
                index -> new FleetProtocol.Http(BenchmarkGateway.TABLE),
                new NumberedReadings())) {
      gateway.standIn.down();
      ProcessHandle peer = nginx.program.process().toHandle();
      Rounds rounds =
          new Rounds()
              .add(OURS, () -> gateway.measure(() -> ours.flood(Rounds.LENGTH)))
              .add(NGINX, () -> Sample.of(peer, () -> theirs.flood(Rounds.LENGTH)))
              .run();
      report.rate(LOAD, OURS, delay, rounds.median(OURS));
      report.rate(LOAD, NGINX, delay, rounds.median(NGINX));
      if (delay.equals(Report.JUDGED)) {
        report.against("REST ÷ nginx", rounds.median(OURS), rounds.median(NGINX), 0.5);
      }
      gateway.finish(report, "REST");
    }
  }
}
