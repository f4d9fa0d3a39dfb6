package io.headwater.core.format;

import static io.headwater.core.testing.RouteFixture.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.MessagePreview;
import io.headwater.core.ingest.Rerouter;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.testing.RouteFixture;
import io.headwater.core.testing.SparkplugMessage;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded properties of decoding and shaping. */
class AnyBytesTest {
  private static final long SEED = Long.getLong("seed", 20_260_304);
  private static final int ROUNDS = Integer.getInteger("rounds", 4000);
  private static final String SOURCE = "in/spBv1.0/g/NBIRTH/n";
  private static final byte[] SYNTAX = "{}[]\",:;\\.-e0\n\t\0u =".getBytes(UTF_8);

  private final Random random = new Random(SEED);
  private RouteFixture fixture;

  @BeforeEach
  void open(@TempDir Path directory) throws Exception {
    fixture = new RouteFixture(directory);
  }

  static Stream<Arguments> samples() {
    byte[] nested =
        json("[{'d':'a\\ud83c\\udf21','R':{'\\u00e9':nan},'r':[{'t':1.5e3,'u':{'v':null}},[2]]},{'d':7}]")
            .getBytes(UTF_8);
    SparkplugMessage cell = new SparkplugMessage().message(1, new SparkplugMessage().number(1, 7));
    return Stream.of(
        Arguments.of("split: r, flatten: true, device: d, filter: {d: '*'}", nested),
        Arguments.of("split: false, pick: value.0, rename: {R.é: x}, keep: {value.1.d: k}", nested),
        Arguments.of("set: {a: 1}", json("'\\u00e9 21.5'").getBytes(UTF_8)),
        Arguments.of("format: raw, drop: source", nested),
        Arguments.of(
            "format: csv, flatten: true", "Title\na;b;c\n1,5;\"x\"\"\";\n2;é;nan".getBytes(UTF_8)),
        Arguments.of(
            "format: influx, measurement_column: d, flatten: true",
            json("# c\na\\ b,t=é\\,,n=1 n=-1i,f=.5e3,o=t,v='x\\'\ny' 1772608509123456789\r\nb i=7u")
                .getBytes(UTF_8)),
        Arguments.of(
            "format: cbor, flatten: true",
            HexFormat.of()
                .parseHex(
                    "82a36161c48221196ab36162bf01c249010000000000000000ff61637f62c3a9ffa16164f93e00")),
        Arguments.of(
            "format: senml, flatten: true",
            json("[{'bn':'a','bt':1.7e9,'bv':1e3,'v':2,'x':[]},{'n':'b','t':-1e-2,'vb':true}]")
                .getBytes(UTF_8)),
        Arguments.of(
            "format: senml", HexFormat.of().parseHex("81a4216162006163061a69a7dbf402f93e00")),
        Arguments.of(
            "format: sparkplug, flatten: true",
            SparkplugMessage.payload(
                SparkplugMessage.metric("a", 9)
                    .number(2, 1)
                    .single(12, 1)
                    .message(
                        9, new SparkplugMessage().text(1, "k").message(2, new SparkplugMessage())),
                SparkplugMessage.metric("b", 16)
                    .message(17, new SparkplugMessage().text(2, "c").number(3, 1).message(4, cell)),
                SparkplugMessage.metric("t", 19)
                    .message(
                        18,
                        new SparkplugMessage()
                            .message(2, SparkplugMessage.metric("s", 12).text(15, "x"))))));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("samples")
  void anyBytesGiveValidRowsOrAReason(String keys, byte[] sample) throws Exception {
    fixture.route(keys);
    Envelope envelope = decode(sample).get(0).envelope();
    int rows = 0;
    for (int round = 0; round < ROUNDS; round++) {
      byte[] payload = mutate(sample);
      try {
        rows += countValidRows(payload);
        // An import or a damaged disk could put anything in the queue.
        fixture.shaper.shape(
            new QueuedRecord(1, new RecordId(new UUID(0, 0), 1), envelope, payload));
      } catch (UnfitException e) {
        assertThat(e.reason()).isNotBlank();
      } catch (RuntimeException | Refusal e) {
        throw new AssertionError(
            "seed " + SEED + ", payload " + HexFormat.of().formatHex(payload), e);
      }
    }
    assertThat(rows).isPositive();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "flatten: true | {'a':{'b': N }}", "split: r | {'r':[{'a':N}]}", "pick: a | {'a':N}",
        "keep: {a.0: b}, drop: a | {'a':[N]}", "rename: {value: a} | N", "format: csv | `a,b\nx,N`",
        "format: senml | [{'n':'a','v':N}]", "format: influx | m v=N"
      })
  void numbersKeepTheirDigits(String keys, String template) throws Exception {
    fixture.route(keys);
    for (int round = 0; round < ROUNDS / 4; round++) {
      String number =
          (random.nextBoolean() ? "-" : "")
              + new BigInteger(random.nextInt(130), random)
              + (random.nextBoolean() ? "." + new BigInteger(90, random) + "0" : "")
              + (random.nextInt(4) == 0 ? "e" + (random.nextInt(900) - 450) : "");
      QueuedRecord record = decode(json(template).replace("N", number).getBytes(UTF_8)).get(0);
      assertThat(fixture.shaper.shape(record).row().json())
          .asString(UTF_8)
          .endsWith(":" + number + "}");
    }
  }

  @Test
  void binaryNumbersKeepTheirValue() throws Exception {
    fixture.route("format: cbor");
    for (int round = 0; round < ROUNDS / 4; round++) {
      long bits = random.nextLong() >> random.nextInt(64);
      BigInteger unsigned = new BigInteger(Long.toUnsignedString(bits));
      assertThat(new BigInteger(cbor(0x1B, bits))).isEqualTo(unsigned);
      assertThat(new BigInteger(cbor(0x3B, bits))).isEqualTo(unsigned.not());
      double real = Double.longBitsToDouble(bits);
      if (Double.isFinite(real)) {
        assertThat(Double.parseDouble(cbor(0xFB, bits))).isEqualTo(real);
      }
    }
  }

  private String cbor(int head, long bits) throws Refusal {
    byte[] record =
        decode(ByteBuffer.allocate(9).put((byte) head).putLong(bits).array()).get(0).payload();
    return new String(record, UTF_8).replace("{\"value\":", "").replace("}", "");
  }

  private int countValidRows(byte[] payload) throws Refusal, UnfitException {
    List<QueuedRecord> records;
    try {
      records = decode(payload);
    } catch (Refusal refusal) {
      assertThat(refusal.reason()).isNotBlank().doesNotContain("\n");
      return 0;
    }
    Rerouter checks = new Rerouter(fixture.ingest, name -> null);
    for (QueuedRecord record : records) {
      checks.requireRecord(record.envelope().routing(), record.payload());
      checks.requireRecord(
          new Routing("", "", JsonFormat.JSON, List.of()),
          fixture.shaper.shape(record).row().json());
    }
    return records.size();
  }

  private List<QueuedRecord> decode(byte[] payload) throws Refusal {
    return MessagePreview.of(
            fixture.ingest.router(),
            Limits.DEFAULTS,
            RouteFixture.SENDER,
            new Message(SOURCE, null, List.of(), payload))
        .records();
  }

  private byte[] mutate(byte[] sample) {
    byte[] bytes = sample.clone();
    if (random.nextInt(10) == 0) {
      random.nextBytes(bytes);
    }
    for (int edits = random.nextInt(3); edits >= 0; edits--) {
      int at = random.nextInt(bytes.length);
      int from = random.nextInt(bytes.length);
      switch (random.nextInt(4)) {
        case 0 -> bytes[at] = (byte) random.nextInt();
        case 1 -> bytes[at] = SYNTAX[random.nextInt(SYNTAX.length)];
        case 2 ->
            System.arraycopy(
                sample, from, bytes, at, Math.min(6, bytes.length - Math.max(at, from)));
        default -> bytes = Arrays.copyOf(bytes, Math.max(at, from) + 1);
      }
    }
    return bytes;
  }
}
