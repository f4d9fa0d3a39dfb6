package io.headwater.app.cli.observe;

import io.headwater.app.api.SqlApi;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.LocalQueries;
import io.headwater.app.cli.context.TextTable;
import io.headwater.app.config.Config;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.database.LocalDatabaseSettings;
import io.headwater.core.destination.database.SqlResult;
import io.headwater.core.destination.database.SqlResult.Value;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sql",
    description = "Queries the local destination, whether the gateway is running or stopped.")
public final class SqlCommand extends CliCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "QUERY",
      description = "One statement, such as \"SELECT * FROM main.iot.readings\".")
  String query;

  @Option(names = "--json", description = "Prints an array with an object for each row.")
  boolean json;

  @Override
  public Integer call() throws ConfigException, IOException {
    Config config = config();
    LocalDatabaseSettings database = config.localDatabase();
    if (database == null) {
      throw new IOException(SqlApi.NOT_LOCAL);
    }
    SqlResult result = new LocalQueries(config.location(), database).query(query);
    if (json) {
      printJson(out(), result);
    } else {
      TextTable.print(out(), result.columns(), result.rows());
    }
    if (result.truncated()) {
      String cut = "the result was cut after " + result.rows().size() + " rows";
      throw new IOException(cut + "; narrow it with WHERE, or page with LIMIT and OFFSET");
    }
    return 0;
  }

  private static void printJson(PrintWriter out, SqlResult result) {
    List<String> keys = uniqueKeys(result.columns());
    String separator = "\n";
    out.print("[");
    for (List<Value> row : result.rows()) {
      StringJoiner object = new StringJoiner(",", "{", "}");
      for (int i = 0; i < keys.size(); i++) {
        object.add(keys.get(i) + ":" + row.get(i).json());
      }
      out.print(separator + Text.printable(object.toString()));
      separator = ",\n";
    }
    out.println(result.rows().isEmpty() ? "]" : "\n]");
  }

  /** JSON keys for the columns, with repeats numbered: a join can give two columns one name. */
  private static List<String> uniqueKeys(List<String> columns) {
    Set<String> keys = new LinkedHashSet<>();
    for (String column : columns) {
      String key = column;
      for (int repeat = 1; !keys.add(key); repeat++) {
        key = column + "_" + repeat;
      }
    }
    return keys.stream().map(key -> new Value(SqlResult.Kind.STRING, key).json()).toList();
  }
}
