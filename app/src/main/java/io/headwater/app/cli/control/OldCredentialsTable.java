package io.headwater.app.cli.control;

import io.headwater.app.api.ControlApi;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.TextTable;
import io.headwater.app.json.Json;
import io.headwater.core.auth.Clients.LastUse;
import io.headwater.core.auth.Clients.Rotation;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints the old secrets and certificates that are still good, and who still uses them. */
final class OldCredentialsTable {
  private static final List<String> COLUMNS =
      List.of("name", "old", "ends_in", "connections", "old_last_used", "new_last_used");

  record Row(
      String name,
      String old,
      String endsIn,
      int connections,
      String oldLastUsed,
      String newLastUsed) {}

  private OldCredentialsTable() {}

  /** Only a running gateway knows of sign-ins, so this fails without one. */
  static void print(CliCommand cli, boolean json) throws ConfigException, IOException {
    List<Rotation> rotations = cli.admin().call(ControlApi.ROTATIONS).rotations();
    if (json) {
      cli.out().println(Json.pretty(rotations));
    } else if (rotations.isEmpty()) {
      cli.out().println("No old secret or certificate is still good.");
    } else {
      TextTable.printFields(
          cli.out(), COLUMNS, rotations.stream().map(OldCredentialsTable::row).toList());
    }
  }

  private static Row row(Rotation one) {
    return new Row(
        one.client(),
        one.credential(),
        Text.span(Duration.ofSeconds(one.secondsLeft())),
        one.connections(),
        describe(one.oldUse()),
        describe(one.newUse()));
  }

  private static String describe(@Nullable LastUse use) {
    return use == null
        ? "not since the start"
        : Text.span(Duration.ofSeconds(use.secondsAgo())) + " ago, from " + use.address();
  }
}
