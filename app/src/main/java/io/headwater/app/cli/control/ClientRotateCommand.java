package io.headwater.app.cli.control;

import io.headwater.app.cli.context.CliCommand;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.OldCredential;
import io.headwater.core.auth.Overlap;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.config.ConfigException;
import io.headwater.core.model.Receipt;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rotate",
    description =
        "Prints a new secret for a client. The old one, its connections and its tokens stay good"
            + " for the overlap.")
final class ClientRotateCommand extends CliCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME")
  String name;

  @Mixin OverlapOption overlap;

  @Option(
      names = "--password-stdin",
      description = "Takes the new password from standard input, and prints none.")
  boolean hasPassword;

  @Option(
      names = "--finish",
      description =
          "Makes no secret, and ends the client's old secrets and certificates: now, or after"
              + " --overlap.")
  boolean finish;

  @Override
  public Integer call() throws ConfigException, IOException {
    if (finish && hasPassword) {
      throw usageError("--finish sets no password; leave out one of the two options");
    }
    ClientEditor editor = ClientEditor.of(this);
    if (finish) {
      finish(editor, Objects.requireNonNullElse(overlap.given, Duration.ZERO));
    } else {
      rotate(editor);
    }
    editor.tellGateway();
    return 0;
  }

  private void rotate(ClientEditor editor) throws IOException {
    String secret = hasPassword ? ClientEditor.readPassword() : SecretHash.newSecret();
    SecretHash hash = hasPassword ? SecretHash.ofPassword(secret) : SecretHash.ofNewSecret(secret);
    editor.edit(
        clients -> {
          Client client = editor.require(clients, name);
          Receipt now = MachineClock.system().now();
          clients.put(name, client.rotated(OldCredential.Kind.SECRET, hash, overlap.length(), now));
        });
    if (!hasPassword) {
      out().println(secret);
    }
    err().println(fateOfOld("secret", name, overlap.length()));
  }

  private void finish(ClientEditor editor, Duration length) throws IOException {
    Receipt now = MachineClock.system().now();
    editor.edit(
        clients -> {
          Client client =
              editor.require(clients, name).withOld(old -> old.with(old.overlap().at(now)));
          if (client.old().isEmpty() && !length.isZero()) {
            throw new IOException(name + " has no old secret or certificate that is still good");
          }
          clients.put(name, client.withOld(old -> old.with(Overlap.of(length, now))));
        });
    String when = length.isZero() ? "now" : "in " + Text.span(length);
    out().println("Any old secret or certificate of " + name + " ends " + when + ".");
  }

  static String fateOfOld(String credential, String client, Duration overlap) {
    if (overlap.isZero()) {
      return "The old " + credential + " has ended.";
    }
    return "The old %s stays good for %s. `client list --old` shows who uses it, and `client rotate"
            .formatted(credential, Text.span(overlap))
        + " %s --finish` ends it.".formatted(client);
  }
}
