package io.headwater.app.cli.table;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.api.SampleApi;
import io.headwater.app.api.TableApi;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.InputFiles;
import io.headwater.app.cli.context.LocalQueries;
import io.headwater.app.cli.context.StoreAccess;
import io.headwater.app.config.Config;
import io.headwater.app.json.Json;
import io.headwater.app.json.RecordJson;
import io.headwater.app.suggest.SampledMessage;
import io.headwater.core.backlog.ResultSink;
import io.headwater.core.backlog.TableRecord;
import io.headwater.core.config.ConfigException;
import io.headwater.core.derive.DerivedTable;
import io.headwater.core.destination.database.LocalDatabaseSettings;
import io.headwater.core.destination.database.SqlResult;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.text.Glob;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds samples, in a file or in what the gateway has stored. */
record SampleSearch(Config config, @Nullable String source, int limit) {
  private static final int MAX_FILE_BYTES = 8 * Sizes.MB;
  private static final int FEW = 1000;
  private static final String NEWEST_RAW_ROWS =
      "SELECT * FROM (SELECT * FROM %s WHERE source LIKE '%s' ESCAPE '!' ORDER BY received_at DESC"
          + " LIMIT 20000) ORDER BY row_number() OVER (PARTITION BY source ORDER BY received_at"
          + " DESC), source LIMIT %d";

  /** Senders' messages, and records that derived tables made of them. */
  record Found(List<SampledMessage> sent, List<TableRecord> derived) {}

  /** What the store has for every table, but for what its sender was not allowed to write. */
  static Found forApply(Config config, CliCommand cli) throws ConfigException, IOException {
    Found found = new Found(new ArrayList<>(), new ArrayList<>());
    if (!Files.isDirectory(config.queueDir())) {
      return found;
    }
    ResultSink<JsonNode> sent =
        item -> {
          if (!Set.of("forbidden", "cut").contains(item.path("cause").asText())) {
            found.sent().add(SampledMessage.parse(item));
          }
        };
    try (StoreAccess store = new StoreAccess(cli)) {
      store.run(SampleApi.COMMAND, new SampleApi.Request("*", "*", null), sent);
      // One busy table can use up a request's bounds.
      Set<TableName> unseen = new LinkedHashSet<>(routedTables(config));
      found.sent().forEach(sample -> unseen.remove(sample.table()));
      for (TableName table : unseen) {
        store.run(SampleApi.COMMAND, new SampleApi.Request(table.name(), "*", FEW), sent);
      }
      for (DerivedTable table : config.derivedTables()) {
        SampleApi.Request request = new SampleApi.Request(table.name(), "*", FEW, true);
        store.run(SampleApi.COMMAND, request, item -> found.derived().add(RecordJson.parse(item)));
      }
    }
    return found;
  }

  /** The columns that the gateway last read of the samples' tables. Nothing is asked of a cloud. */
  Map<TableName, TableSchema> keptSchemas(
      CliCommand cli, String destination, List<SampledMessage> samples) throws ConfigException {
    Set<TableName> tables = new HashSet<>(routedTables(config));
    samples.stream().map(SampledMessage::table).filter(Objects::nonNull).forEach(tables::add);
    Map<TableName, TableSchema> kept = new HashMap<>();
    try (StoreAccess store = new StoreAccess(cli)) {
      for (TableName table : Files.isDirectory(config.queueDir()) ? tables : Set.<TableName>of()) {
        TableApi.SchemaRequest request = new TableApi.SchemaRequest(table.name(), destination);
        String base64 = store.run(TableApi.KEPT_SCHEMA, request).schema();
        TableSchema schema =
            base64 == null ? null : TableSchema.fromBytes(Base64.getDecoder().decode(base64));
        if (schema != null && schema.isFixed()) {
          kept.put(table, schema);
        }
      }
    } catch (IOException e) {
      cli.err().println("warning: it is not known which tables exist: " + e.getMessage());
    }
    return kept;
  }

  private static List<TableName> routedTables(Config config) {
    return config.routes().stream().map(Route::fixedTable).filter(Objects::nonNull).toList();
  }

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
      LocalQueries local = new LocalQueries(config.location(), database, /* onlyAsOwner= */ true);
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
