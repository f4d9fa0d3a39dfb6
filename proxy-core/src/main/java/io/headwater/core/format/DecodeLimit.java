package io.headwater.core.format;

import io.headwater.core.model.Refusal;
import io.headwater.core.text.Sizes;

/**
 * The limits on a payload's decoded size. A header, a base name or a parent is repeated in every
 * record, so a small payload could otherwise fill the heap.
 *
 * @param requestBytes the most that any payload may decode to
 * @param payloadBytes the size of this payload, with which its own limit grows
 */
public record DecodeLimit(int recordBytes, int requestBytes, int nestingDepth, int payloadBytes) {
  private static final int MAX_GROWTH = 64;

  public DecodeLimit forPayload(int bytes) {
    return new DecodeLimit(recordBytes, requestBytes, nestingDepth, bytes);
  }

  /** The most that all the payload's records may take together. */
  public long totalBytes() {
    return Math.min(
        Math.max(requestBytes, recordBytes), Sizes.MB + (long) MAX_GROWTH * payloadBytes);
  }

  public void requireFits(String what, long bytes) throws Refusal {
    if (bytes > recordBytes) {
      String limit = "the limit for a record is " + Sizes.format(recordBytes);
      throw new Refusal(Refusal.Kind.TOO_LARGE, what + " has " + bytes + " bytes; " + limit);
    }
  }

  /** Checks a record's size. Every record comes here, so only a failure builds a message. */
  public void requireRecord(int number, long bytes) throws Refusal {
    if (bytes > recordBytes) {
      requireFits("record " + number, bytes);
    }
  }

  /** Checks text before it joins a record, since JSON's escapes can make it six times as long. */
  public void requireText(long recordSoFar, String text) throws Refusal {
    long bytes = recordSoFar + text.length();
    for (int i = 0; i < text.length(); i++) {
      bytes += text.charAt(i) < ' ' && "\n\r\t".indexOf(text.charAt(i)) < 0 ? 5 : 0;
    }
    requireFits("a record's text", bytes);
  }

  public void requireTotal(long bytes) throws Refusal {
    if (bytes > totalBytes()) {
      throw new Refusal(
          Refusal.Kind.TOO_LARGE,
          "the payload decodes to more than "
              + Sizes.format(totalBytes())
              + ", the limit for one of its size: send fewer records at once");
    }
  }
}
