package io.headwater.grpc.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.MultiMap;
import io.vertx.grpc.common.GrpcStatus;
import org.junit.jupiter.api.Test;

class CallStatusTest {
  private final MultiMap trailers = MultiMap.caseInsensitiveMultiMap();

  @Test
  void onlyWhatAHeaderCannotCarryIsEncoded() {
    new CallStatus(GrpcStatus.NOT_FOUND, "no 'é':\n100%", false).addTo(trailers);
    assertThat(trailers.get("grpc-status")).isEqualTo("5");
    assertThat(trailers.get("grpc-message")).isEqualTo("no '%C3%A9':%0A100%25");
    assertThat(trailers.contains("grpc-status-details-bin")).isFalse();
  }

  @Test
  void theLongestMessageFitsTheTrailersThatClientsTake() {
    new CallStatus(GrpcStatus.UNAVAILABLE, "€".repeat(10_000), true).addTo(trailers);
    assertThat(trailers.get("grpc-message") + trailers.get("grpc-status-details-bin"))
        .hasSizeBetween(4000, 8000);
  }
}
