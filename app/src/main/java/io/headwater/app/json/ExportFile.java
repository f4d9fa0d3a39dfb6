package io.headwater.app.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.core.backlog.ResultSink;
import io.headwater.core.backlog.TableRecord;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A backlog as JSON Lines: a header, a line for each record, and a trailer. The trailer has a count
 * and a checksum, so that a file that was cut short or changed on its way is noticed.
 */
public final class ExportFile {
  /** The definitions that give a record its shape on a gateway that lacks its route. */
  private static final String ROUTES = "routes";

  static final String VERSION_FIELD = "headwater_export";
  private static final int VERSION = 2;
  private static final String END = "end_of_export";

  private final CRC32C checksum = new CRC32C();
  private final Map<String, Long> through = new LinkedHashMap<>();
  private JsonNode header = Json.MAPPER.missingNode();
  private long records;

  /** A release that would refuse the store refuses its export too, by the version here. */
  public static ObjectNode header(UUID store, boolean isFormat3, Map<String, byte[]> routes) {
    int version = isFormat3 ? VERSION : 1;
    ObjectNode header = Json.MAPPER.createObjectNode().put(VERSION_FIELD, version);
    ObjectNode definitions = header.put("store_id", store.toString()).putObject(ROUTES);
    routes.forEach((key, bytes) -> definitions.put(key, Base64.getEncoder().encodeToString(bytes)));
    return header;
  }

  public static Map<String, byte[]> routes(JsonNode definitions) {
    Map<String, byte[]> routes = new HashMap<>();
    for (Map.Entry<String, JsonNode> route : definitions.properties()) {
      routes.put(route.getKey(), Base64.getDecoder().decode(route.getValue().asText()));
    }
    return routes;
  }

  /** Hands over each record's line. With {@code partial}, a cut or changed file is no error. */
  public static ExportFile read(Path file, boolean partial, ResultSink<JsonNode> sink)
      throws IOException {
    ExportFile export = new ExportFile();
    String problem = "it is cut short after record ";
    try (InputStream in = Files.newInputStream(file);
        MappingIterator<JsonNode> lines = Json.MAPPER.readerFor(JsonNode.class).readValues(in)) {
      JsonNode first = lines.hasNextValue() ? lines.nextValue() : export.header;
      requireHeader(file, first);
      export.add(first);
      while (lines.hasNextValue()) {
        JsonNode line = lines.nextValue();
        if (!line.has(END)) {
          export.add(line);
          sink.accept(line);
        } else if (line.toString().equals(export.trailer().toString()) && !lines.hasNextValue()) {
          return export;
        } else {
          problem =
              "it was changed or damaged: its last line does not match the records up to record ";
          break;
        }
      }
    } catch (JsonProcessingException | IllegalArgumentException e) {
      requireHeader(file, export.header);
      problem = "it is cut short or damaged after record ";
    }
    if (!partial) {
      String advice = "Copy it again, or import what it has with --partial.";
      throw new IOException(file + ": " + problem + export.records + ". " + advice);
    }
    return export;
  }

  /** Counts the header, or the record after it. */
  public void add(JsonNode line) {
    if (header.isMissingNode()) {
      header = line;
    } else {
      TableRecord record = RecordJson.parse(line);
      through.put(record.table().name(), record.record().sequence());
      records++;
    }
    checksum.update(line.toString().getBytes(UTF_8));
  }

  public JsonNode header() {
    return header;
  }

  public @Nullable JsonNode routes() {
    return header.get(ROUTES);
  }

  public JsonNode trailer() {
    ObjectNode trailer = Json.MAPPER.createObjectNode().put(END, true);
    return trailer.put("records", records).put("crc32c", checksum.getValue());
  }

  public long records() {
    return records;
  }

  /** The last sequence that the file has of each table. */
  public Map<String, Long> through() {
    return through;
  }

  private static void requireHeader(Path file, JsonNode line) throws IOException {
    if (!line.has(VERSION_FIELD)) {
      String advice = line.has("cause") ? "; use `headwater dead-letters import`" : "";
      throw new IOException(file + " was not written by `headwater queue export`" + advice);
    }
    if (line.path(VERSION_FIELD).asInt() > VERSION) {
      throw new IOException(file + " was written by a newer Headwater; import it with that one");
    }
  }
}
