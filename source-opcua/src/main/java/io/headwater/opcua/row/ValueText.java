package io.headwater.opcua.row;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.base.Strings;
import io.headwater.opcua.session.StatusNames;
import java.time.Instant;
import java.util.Base64;
import java.util.UUID;
import org.eclipse.milo.opcua.stack.core.types.builtin.ByteString;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.LocalizedText;
import org.eclipse.milo.opcua.stack.core.types.builtin.Matrix;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.QualifiedName;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.XmlElement;
import org.jspecify.annotations.Nullable;

/** Writes single values as text. */
public final class ValueText {
  /** A DateTime counts 100 ns from here. */
  private static final Instant EPOCH = Instant.parse("1601-01-01T00:00:00Z");

  private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59Z");
  private static final long TICKS_PER_SECOND = 10_000_000;

  private ValueText() {}

  /** The text of a single value, or null for an array or a structure. */
  public static @Nullable String ofScalar(Object value) {
    // Java 17's own conversion does not always give the shortest digits.
    if (value instanceof Double number) {
      return NumberOutput.toString(number.doubleValue(), true);
    } else if (value instanceof Float number) {
      return NumberOutput.toString(number.floatValue(), true);
    } else if (value instanceof Number
        || value instanceof String
        || value instanceof Boolean
        || value instanceof UUID) {
      return value.toString();
    } else if (value instanceof DateTime time) {
      return instantOf(time).toString();
    } else if (value instanceof ByteString bytes) {
      return Base64.getEncoder().encodeToString(bytes.bytesOrEmpty());
    } else if (value instanceof LocalizedText text) {
      return Strings.nullToEmpty(text.text());
    } else if (value instanceof XmlElement xml) {
      return xml.getFragmentOrEmpty();
    } else if (value instanceof StatusCode status) {
      return StatusNames.of(status);
    } else if (value instanceof NodeId id) {
      return id.toParseableString();
    } else if (value instanceof ExpandedNodeId id) {
      return id.toParseableString();
    }
    return value instanceof QualifiedName name ? name.toParseableString() : null;
  }

  public static boolean isArray(Object value) {
    return value instanceof Matrix || value.getClass().isArray();
  }

  static boolean isFiniteNumber(Object value) {
    return value instanceof Number number && Double.isFinite(number.doubleValue());
  }

  /** Whether it is a real time, and not one of those that stand for none. */
  static boolean isSet(Instant time) {
    return time.isAfter(EPOCH) && time.isBefore(LATEST) && !time.equals(Instant.EPOCH);
  }

  /** Milo's own conversion is up to a second late before 1970. */
  static Instant instantOf(DateTime time) {
    long ticks = Math.max(0, time.utcTime());
    Instant instant =
        EPOCH.plusSeconds(ticks / TICKS_PER_SECOND).plusNanos(ticks % TICKS_PER_SECOND * 100);
    return instant.isAfter(LATEST) ? LATEST : instant;
  }
}
