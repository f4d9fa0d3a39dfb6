package io.headwater.system.year;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headwater.core.model.TableName;
import java.util.Base64;
import java.util.Random;

/** The text of a record: its number, noise that compresses badly, and a check of both. */
final class RecordText {
  private static final String NUMBER = "{\"n\":";
  private static final String NOISE = ",\"noise\":\"";
  private static final String CHECK = "\",\"check\":";

  private RecordText() {}

  /** {@code more} is empty, or further fields that begin with a comma. */
  static String of(int number, TableName table, int bytes, String more, Random random) {
    byte[] noise = new byte[bytes * 3 / 4];
    random.nextBytes(noise);
    String start = NUMBER + number + NOISE + Base64.getEncoder().encodeToString(noise);
    return start + CHECK + checkOf(start, table) + more + "}";
  }

  /** Also for a record that is cut short. */
  static int numberOf(byte[] record) {
    int number = 0;
    for (int at = NUMBER.length(); record[at] != ','; at++) {
      number = 10 * number + record[at] - '0';
    }
    return number;
  }

  /** Whether this row is as it was sent, and in its own table. */
  static boolean isSound(byte[] row, TableName table) {
    String text = new String(row, ISO_8859_1);
    int end = text.indexOf(CHECK);
    return end > 0 && text.startsWith(CHECK + checkOf(text.substring(0, end), table), end);
  }

  private static int checkOf(String start, TableName table) {
    return start.hashCode() ^ table.name().hashCode();
  }
}
