package io.headwater.core.destination;

/**
 * What a stream's batches cost on the link.
 *
 * @param ratio the bytes on the link for each byte of rows: below 1 if the stream compresses
 * @param overheadBytes what each batch costs on top of that, however few its rows
 */
public record WireCost(double ratio, int overheadBytes) {
  public static final WireCost UNCOMPRESSED = new WireCost(1, 0);

  public boolean isCompressed() {
    return ratio < 1;
  }
}
