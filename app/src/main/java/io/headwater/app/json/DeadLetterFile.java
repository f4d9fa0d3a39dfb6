package io.headwater.app.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import io.headwater.core.backlog.ResultSink;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Exported dead letters: a JSON object for each, with no header, so that lines can be removed. */
public final class DeadLetterFile {
  private DeadLetterFile() {}

  /** Hands over each letter, and throws at the first that cannot be read. */
  public static void read(Path file, ResultSink<JsonNode> sink) throws IOException {
    long number = 1;
    try (InputStream in = Files.newInputStream(file);
        MappingIterator<JsonNode> lines = Json.MAPPER.readerFor(JsonNode.class).readValues(in)) {
      for (; lines.hasNextValue(); number++) {
        JsonNode line = lines.nextValue();
        requireLetter(file, number, line);
        sink.accept(line);
      }
    } catch (JsonProcessingException e) {
      String advice = "Copy the file again, or remove that line.";
      throw new IOException(
          file + ": dead letter " + number + " is cut short or is not JSON. " + advice, e);
    }
  }

  private static void requireLetter(Path file, long number, JsonNode line) throws IOException {
    if (line.has(ExportFile.VERSION_FIELD)) {
      throw new IOException(file + " holds a backlog; use `headwater queue import`");
    }
    try {
      RecordJson.parseDeadLetter(line);
    } catch (IllegalArgumentException e) {
      String message = "%s: dead letter %s is not as `headwater dead-letters export` writes it: %s";
      throw new IOException(message.formatted(file, number, e.getMessage()), e);
    }
  }
}
