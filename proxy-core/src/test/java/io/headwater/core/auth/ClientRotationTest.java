package io.headwater.core.auth;

import static io.headwater.core.auth.OldCredential.Kind.CERTIFICATE;
import static io.headwater.core.auth.OldCredential.Kind.SECRET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.auth.Clients.LastUse;
import io.headwater.core.auth.Clients.Rotation;
import io.headwater.core.model.Address;
import io.headwater.core.testing.SimulatedClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ClientRotationTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private final SimulatedClock clock = new SimulatedClock();
  private final Clients clients = new Clients(clock);
  private final Tokens tokens = new Tokens(new byte[32], Duration.ofDays(9), clock::now, clients);
  private final Authenticator authenticator =
      new Authenticator(
          new Logins(clients, tokens, Duration.ZERO),
          new Authenticator.Rules(new Address("127.0.0.1", 0), false, true, false));
  private final List<String> ended = new ArrayList<>();
  private Client pump;

  @BeforeEach
  void listThePump() {
    list(new Client("pump", SecretHash.ofNewSecret("first"), List.of("*"), List.of(), List.of()));
  }

  @Test
  void theOldSecretsConnectionsAndTokensEndWithItAndNoOthersDo() {
    Credential earlyToken = connect("first");
    rotate("second", HOUR);
    Credential lateToken = connect("first");
    Credential newToken = connect("second");
    signIn(earlyToken).whenRevoked(() -> ended.add("token"));

    pass(HOUR.minusSeconds(1));
    assertThat(ended).isEmpty();
    assertThat(List.of(earlyToken, lateToken, new Credential.Bearer("first")))
        .allMatch(this::works);

    pass(Duration.ofSeconds(1));
    assertThat(ended).containsExactlyInAnyOrder("first", "first", "token");
    assertThat(List.of(earlyToken, lateToken, new Credential.Bearer("first"), password("first")))
        .noneMatch(this::works);

    list(clients.countedDown(pump));
    assertThat(pump.old()).isEmpty();
    assertThat(ended).doesNotContain("second");
    assertThat(List.of(newToken, password("second"))).allMatch(this::works);
  }

  @Test
  void aSecondRotationKeepsBothOldSecretsButNoneForLongerThanItsOverlap() {
    rotate("second", Duration.ofDays(7));
    rotate("third", HOUR);
    assertThat(List.of("first", "second", "third")).allMatch(secret -> works(password(secret)));

    pass(HOUR);
    assertThat(List.of("first", "second")).noneMatch(secret -> works(password(secret)));
  }

  @Test
  void theOldSecretsAreBoundedAndNoOverlapEndsThemAll() {
    connect("first");
    List.of("a", "b", "c", "d").forEach(secret -> rotate(secret, HOUR));
    assertThatThrownBy(() -> rotate("e", HOUR)).hasMessageContaining("--finish");

    rotate("e", Duration.ZERO);
    assertThat(ended).containsExactly("first");
    assertThat(List.of("first", "d")).noneMatch(secret -> works(password(secret)));
  }

  @Test
  void chosenPasswordsOverlapToo() {
    list(pump.withSecret(SecretHash.ofPassword("old")));
    assertThat(works(password("old"))).isTrue();
    list(pump.rotated(SECRET, SecretHash.ofPassword("new"), HOUR, clock.now()));

    assertThat(List.of("old", "new", "old", "new")).allMatch(secret -> works(password(secret)));
    assertThat(works(password("other"))).isFalse();
  }

  @Test
  void theOperatorSeesWhoUsesWhichSecret() {
    rotate("second", HOUR);
    assertThat(clients.rotations())
        .containsExactly(new Rotation("pump", "secret", 3600, 0, null, null));

    connect("first");
    pass(Duration.ofSeconds(30));
    connect("second");
    assertThat(clients.rotations())
        .containsExactly(
            new Rotation(
                "pump", "secret", 3570, 1, new LastUse(30, "device"), new LastUse(0, "device")));
  }

  @Test
  void aCertificateIsPublicAndSoIsNoSecret() {
    list(pump.rotated(CERTIFICATE, SecretHash.ofNewSecret("older"), HOUR, clock.now()));
    list(pump.rotated(CERTIFICATE, SecretHash.ofNewSecret("newer"), HOUR, clock.now()));

    for (String text : List.of("older", "newer")) {
      assertThat(List.of(password(text), new Credential.Bearer(text))).noneMatch(this::works);
    }
  }

  /** Keeps a connection that has signed in with the secret, and returns a token that it got. */
  private Credential connect(String secret) {
    Principal principal = signIn(password(secret));
    principal.whenRevoked(() -> ended.add(secret));
    return new Credential.Bearer(tokens.issue(principal, List.of()));
  }

  private void rotate(String secret, Duration overlap) {
    list(pump.rotated(SECRET, SecretHash.ofNewSecret(secret), overlap, clock.now()));
  }

  private void list(Client client) {
    pump = client;
    clients.replaceAll(List.of(client));
  }

  private void pass(Duration time) {
    clock.advance(time);
    clients.countDown();
  }

  private Principal signIn(Credential credential) {
    return authenticator.signIn(credential, null, "device").join();
  }

  private boolean works(Credential credential) {
    return authenticator
        .signIn(credential, null, "device")
        .handle((who, why) -> why == null)
        .join();
  }

  private static Credential password(String secret) {
    return new Credential.Password("pump", secret);
  }
}
