package io.headwater.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.testing.TestGateway;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A hand-built client, which can read only a reply that has a length. */
final class RawHttpClient implements AutoCloseable {
  private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");

  private final Socket socket;
  private String head = "";

  RawHttpClient(int port) throws IOException {
    socket = new Socket("127.0.0.1", port);
    socket.setSoTimeout((int) TestGateway.TIMEOUT.toMillis());
  }

  static String head(String path, long length, String... headers) {
    return "POST "
        + path
        + " HTTP/1.1\r\nContent-Length: "
        + length
        + "\r\n"
        + Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining())
        + "\r\n";
  }

  static String post(String path, String body, String... headers) {
    return head(path, body.length(), headers) + body;
  }

  RawHttpClient write(String text) throws IOException {
    return write(text.getBytes(UTF_8));
  }

  RawHttpClient write(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
    return this;
  }

  /** The next reply's status and body, with a space between. */
  String reply() throws IOException {
    StringBuilder lines = new StringBuilder();
    while (lines.indexOf("\r\n\r\n") < 0) {
      int next = socket.getInputStream().read();
      if (next < 0) {
        throw new EOFException("closed after: " + lines);
      }
      lines.append((char) next);
    }
    head = lines.toString().toLowerCase(Locale.ROOT);
    Matcher length = LENGTH.matcher(head);
    byte[] body =
        socket.getInputStream().readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
    return head.split(" ")[1] + " " + new String(body, UTF_8);
  }

  /** The last reply's head, in lower case. */
  String replyHead() {
    return head;
  }

  boolean hasReply() throws IOException {
    return socket.getInputStream().available() > 0;
  }

  /** Waits for the next byte or the end. */
  boolean isAtEnd() throws IOException {
    return socket.getInputStream().read() < 0;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
