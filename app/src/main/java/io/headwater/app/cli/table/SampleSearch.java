package io.headwater.app.cli.table;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.api.SampleApi;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.InputFiles;
import io.headwater.app.cli.context.LocalQueries;
import io.headwater.app.cli.context.StoreAccess;
import io.headwater.app.config.Config;
import io.headwater.app.json.Json;
import io.headwater.app.suggest.SampledMessage;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.database.LocalDatabaseSettings;
import io.headwater.core.destination.database.SqlResult;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Glob;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the samples for {@code table suggest}, in a file or in what the gateway has stored. */
record SampleSearch(Config config, @Nullable String source, int limit) {
  private static final int MAX_FILE_BYTES = 8 * Sizes.MB;
  private static final String NEWEST_RAW_ROWS =
      "SELECT * FROM (SELECT * FROM %s WHERE source LIKE '%s' ESCAPE '!' ORDER BY received_at DESC"
          + " LIMIT 20000) ORDER BY row_number() OVER (PARTITION BY source ORDER BY received_at"
          + " DESC), source LIMIT %d";

  /** Reads samples from a file: one payload if a source is given, and else JSON Lines. */
  List<SampledMessage> fromFile(Path path) throws IOException {
    if (source != null) {
      return List.of(
          SampledMessage.of(source, InputFiles.read(path, config.limits().requestBytes())));
    }
    List<SampledMessage> samples = new ArrayList<>();
    try (InputStream in = InputFiles.open(path);
        MappingIterator<JsonNode> lines = Json.MAPPER.readerFor(JsonNode.class).readValues(in)) {
      for (long bytes = 0;
          samples.size() < limit && bytes < MAX_FILE_BYTES && lines.hasNextValue(); ) {
        JsonNode line = lines.nextValue();
        if (!line.has("headwater_export") && !line.has("end_of_export")) {
          samples.add(SampledMessage.parse(line));
          bytes += samples.get(samples.size() - 1).payload().length;
        }
      }
    } catch (JsonProcessingException | IllegalArgumentException e) {
      String which = "record " + (samples.size() + 1) + " of " + path;
      String advice = "if the file is a payload, give its --source";
      throw new IOException(which + " is not a JSON object with source and payload; " + advice, e);
    }
    return samples;
  }

  /** The dead letters, queued records and unrouted rows of the tables that match. */
  List<SampledMessage> stored(CliCommand cli, String table) throws ConfigException, IOException {
    List<SampledMessage> samples = new ArrayList<>();
    String sources = Objects.requireNonNullElse(source, "*");
    if (Files.isDirectory(config.queueDir())) {
      try (StoreAccess store = new StoreAccess(cli)) {
        SampleApi.Request request = new SampleApi.Request(table, sources, limit);
        store.run(SampleApi.COMMAND, request, item -> samples.add(SampledMessage.parse(item)));
      }
    }
    TableName unrouted = config.unroutedTable();
    LocalDatabaseSettings database = config.localDatabase();
    if (unrouted != null && new Glob(table).matches(unrouted.name()) && database != null) {
      LocalQueries local = new LocalQueries(config.location(), database);
      if (local.columns(unrouted).containsAll(List.of("source", "received_at"))) {
        String like = sources.replaceAll("[!%_]", "!$0").replace('*', '%').replace("'", "''");
        String sql = NEWEST_RAW_ROWS.formatted(unrouted, like, limit - samples.size());
        addRawRows(local.query(sql), samples);
      }
    }
    return samples;
  }

  private static void addRawRows(SqlResult result, List<SampledMessage> samples) {
    for (List<SqlResult.Value> row : result.rows()) {
      ObjectNode json = Json.MAPPER.createObjectNode();
      for (String column : List.of("source", "payload", "payload_base64")) {
        int at = result.columns().indexOf(column);
        if (at >= 0 && row.get(at).kind() != SqlResult.Kind.NULL) {
          json.put(column, row.get(at).text());
        }
      }
      samples.add(SampledMessage.parse(json));
    }
  }
}
