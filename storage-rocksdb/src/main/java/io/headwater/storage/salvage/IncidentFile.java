package io.headwater.storage.salvage;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.disk.DurableFiles;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.SequenceRange;
import io.headwater.storage.format.DamagedValueException;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.ValueFrame;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The file of the newest incidents. It lies beside the database, so that both change at once. */
public final class IncidentFile {
  static final int MOST = 16;

  private static final String FILE = "INCIDENTS";

  private IncidentFile() {}

  /** Reads the incidents, oldest first. Damage to this file costs only those that it touches. */
  public static List<Incident> read(Path database) throws IOException {
    Path file = database.resolve(FILE);
    byte[] bytes = Files.exists(file) ? Files.readAllBytes(file) : new byte[0];
    List<Incident> incidents = new ArrayList<>();
    for (int at = 0; at < bytes.length; at++) {
      byte[] value = ValueFrame.INCIDENT.soundValueAt(bytes, at);
      if (value != null) {
        incidents.add(decode(value));
        at += value.length - 1;
      }
    }
    return List.copyOf(incidents);
  }

  /** Durably writes the earlier incidents and one more. Past the bound, the oldest goes. */
  static void write(Path database, List<Incident> earlier, Incident latest) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    earlier.stream()
        .skip(Math.max(0, earlier.size() + 1 - MOST))
        .forEach(incident -> out.writeBytes(encode(incident)));
    out.writeBytes(encode(latest));
    DurableFiles.replace(database.resolve(FILE), out.toByteArray());
  }

  private static byte[] encode(Incident incident) {
    ByteWriter out = new ByteWriter(256);
    out.varint(incident.number()).signed(incident.time().toEpochMilli()).text(incident.damage());
    out.text(Objects.toString(incident.keptIn(), "")).varint(incident.losses().size());
    for (Incident.Loss loss : incident.losses()) {
      out.text(StoreKeys.nameOrEmpty(loss.table())).varint(loss.records());
      out.list(loss.ranges(), range -> out.varint(range.first()).varint(range.last()));
      out.varint(loss.deadLetters());
    }
    return ValueFrame.INCIDENT.wrap(out.varint(incident.moreMayBeMissing() ? 1 : 0));
  }

  private static Incident decode(byte[] value) throws DamagedValueException {
    ByteReader in = ValueFrame.INCIDENT.unwrap(value);
    long number = in.varint();
    Instant time = Instant.ofEpochMilli(in.signed());
    String damage = in.text();
    String keptIn = in.text();
    List<Incident.Loss> losses = in.list(() -> decodeLoss(in));
    return new Incident(
        number, time, damage, keptIn.isEmpty() ? null : keptIn, losses, in.varint() == 1);
  }

  private static Incident.Loss decodeLoss(ByteReader in) {
    TableName table = TableName.parse(in.text());
    long records = in.varint();
    List<SequenceRange> ranges = in.list(() -> new SequenceRange(in.varint(), in.varint()));
    return new Incident.Loss(table, records, ranges, in.varint());
  }
}
