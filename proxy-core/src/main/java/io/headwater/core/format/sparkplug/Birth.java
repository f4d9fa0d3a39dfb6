package io.headwater.core.format.sparkplug;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The metrics' aliases and types from a Sparkplug birth certificate. Immutable once read. */
final class Birth {
  private static final int VERSION = 1;
  private static final int METRIC_OVERHEAD_BYTES = 160;

  private final Map<Long, String> names = new HashMap<>();
  private final Map<String, Integer> types = new HashMap<>();
  private long bytes;

  void define(String name, int type) {
    if (types.put(name, type) == null) {
      bytes += METRIC_OVERHEAD_BYTES + 2L * name.length();
    }
  }

  /** Defines an alias. Returns false if the alias already stands for another name. */
  boolean alias(long alias, String name) {
    String earlier = names.putIfAbsent(alias, name);
    bytes += earlier == null ? METRIC_OVERHEAD_BYTES / 2 + name.length() : 0;
    return earlier == null || earlier.equals(name);
  }

  @Nullable String name(long alias) {
    return names.get(alias);
  }

  int type(String name) {
    return types.getOrDefault(name, SparkplugValues.UNKNOWN);
  }

  /** The birth's size in memory, roughly. */
  long bytes() {
    return bytes;
  }

  /** Whether all that an earlier birth defined means the same in this one. */
  boolean extendsBirth(Birth earlier) {
    return names.entrySet().containsAll(earlier.names.entrySet())
        && types.entrySet().containsAll(earlier.types.entrySet());
  }

  void writeTo(ByteWriter out) {
    out.varint(VERSION).varint(types.size());
    types.forEach((name, type) -> out.text(name).signed(type));
    out.varint(names.size());
    names.forEach((alias, name) -> out.varint(alias).text(name));
  }

  /** Reads a stored birth. Returns null if its version is unknown. */
  static @Nullable Birth read(ByteReader in) {
    if (in.varint() != VERSION) {
      return null;
    }
    Birth birth = new Birth();
    for (int left = in.count(); left > 0; left--) {
      birth.define(in.text(), (int) in.signed());
    }
    for (int left = in.count(); left > 0; left--) {
      birth.alias(in.varint(), in.text());
    }
    return birth;
  }
}
