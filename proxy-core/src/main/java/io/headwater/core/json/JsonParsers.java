package io.headwater.core.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactory.Feature;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes parsers for text whose keys a sender chose. Thread-safe.
 *
 * <p>A Jackson factory remembers thousands of the keys that its parsers met, however long they are,
 * and gives no byte offsets if that is turned off. So the factory is replaced now and then.
 */
public final class JsonParsers {
  /** Parsers with no limits, for UTF-8 that ingest has already checked and bounded. */
  public static final JsonParsers CHECKED =
      new JsonParsers(
          JsonFactory.builder()
              .disable(Feature.CHARSET_DETECTION)
              .disable(Feature.INTERN_FIELD_NAMES)
              .disable(Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxNestingDepth(Integer.MAX_VALUE)
                      .maxNumberLength(Integer.MAX_VALUE)
                      .maxNameLength(Integer.MAX_VALUE)
                      .maxStringLength(Integer.MAX_VALUE)
                      .build())
              .build());

  /** The bytes of input after which a factory is replaced, which bounds the keys it retains. */
  static final int FACTORY_BYTES = 512 * Sizes.KB;

  private final AtomicLong bytesRead = new AtomicLong();
  private volatile JsonFactory factory;

  /** The parsers will have the factory's format and settings. */
  public JsonParsers(JsonFactory factory) {
    this.factory = factory;
  }

  /** The same parsers with a limit on nesting, for text whose depth is unchecked. */
  public JsonParsers withMaxDepth(int depth) {
    JsonFactory current = factory;
    return new JsonParsers(
        current
            .copy()
            .setStreamReadConstraints(
                current.streamReadConstraints().rebuild().maxNestingDepth(depth).build()));
  }

  public JsonParser createParser(byte[] bytes) throws IOException {
    return createParser(bytes, 0, bytes.length);
  }

  public JsonParser createParser(byte[] bytes, int offset, int length) throws IOException {
    return factoryFor(length).createParser(bytes, offset, length);
  }

  public JsonParser createParser(String text) throws IOException {
    return factoryFor(text.length()).createParser(text);
  }

  /** The input that passes the limit still gets the old factory, so its keys are freed too. */
  private JsonFactory factoryFor(int length) {
    JsonFactory current = factory;
    if (bytesRead.addAndGet(length) > FACTORY_BYTES) {
      bytesRead.set(0);
      factory = current.copy();
    }
    return current;
  }
}
