package io.headwater.app.cli;

import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigException;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.core.route.TableTemplate;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "check", description = "Validates the config, offline, and shows what it does.")
final class CheckCommand implements Callable<Integer> {
  @Mixin Invocation invocation;

  @Override
  public Integer call() throws ConfigException {
    Config config = invocation.config();
    PrintWriter out = invocation.out();
    out.println(
        config.file() == null
            ? "No config file is named, so the built-in settings apply."
            : config.file() + " is valid.");
    config
        .listeners()
        .forEach(listener -> Summary.line(out, listener.protocol().label(), listener.address()));
    Summary.line(out, "admin", config.admin().address());
    Summary.whereDataGoes(out, config);
    for (Route route : config.routes()) {
      TableTemplate table = route.table();
      String fate =
          table == null
              ? " is ignored"
              : " goes to " + table + ", as " + route.format().name().toLowerCase(Locale.ROOT);
      Summary.line(out, "route", route.match() + fate);
    }
    TableName unrouted = config.unroutedTable();
    Summary.line(
        out,
        "others",
        "go to the table that they name, or else "
            + (unrouted == null ? "have none" : "to " + unrouted + ", as raw"));
    return 0;
  }
}
