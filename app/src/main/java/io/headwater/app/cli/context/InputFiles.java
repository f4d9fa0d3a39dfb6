package io.headwater.app.cli.context;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the payloads and files that a command line names, where {@code -} is standard input. */
public final class InputFiles {
  private InputFiles() {}

  /** The argument's own bytes, or those of {@code @FILE} or {@code -}. */
  public static byte[] payload(String argument, int maxBytes) throws IOException {
    if (argument.equals("-")) {
      return read(Path.of("-"), maxBytes);
    }
    return argument.startsWith("@")
        ? read(Path.of(argument.substring(1)), maxBytes)
        : argument.getBytes(UTF_8);
  }

  public static byte[] read(Path file, int maxBytes) throws IOException {
    try (InputStream in = open(file)) {
      byte[] bytes = in.readNBytes(maxBytes);
      if (in.read() >= 0) {
        throw new IOException(
            file + " is larger than limits.request_size, " + Sizes.format(maxBytes));
      }
      return bytes;
    }
  }

  public static InputStream open(Path file) throws IOException {
    return file.toString().equals("-") ? System.in : Files.newInputStream(file);
  }
}
