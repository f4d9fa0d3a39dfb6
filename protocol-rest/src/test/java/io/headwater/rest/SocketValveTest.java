package io.headwater.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SocketValveTest {
  private static final int REQUESTS = 1000;

  private final EmbeddedChannel channel = new EmbeddedChannel(new HttpRequestDecoder());
  private final SocketValve valve = SocketValve.install(channel);
  private final ByteBuf pipelined =
      Unpooled.copiedBuffer(RawHttpClient.post("/ingest/a.b.c", "{}").repeat(REQUESTS), UTF_8);

  @Test
  void decodesPipelinedRequestsOnlyAsFastAsTheyAreAnswered() {
    channel.writeInbound(pipelined);
    assertThat(channel.config().isAutoRead()).isFalse();

    int answered = 0;
    for (int decoded = takeDecoded(); decoded > 0; decoded = takeDecoded()) {
      assertThat(decoded).isLessThan(REQUESTS / 10);
      IntStream.range(0, decoded).forEach(request -> valve.answered());
      answered += decoded;
      channel.runPendingTasks();
    }
    assertThat(answered).isEqualTo(REQUESTS);
    assertThat(channel.config().isAutoRead()).isTrue();
  }

  @Test
  void releasesWhatItHeldWhenTheSenderHangsUp() {
    channel.writeInbound(pipelined);
    channel.finishAndReleaseAll();
    assertThat(pipelined.refCnt()).isZero();
  }

  private int takeDecoded() {
    int requests = 0;
    for (Object part = channel.readInbound(); part != null; part = channel.readInbound()) {
      requests += part instanceof LastHttpContent ? 1 : 0;
      ReferenceCountUtil.release(part);
    }
    return requests;
  }
}
