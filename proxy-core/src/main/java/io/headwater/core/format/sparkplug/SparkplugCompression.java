package io.headwater.core.format.sparkplug;

import io.headwater.core.format.DecodeLimit;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoWriter;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;

/** Unpacks a payload that is the compressed body of another, as Eclipse Tahu writes it. */
final class SparkplugCompression {
  private static final String MARK = "SPBV1.0_COMPRESSED";

  private SparkplugCompression() {}

  static boolean isCompressed(ProtoView payload) throws IOException {
    return SparkplugValues.utf8(payload.value(SparkplugDecoder.PAYLOAD_UUID)).equals(MARK);
  }

  /** The inner payload, with the outer payload's time and seq if it lacks its own. */
  static ProtoView unpack(ProtoView outer, DecodeLimit limit) throws IOException, Refusal {
    ProtoWriter merged = new ProtoWriter();
    for (int field : new int[] {SparkplugDecoder.PAYLOAD_TIMESTAMP, SparkplugDecoder.PAYLOAD_SEQ}) {
      if (outer.has(field)) {
        merged.varint(field, outer.varint(field));
      }
    }
    String algorithm = "DEFLATE";
    ProtoView.Cursor cursor = outer.fields();
    while (cursor.next(SparkplugDecoder.PAYLOAD_METRICS)) {
      ProtoView encoded = cursor.value();
      SparkplugMetric metric = new SparkplugMetric(encoded, new SparkplugValues(limit));
      if (metric.name().equals("algorithm")) {
        algorithm = metric.text();
      } else {
        merged.bytes(SparkplugDecoder.PAYLOAD_METRICS, encoded.toArray());
      }
    }
    byte[] inner = inflate(outer.value(SparkplugDecoder.PAYLOAD_BODY), algorithm, limit);
    if (inner.length == 0 || isCompressed(new ProtoView(inner).lenient())) {
      throw new IOException("its compressed body is empty, or compressed again");
    }
    // Protobuf merges messages that follow each other, and the later value of a field wins.
    merged.writeBytes(inner);
    return merged.view().lenient();
  }

  /** Never refuses as TOO_LARGE, since a node would not send its QoS 0 message again. */
  private static byte[] inflate(ProtoView body, String algorithm, DecodeLimit limit)
      throws Refusal {
    boolean isGzip = algorithm.equalsIgnoreCase("GZIP");
    if (!isGzip && !algorithm.equalsIgnoreCase("DEFLATE")) {
      throw Refusal.undecodable(
          "the Sparkplug payload is compressed with "
              + Text.quote(algorithm)
              + ", not GZIP or DEFLATE");
    }
    InputStream packed = new ByteArrayInputStream(body.bytes(), body.offset(), body.length());
    int most = (int) Math.min(limit.recordBytes(), limit.totalBytes());
    byte[] plain;
    try (InputStream in = isGzip ? new GZIPInputStream(packed) : new InflaterInputStream(packed)) {
      plain = in.readNBytes(most + 1);
    } catch (IOException e) {
      throw Refusal.undecodable("the compressed Sparkplug payload is damaged", e.getMessage());
    }
    if (plain.length > most) {
      String advice =
          most == limit.recordBytes()
              ? ": raise limits.record_size"
              : ", the limit for one of its size";
      throw Refusal.undecodable(
          "the compressed Sparkplug payload unpacks to more than " + Sizes.format(most) + advice);
    }
    return plain;
  }
}
