package io.headwater.core.format.sparkplug;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.MessagePreview;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.limits.Limits;
import io.headwater.core.route.Router;
import io.headwater.core.testing.RouteFixture;
import io.headwater.core.testing.SparkplugMessage;
import io.headwater.core.text.Sizes;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.tahu.message.SparkplugBPayloadEncoder;
import org.eclipse.tahu.message.model.DataSet;
import org.eclipse.tahu.message.model.DataSetDataType;
import org.eclipse.tahu.message.model.File;
import org.eclipse.tahu.message.model.MetaData;
import org.eclipse.tahu.message.model.Metric;
import org.eclipse.tahu.message.model.Metric.MetricBuilder;
import org.eclipse.tahu.message.model.MetricDataType;
import org.eclipse.tahu.message.model.Parameter;
import org.eclipse.tahu.message.model.ParameterDataType;
import org.eclipse.tahu.message.model.PropertyDataType;
import org.eclipse.tahu.message.model.PropertySet;
import org.eclipse.tahu.message.model.PropertyValue;
import org.eclipse.tahu.message.model.Row;
import org.eclipse.tahu.message.model.SparkplugBPayload;
import org.eclipse.tahu.message.model.SparkplugBPayload.SparkplugBPayloadBuilder;
import org.eclipse.tahu.message.model.Template;
import org.eclipse.tahu.message.model.Value;
import org.eclipse.tahu.util.CompressionAlgorithm;
import org.eclipse.tahu.util.PayloadUtil;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.NullSource;

/** Sparkplug B as Eclipse Tahu's encoder writes it. */
@SuppressWarnings("JavaUtilDate") // Tahu takes no other kind of time.
class TahuPayloadsTest {
  private static RouteFixture fixture;

  @BeforeAll
  static void open(@TempDir Path directory) throws Exception {
    fixture = new RouteFixture(directory);
    fixture.routes(
        "{match: 'spBv1.0/#', table: main.iot.rows, format: sparkplug,"
            + " drop: [group_id, node_id, message_type, time, .datatype]}");
  }

  static Stream<Arguments> values() {
    BigInteger most = BigInteger.TWO.pow(64).subtract(BigInteger.ONE);
    DataSet set =
        new DataSet(
            2,
            List.of("a", "b"),
            List.of(DataSetDataType.Int8, DataSetDataType.String),
            List.of(
                new Row(
                    List.of(
                        new Value<>(DataSetDataType.Int8, (byte) -2),
                        new Value<>(DataSetDataType.String, null)))));
    return Stream.of(
        arguments("Int8", Byte.MIN_VALUE, ",'value':-128"),
        arguments("Int16", Short.MIN_VALUE, ",'value':-32768"),
        arguments("Int32", Integer.MIN_VALUE, ",'value':-2147483648"),
        arguments("Int64", Long.MIN_VALUE, ",'value':-9223372036854775808"),
        arguments("UInt8", (short) 255, ",'value':255"),
        arguments("UInt16", 65_535, ",'value':65535"),
        arguments("UInt32", 4_294_967_295L, ",'value':4294967295"),
        arguments("UInt64", most, ",'value':" + most),
        arguments("Float", -0.1f, ",'value':-0.1"),
        arguments("Double", 0.1 + 0.2, ",'value':0.30000000000000004"),
        arguments("Double", Double.NaN, ",'value':null"),
        arguments("Double", null, ""),
        arguments("Boolean", false, ",'bool_value':false"),
        arguments("String", "", ",'string_value':''"),
        arguments("Text", "1.10", ",'string_value':'1.10'"),
        arguments("UUID", "a-b", ",'string_value':'a-b'"),
        arguments("DateTime", new Date(-1000), ",'value':-1000"),
        arguments("DataSet", set, ",'dataset_value':[{'a':-2,'b':null}]"),
        arguments("Bytes", new byte[] {-5, -1}, ",'data_value':'+/8='"),
        arguments(
            "File",
            new File("a.txt", new byte[] {97}),
            ",'data_value':'YQ==','properties':{'hw_metadata':{'file_name':'a.txt'}}"),
        arguments("Int16Array", new Short[] {1, -1}, ",'data_value':'AQD//w=='"),
        arguments("BooleanArray", new Boolean[] {true, false}, ",'data_value':'AgAAAIA='"),
        arguments("StringArray", new String[] {"a", "b"}, ",'data_value':'YQBiAA=='"));
  }

  @ParameterizedTest(name = "{0}{2}")
  @MethodSource("values")
  void readsEachTypeByNameAndByAlias(MetricDataType type, Object value, String columns)
      throws Exception {
    String row = "{'name':'m'" + columns + "}";
    assertThat(
            rows("NBIRTH", payload(new MetricBuilder("m", type, value).alias(7L).createMetric())))
        .containsExactly(row);
    assertThat(rows("NDATA", payload(new MetricBuilder(7L, type, value).createMetric())))
        .containsExactly(row);
  }

  @Test
  void keepsATemplatesDefinitionReferenceAndParameters() throws Exception {
    List<Parameter> limit = List.of(new Parameter("limit", ParameterDataType.Int16, (short) -3));
    Metric definition = template("Motor", new Template("v2", null, true, List.of(rpm(0)), limit));
    Metric instance = template("m1", new Template(null, "Motor", false, List.of(rpm(-9)), limit));
    String parameter = "{'name':'m1/limit','value':-3,'properties':{'hw_parameter':true}}";

    assertThat(rows("NBIRTH", payload(definition, instance)))
        .containsExactly(
            "{'name':'Motor','dataset_value':[{'name':'rpm','datatype':'Int32','value':0},"
                + "{'name':'limit','datatype':'Int16','value':-3,'properties':{'hw_parameter':true}}],"
                + "'properties':{'hw_version':'v2'}}",
            "{'name':'m1','properties':{'hw_template':'Motor'}}",
            "{'name':'m1/rpm','value':-9}",
            parameter);
    assertThat(rows("NDATA", payload(instance)))
        .containsExactly("{'name':'m1/rpm','value':-9}", parameter);
    Template changed = new Template(null, "Motor", false, List.of(), limit);
    assertThat(rows("NDATA", payload(template("m1", changed)))).containsExactly(parameter);
  }

  @Test
  void keepsMetadataBesideTheSendersProperties() throws Exception {
    PropertySet properties = new PropertySet();
    properties.put("low", new PropertyValue<>(PropertyDataType.Int8, (byte) -1));
    Metric metric = rpm(1);
    metric.setProperties(properties);
    metric.setTransient(true);
    metric.setMetaData(new MetaData(true, null, 9L, null, null, null, null, "Shaft"));
    assertThat(rows("NBIRTH", payload(metric)))
        .containsExactly(
            "{'name':'rpm','value':1,'properties':{'low':-1,'hw_transient':true,"
                + "'hw_metadata':{'is_multi_part':true,'size':9,'description':'Shaft'}}}");
  }

  @Test
  void aMessageWithNoMetricIsARowUnlessItIsNoSparkplug() throws Exception {
    SparkplugBPayload payload = payload();
    payload.setSeq(3L);
    assertThat(rows("NDATA", payload)).containsExactly("{'seq':3}");
    payload.setUuid("photo");
    payload.setBody(new byte[] {97});
    assertThat(rows("NDATA", payload))
        .containsExactly("{'seq':3,'data_value':'YQ==','properties':{'hw_uuid':'photo'}}");
    assertThat(RouteFixture.reason(fixture.send("spBv1.0/g/NDATA/n", "hi".getBytes(UTF_8))))
        .contains("not Sparkplug B");
  }

  @ParameterizedTest
  @EnumSource(names = {"SECONDS", "MICROS"})
  void refusesATimestampInAnotherUnit(ChronoUnit unit) throws Exception {
    Metric metric = rpm(1);
    metric.setTimestamp(new Date(unit.between(Instant.EPOCH, Instant.now())));
    Message message = message(encode("NDATA", payload(metric)));
    // A preview's clock is never known to be unsynced, as the machine's may be.
    Router router = fixture.ingest.router();
    assertThatThrownBy(
            () -> MessagePreview.of(router, Limits.DEFAULTS, RouteFixture.SENDER, message))
        .hasMessageContaining("not in milliseconds");
  }

  @ParameterizedTest
  @NullSource
  @EnumSource(CompressionAlgorithm.class)
  void unpacksABirthAndItsData(CompressionAlgorithm algorithm) throws Exception {
    Metric born = rpm(0);
    born.setAlias(40L);
    send("NBIRTH", compress(payload(born), algorithm, false));
    Metric aliased = new MetricBuilder(40L, MetricDataType.Int32, -5).createMetric();
    SparkplugBPayload data = compress(payload(aliased), algorithm, true);
    // Tahu's edge client numbers the outer payload.
    data.setSeq(1L);
    assertThat(rows("NDATA", data)).containsExactly("{'seq':1,'name':'rpm','value':-5}");

    data.setBody(Arrays.copyOf(data.getBody(), data.getBody().length - 2));
    assertThat(RouteFixture.reason(send("NDATA", data))).contains("is damaged");
  }

  @Test
  void boundsWhatItUnpacksButGivesItTheRoomOfItsSize() throws Exception {
    SparkplugBPayload zeros = payload();
    zeros.setBody(new byte[2 * Sizes.MB]);
    assertThat(RouteFixture.reason(send("NDATA", PayloadUtil.compress(zeros, true))))
        .contains("unpacks to more than");

    Metric[] same = new Metric[12_000];
    Arrays.fill(same, rpm(1));
    byte[] packed = encode("NDATA", PayloadUtil.compress(payload(same), false));
    assertThat(fixture.ingest.begin(RouteFixture.SENDER).add(message(packed)))
        .isEqualTo(new Verdict.Accepted(same.length));
  }

  private static Message message(byte[] data) {
    return new Message("spBv1.0/g/NDATA/n", null, List.of(), data);
  }

  private static SparkplugBPayload compress(
      SparkplugBPayload payload, CompressionAlgorithm algorithm, boolean stripsTypes)
      throws Exception {
    return algorithm == null
        ? PayloadUtil.compress(payload, stripsTypes)
        : PayloadUtil.compress(payload, algorithm, stripsTypes);
  }

  private static Metric rpm(int value) throws Exception {
    return new MetricBuilder("rpm", MetricDataType.Int32, value).createMetric();
  }

  private static Metric template(String name, Template template) throws Exception {
    return new MetricBuilder(name, MetricDataType.Template, template).createMetric();
  }

  private static SparkplugBPayload payload(Metric... metrics) {
    return new SparkplugBPayloadBuilder()
        .setTimestamp(new Date(SparkplugMessage.MILLIS))
        .addMetrics(List.of(metrics))
        .createPayload();
  }

  private static List<String> rows(String type, SparkplugBPayload payload) throws Exception {
    int before = fixture.records().size();
    assertThat(send(type, payload)).isInstanceOf(Verdict.Accepted.class);
    List<String> all = fixture.rows();
    return all.subList(before, all.size());
  }

  private static Verdict send(String type, SparkplugBPayload payload) throws Exception {
    return fixture.send("spBv1.0/g/" + type + "/n", encode(type, payload));
  }

  /** As Tahu's edge client does, it leaves the types out of data messages. */
  private static byte[] encode(String type, SparkplugBPayload payload) throws Exception {
    return new SparkplugBPayloadEncoder().getBytes(payload, type.equals("NDATA"));
  }
}
