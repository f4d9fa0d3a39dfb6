package io.headwater.core.format.cbor;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.Header;
import io.headwater.core.testing.RouteFixture;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of CBOR value, in hex. */
class CborValuesTest {
  private RouteFixture fixture;

  @BeforeEach
  void open(@TempDir Path directory) throws Exception {
    fixture = new RouteFixture(directory);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {
        "1bffffffffffffffff, 18446744073709551615",
        "3bffffffffffffffff, -18446744073709551616",
        "c349010000000000000000, -18446744073709551617",
        "c48221196ab3, 273.15",
        "fa41ac0000, 21.5",
        "fa3dcccccd, 0.1",
        "fb3ff199999999999a, 1.1",
        "f93e00, 1.5",
        "f97e00, null",
        "f7, null",
        "43010203, 'AQID'",
        "a10102, {'1':2}",
        "c11a514b67b0, 1363896240"
      })
  void readsCborValuesExactly(String hex, String value) throws Exception {
    fixture.send(
        RouteFixture.TABLE,
        HexFormat.of().parseHex("a16176" + hex),
        Header.of("content-type", "application/cbor"));
    assertThat(fixture.rows()).containsExactly("{'v':" + value + "}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a161765a7fffff00",
        "a161767a7fffff00",
        "9a7fffff00",
        "a2616101616102",
        "a16176f0",
        "a2616101"
      })
  void refusesBrokenCborAndClaimedLengths(String hex) throws Exception {
    fixture.route("format: cbor");
    assertThat(RouteFixture.reason(fixture.send("in", HexFormat.of().parseHex(hex))))
        .containsAnyOf("CBOR", "comes twice");
  }
}
