package io.headwater.core.queue;

import com.google.common.collect.Maps;
import io.headwater.core.disk.ByteReader;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads side state so that one unreadable entry does not stop the others from loading. */
public final class SideState {
  private static final Logger LOG = LoggerFactory.getLogger(SideState.class);

  private SideState() {}

  /**
   * Hands each entry to the reader. An entry on which the reader throws is logged and left out, so
   * the reader must parse an entry whole before it keeps any of it.
   */
  public static void readEach(
      String namespace, Map<String, byte[]> entries, BiConsumer<String, byte[]> reader) {
    List<String> unreadable = new ArrayList<>();
    entries.forEach(
        (key, value) -> {
          try {
            reader.accept(key, value);
          } catch (RuntimeException e) {
            unreadable.add(key);
          }
        });
    if (!unreadable.isEmpty()) {
      LOG.warn(
          "Stored state cannot be read, and is left out: namespace={} count={} first={}",
          namespace,
          unreadable.size(),
          Text.quote(unreadable.get(0)));
    }
  }

  /** The varint that is stored under a key, or 0 if it is missing or unreadable. Blocks. */
  public static long readNumber(RecordQueue queue, String namespace, String key)
      throws IOException {
    long[] number = {0};
    Map<String, byte[]> entry = Maps.filterKeys(queue.state(namespace), key::equals);
    readEach(namespace, entry, (name, value) -> number[0] = new ByteReader(value).varint());
    return number[0];
  }
}
