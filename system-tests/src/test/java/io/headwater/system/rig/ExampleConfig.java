package io.headwater.system.rig;

import io.headwater.core.testing.Program;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.regex.Pattern;

/** The configs in {@code examples}, made to work against a stand-in. */
public final class ExampleConfig {
  private static final Pattern CREATE = Pattern.compile("CREATE TABLE (\\S+) \\(([^;]*)\\);");

  private ExampleConfig() {}

  /** Creates the tables of the example's comment, and gives its text with the stand-in's keys. */
  public static String prepare(String name, ZerobusStandIn cloud) {
    String example;
    try {
      example = Files.readString(Program.CHECKOUT.resolve("examples/" + name + ".yaml"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    CREATE
        .matcher(example.replace("\n#", ""))
        .results()
        .forEach(sql -> cloud.table(sql.group(1), sql.group(2).strip().replaceAll(" +", " ")));
    return example
        .replaceFirst("(?<=workspace_url: ).*", cloud.workspaceUrl().toString())
        .replaceFirst("(?<=endpoint: ).*", cloud.endpoint().toString())
        .replace("${DATABRICKS_CLIENT_ID}", ZerobusStandIn.CLIENT_ID)
        .replace("${DATABRICKS_CLIENT_SECRET}", ZerobusStandIn.CLIENT_SECRET);
  }
}
