package io.headwater.core.format.sparkplug;

import io.headwater.core.format.DecodeErrors;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoWriter;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;

/** Unpacks a payload that is the compressed body of another, as Eclipse Tahu writes it. */
final class SparkplugCompression {
  private static final String MARK = "SPBV1.0_COMPRESSED";

  private final ProtoWriter merged = new ProtoWriter();
  private String algorithm = "DEFLATE";

  private SparkplugCompression() {}

  static boolean isCompressed(ProtoView payload) throws IOException {
    return SparkplugValues.utf8(payload.value(SparkplugDecoder.PAYLOAD_UUID)).equals(MARK);
  }

  /** Returns the inner payload. It gets the outer one's time and seq, unless it has its own. */
  static ProtoView unpack(ProtoView outer, DecodeLimit limit) throws IOException, Refusal {
    SparkplugCompression compression = new SparkplugCompression();
    compression.readFields(outer, limit);
    byte[] inner = compression.inflate(outer.value(SparkplugDecoder.PAYLOAD_BODY), limit);
    if (inner.length == 0 || isCompressed(new ProtoView(inner))) {
      throw new IOException("its compressed body is empty, or compressed again");
    }
    // Protobuf merges messages that follow each other, and the later value of a field wins.
    compression.merged.writeBytes(inner);
    return compression.merged.view();
  }

  private void readFields(ProtoView outer, DecodeLimit limit) throws IOException, Refusal {
    for (int field : new int[] {SparkplugDecoder.PAYLOAD_TIMESTAMP, SparkplugDecoder.PAYLOAD_SEQ}) {
      if (outer.has(field)) {
        merged.varint(field, outer.varint(field));
      }
    }
    outer.forEach(
        SparkplugDecoder.PAYLOAD_METRICS,
        encoded -> {
          SparkplugMetric metric = new SparkplugMetric(encoded, limit);
          if (metric.name().equals("algorithm")) {
            algorithm = metric.text();
          } else {
            merged.bytes(SparkplugDecoder.PAYLOAD_METRICS, encoded.toArray());
          }
        });
  }

  /** A refusal is not of the kind TOO_LARGE, since a node does not send at QoS 0 again. */
  private byte[] inflate(ProtoView body, DecodeLimit limit) throws Refusal {
    int most = (int) Math.min(limit.recordBytes(), limit.totalBytes());
    byte[] plain;
    try (InputStream in =
        open(new ByteArrayInputStream(body.bytes(), body.offset(), body.length()))) {
      plain = in.readNBytes(most + 1);
    } catch (IOException e) {
      throw DecodeErrors.undecodable("the compressed Sparkplug payload is damaged", e);
    }
    if (plain.length > most) {
      throw DecodeErrors.undecodable(
          "the compressed Sparkplug payload unpacks to more than "
              + Sizes.format(most)
              + (most == limit.recordBytes()
                  ? ": raise limits.record_size"
                  : ", the limit for one of its size"));
    }
    return plain;
  }

  private InputStream open(InputStream packed) throws IOException, Refusal {
    return switch (algorithm.toUpperCase(Locale.ROOT)) {
      case "DEFLATE" -> new InflaterInputStream(packed);
      case "GZIP" -> new GZIPInputStream(packed);
      default ->
          throw DecodeErrors.undecodable(
              "the Sparkplug payload is compressed with "
                  + Text.quote(algorithm)
                  + ", not GZIP or DEFLATE");
    };
  }
}
