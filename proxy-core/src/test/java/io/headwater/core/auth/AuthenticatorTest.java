package io.headwater.core.auth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.model.Address;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AuthenticatorTest {
  private static final TableName OWN = new TableName("Main.iot.readings");
  private static final String SECRET = SecretHash.newSecret();
  private static final Client PUMP =
      new Client(
          "pump",
          SecretHash.ofNewSecret(SECRET),
          List.of("main.iot.*"),
          List.of("pumps/+/#"),
          List.of("cmd/pump/+"));
  private static final Client OLD =
      new Client("old", SecretHash.ofPassword("pä:ss"), List.of("*"), List.of(), List.of());

  private final Clients clients = new Clients();
  private Receipt now = at(1, 1000, 50);
  private final Tokens tokens =
      new Tokens(new byte[32], Duration.ofSeconds(100), () -> now, clients);
  private final Logins logins = new Logins(clients, tokens, Duration.ZERO);
  private final Authenticator guarded = authenticator(false, true);

  @BeforeEach
  void listClients() {
    clients.replaceAll(List.of(PUMP, OLD));
  }

  @Test
  void oneSecretWorksInEveryFormAndNoOtherDoes() {
    String basic = "basic " + Base64.getEncoder().encodeToString("old:pä:ss".getBytes(UTF_8));
    assertThat(nameOf(new Credential.Password("old", "wrong"))).isNull();
    assertThat(nameOf(Credential.ofAuthorization(basic))).isEqualTo("old");
    assertThat(nameOf(new Credential.Password("old", "wrong"))).isNull();
    assertThat(nameOf(new Credential.Bearer("old:pä:ss"))).isEqualTo("old");
    assertThat(nameOf(Credential.ofAuthorization("Bearer " + SECRET))).isEqualTo("pump");
    assertThat(nameOf(new Credential.Password("old", SECRET))).isNull();
    assertThat(nameOf(new Credential.Password("pump", ""))).isNull();
    assertThat(nameOf(Credential.ofAuthorization("Basic !"))).isNull();
    assertThat(nameOf(new Credential.None())).isNull();
    assertThat(logins.failures()).isEqualTo(5);
  }

  @Test
  void anAnonymousListenerIgnoresUnknownUsersButNotAWrongSecretOrASecretInTheClear() {
    Authenticator open = authenticator(true, true);
    assertThat(
            open.signIn(new Credential.Password("DVES_USER", "x"), null, "").join().isAnonymous())
        .isTrue();
    assertThatThrownBy(open.signIn(new Credential.Password("pump", "x"), null, "")::join)
        .hasMessageContaining("secret is wrong");
    assertThatThrownBy(
            authenticator(false, false).signIn(new Credential.Bearer(SECRET), null, "")::join)
        .hasMessageContaining("without TLS");
  }

  @Test
  void aClientHasOnlyItsGrants() {
    Principal pump = clients.grantsOf("pump");
    assertThat(pump.mayWrite(OWN)).isTrue();
    assertThat(pump.mayWrite(new TableName("main.hr.pay"))).isFalse();
    assertThat(Stream.of("pumps/1", "pumps/1/a/b", "pumps", "tanks/1").filter(pump::maySendTo))
        .containsExactly("pumps/1", "pumps/1/a/b");
    assertThat(
            Stream.of("cmd/pump/+", "cmd/pump/on", "cmd/pump/#", "cmd/+/on", "#")
                .filter(pump::maySubscribe))
        .containsExactly("cmd/pump/+", "cmd/pump/on");
    assertThat(clients.grantsOf("old").maySubscribe("a")).isFalse();
  }

  @Test
  void removalEndsThatClientsConnectionsAndTokensAndNoOthers() {
    Principal pump = clients.grantsOf("pump");
    String token = tokens.issue(pump, List.of());
    List<String> ended = new ArrayList<>();
    pump.whenRevoked(() -> ended.add("open"));
    pump.whenRevoked(() -> ended.add("closed")).run();
    clients.grantsOf("old").whenRevoked(() -> ended.add("other"));

    clients.replaceAll(
        List.of(
            OLD,
            new Client("pump", SecretHash.ofNewSecret("new"), List.of("*"), List.of(), List.of())));
    pump.whenRevoked(() -> ended.add("late"));
    assertThat(ended).containsExactly("open", "late");
    assertThat(pump.mayWrite(OWN)).isFalse();
    assertThat(nameOf(new Credential.Bearer(token))).isNull();
  }

  @Test
  void aTokenIsGoodForItsTablesAndItsLifetimeWhateverTheWallClockDoes() {
    Credential.Bearer token =
        new Credential.Bearer(tokens.issue(clients.grantsOf("pump"), List.of(OWN)));
    Principal scoped = guarded.signIn(token, null, "").join();
    assertThat(scoped.mayWrite(OWN)).isTrue();
    assertThat(scoped.mayWrite(new TableName("main.iot.other"))).isFalse();
    assertThat(nameOf(new Credential.Bearer(token.token().replaceFirst("\\.e", ".f")))).isNull();
    assertThat(nameOf(new Credential.Bearer(tokens.issue(Principal.ANONYMOUS, List.of()))))
        .isNull();

    Map<Receipt, Boolean> valid =
        Map.of(
            at(1, 9_999_999, 149),
            true,
            at(1, 0, 150),
            false,
            at(2, 1099, 20),
            true,
            at(2, 1100, 20),
            false,
            at(2, 0, 100),
            false);
    valid.forEach(
        (time, expected) -> {
          now = time;
          assertThat(nameOf(token) != null).as("at %s", time).isEqualTo(expected);
        });
  }

  private Authenticator authenticator(boolean anonymous, boolean takesSecrets) {
    return new Authenticator(
        logins,
        new Authenticator.Rules(new Address("127.0.0.1", 0), anonymous, takesSecrets, false));
  }

  private String nameOf(Credential credential) {
    return guarded
        .signIn(credential, null, "test")
        .thenApply(Principal::name)
        .exceptionally(refused -> null)
        .join();
  }

  private static Receipt at(int boot, long wallSeconds, long uptimeSeconds) {
    return new Receipt(
        wallSeconds * 1_000_000,
        new UUID(0, boot),
        uptimeSeconds * 1_000_000,
        Receipt.ClockState.UNKNOWN);
  }
}
