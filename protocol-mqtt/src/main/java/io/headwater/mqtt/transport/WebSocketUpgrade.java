package io.headwater.mqtt.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.net.Endpoint;
import io.headwater.core.text.Sizes;
import io.headwater.mqtt.packet.CloseReason;
import io.headwater.mqtt.packet.PacketFormat;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.websocketx.WebSocketHandshakeException;
import io.netty.handler.codec.http.websocketx.WebSocketServerHandshaker13;
import io.netty.util.NetUtil;
import io.netty.util.ReferenceCountUtil;
import java.util.function.Consumer;

/** Answers the HTTP request that opens a WebSocket, on any path, and then lets bytes through. */
final class WebSocketUpgrade extends ChannelInboundHandlerAdapter {
  private static final int MAX_HEADER_BYTES = 16 * Sizes.KB;

  private final Endpoint endpoint;
  private final Consumer<CloseReason> end;
  private boolean upgraded;

  private WebSocketUpgrade(Endpoint endpoint, Consumer<CloseReason> end) {
    this.endpoint = endpoint;
    this.end = end;
  }

  static void addTo(ChannelPipeline pipeline, Endpoint endpoint, Consumer<CloseReason> end) {
    pipeline.addLast(
        new Start(end),
        new HttpRequestDecoder(
            new HttpDecoderConfig().setMaxHeaderSize(MAX_HEADER_BYTES).setStrictLineParsing(false)),
        new HttpResponseEncoder(),
        new WebSocketUpgrade(endpoint, end));
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A socket whose write fails also ends its input.
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (upgraded && message instanceof ByteBuf) {
      context.fireChannelRead(message);
      return;
    }
    try {
      if (message instanceof HttpRequest request) {
        context.writeAndFlush(answer(request));
        context.pipeline().remove(Start.class);
        context.pipeline().remove(HttpResponseEncoder.class);
        if (upgraded) {
          context.pipeline().get(WebSocketFrames.class).open();
        }
        context.pipeline().remove(HttpRequestDecoder.class);
      }
    } finally {
      ReferenceCountUtil.release(message);
    }
  }

  private FullHttpResponse answer(HttpRequest request) {
    if (request.decoderResult().isFailure()) {
      return notWebSocket();
    }
    // A certificate is no secret here, since a browser presents it for any page.
    boolean needsNoSecret =
        endpoint.anonymous() || (endpoint.tls() != null && endpoint.tls().asksForCertificates());
    if (needsNoSecret && isFromAnotherOrigin(request.headers())) {
      return refuse(
          HttpResponseStatus.FORBIDDEN,
          "a web page may not use a listener that needs no secret; a device should send no Origin,"
              + " or connect by IP address");
    }
    try {
      FullHttpResponse response = new Handshake().answer(request);
      upgraded = true;
      return response;
    } catch (WebSocketHandshakeException e) {
      return notWebSocket();
    }
  }

  /** A browser always sends an Origin. Some libraries do too, and repeat the Host in it. */
  private boolean isFromAnotherOrigin(HttpHeaders headers) {
    String origin = headers.get(HttpHeaderNames.ORIGIN);
    if (origin == null) {
      return false;
    }
    String host = headers.get(HttpHeaderNames.HOST, "");
    return !origin.replaceFirst("^\\w+://", "").equalsIgnoreCase(host)
        || !isOwnName(host.replaceFirst(":\\d+$", ""));
  }

  /** Whether a host name is safe from DNS rebinding. Over TLS any is: it needs a certificate. */
  private boolean isOwnName(String name) {
    return endpoint.tls() != null
        || NetUtil.isValidIpV4Address(name)
        || NetUtil.isValidIpV6Address(name)
        || name.equalsIgnoreCase("localhost")
        || name.equalsIgnoreCase(endpoint.address().host());
  }

  private FullHttpResponse notWebSocket() {
    return refuse(
        HttpResponseStatus.BAD_REQUEST,
        "this listener speaks MQTT over WebSocket, and the request is no whole upgrade to it");
  }

  private FullHttpResponse refuse(HttpResponseStatus status, String reason) {
    end.accept(CloseReason.refused(reason));
    FullHttpResponse response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, status, Unpooled.copiedBuffer(reason + "\n", UTF_8));
    response.headers().set(HttpHeaderNames.CONTENT_TYPE, "text/plain");
    HttpUtil.setContentLength(response, response.content().readableBytes());
    HttpUtil.setKeepAlive(response, false);
    return response;
  }

  /** Looks at the first byte, since the HTTP decoder would wait for a line that never ends. */
  static final class Start extends ChannelInboundHandlerAdapter {
    private static final int MQTT_CONNECT = 0x10;

    private final Consumer<CloseReason> end;
    private int first = -1;

    private Start(Consumer<CloseReason> end) {
      this.end = end;
    }

    boolean isSeen() {
      return first >= 0;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      ByteBuf input = (ByteBuf) message;
      if (!isSeen() && input.isReadable()) {
        first = input.getUnsignedByte(input.readerIndex());
      }
      if (first != MQTT_CONNECT && first != PacketFormat.TLS_HANDSHAKE) {
        context.fireChannelRead(message);
        return;
      }
      input.release();
      end.accept(
          CloseReason.refused(
              first == MQTT_CONNECT
                  ? "this listener needs WebSocket, and the sender used none"
                  : "this WebSocket listener has no TLS, and the sender used TLS"));
    }
  }

  /** Netty's checks and answer, without its decoder. */
  private static final class Handshake extends WebSocketServerHandshaker13 {
    Handshake() {
      super("", "mqtt,mqttv3.1", false, 0);
    }

    FullHttpResponse answer(HttpRequest request) {
      DefaultFullHttpRequest whole =
          new DefaultFullHttpRequest(
              request.protocolVersion(), request.method(), request.uri(), Unpooled.EMPTY_BUFFER);
      whole.headers().set(request.headers());
      return newHandshakeResponse(whole, null);
    }
  }
}
