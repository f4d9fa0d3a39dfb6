package io.headwater.app.fleet;

import io.headwater.app.json.Json;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.status.FleetConfigStatus;
import io.headwater.core.status.FleetConfigStatus.State;
import java.time.Instant;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns what the pulls have met into the status, and logs its changes. Thread-safe. */
final class FleetState {
  private static final Logger LOG = LoggerFactory.getLogger(FleetState.class);

  private final String source;
  private State state = State.PENDING;
  private Instant since = Instant.now();
  private @Nullable Instant lastSuccess;
  private Findings findings;
  private String logged = "";

  /**
   * What is known after a pull, or before the first.
   *
   * @param refusal why the published file is not in force
   * @param diskFault why a file could not be stored, or the stored one not read
   */
  record Findings(
      boolean hasPulled,
      @Nullable String publishedId,
      @Nullable DeliveryFailure failure,
      @Nullable String refusal,
      @Nullable String diskFault,
      boolean downloadsEachTime) {}

  FleetState(String source, @Nullable String faultAtStart) {
    this.source = source;
    this.findings = new Findings(false, null, null, null, faultAtStart, false);
  }

  synchronized void update(Findings next) {
    findings = next;
    State before = state;
    if (next.refusal() != null) {
      state = State.REFUSED;
    } else if (next.failure() != null) {
      state = State.FAILING;
    } else if (next.hasPulled()) {
      state = next.diskFault() == null ? State.CURRENT : State.UNSAVED;
      lastSuccess = Instant.now();
    } else {
      state = State.PENDING;
    }
    since = state == before ? since : Instant.now();
    // A failure's text may differ each time, as by a port's number.
    String news = state + " " + problem() + " " + next.refusal();
    if (!news.equals(logged) && !error().isEmpty()) {
      LOG.warn("The fleet config is {}: {} {}", state.label(), error(), advice());
    } else if (state == State.CURRENT && before != State.CURRENT) {
      LOG.info("The fleet config is current: id={}", next.publishedId());
    }
    logged = news;
  }

  synchronized FleetConfigStatus status(@Nullable String appliedId, long uplinkBytes) {
    return new FleetConfigStatus(
        source,
        state,
        problem(),
        appliedId,
        findings.publishedId(),
        lastSuccess == null ? null : Json.time(lastSuccess),
        Json.time(since),
        error(),
        advice(),
        uplinkBytes);
  }

  private @Nullable String problem() {
    DeliveryFailure failure = findings.failure();
    return failure == null ? null : Json.label(failure.problem());
  }

  private String error() {
    DeliveryFailure failure = findings.failure();
    return Stream.of(
            findings.refusal(), failure == null ? null : failure.detail(), findings.diskFault())
        .filter(Objects::nonNull)
        .map(text -> text.endsWith(".") ? text : text + ".")
        .collect(Collectors.joining(" "));
  }

  private String advice() {
    DeliveryFailure failure = findings.failure();
    return switch (state) {
      case REFUSED ->
          "Publish a corrected file or put the last one back, or change this gateway's config and"
              + " reload. `headwater check --fleet FILE` tries a file here.";
      case FAILING -> Objects.requireNonNull(failure).advice();
      case UNSAVED -> "Make room in the data directory, or mend its disk. Each pull tries again.";
      case PENDING -> findings.diskFault() == null ? "" : "The next pull replaces it.";
      case CURRENT ->
          findings.downloadsEachTime()
              ? "Each pull downloads the whole file. Have the server answer If-None-Match or"
                  + " If-Modified-Since with 304."
              : "";
    };
  }
}
