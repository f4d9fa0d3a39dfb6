package io.headwater.storage.format;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.TableName;

/**
 * A dead letter as it is kept.
 *
 * @param number its key, rising in the order of arrival
 * @param slot the destination that it belongs to
 */
public record StoredDeadLetter(long number, int slot, DeadLetter letter) {
  public byte[] encode() {
    ByteWriter out = new ByteWriter(letter.payload().length + 512);
    out.varint(number).varint(slot).text(StoreKeys.nameOrEmpty(letter.table()));
    out.varint(letter.sequence()).text(letter.cause().name()).text(letter.reason());
    new EnvelopeWriter(out).write(letter.id(), letter.envelope(), 1);
    return ValueFrame.DEAD_LETTER.wrap(out.sized(letter.payload()));
  }

  public static StoredDeadLetter decode(byte[] value) throws DamagedValueException {
    ByteReader in = ValueFrame.DEAD_LETTER.unwrap(value);
    long number = in.varint();
    int slot = (int) in.varint();
    TableName table = TableName.parse(in.text());
    long sequence = in.varint();
    DeadLetter.Cause cause = DeadLetter.Cause.valueOf(in.text());
    String reason = in.text();
    EnvelopeReader.GroupHeader head = new EnvelopeReader(in).read(in.varint());
    DeadLetter letter =
        new DeadLetter(head.firstId(), head.envelope(), table, sequence, in.sized(), cause, reason);
    return new StoredDeadLetter(number, slot, letter);
  }
}
