package io.headwater.core.fit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.destination.Row;
import io.headwater.core.json.JsonEditor;
import io.headwater.core.json.JsonText;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.FitRules;
import io.headwater.core.shape.ShapedRow;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a record's row: corrects its time, shapes it, fits it and fills the system columns.
 * Thread-safe.
 */
public final class RowMaker {
  private static final Logger LOG = LoggerFactory.getLogger(RowMaker.class);
  private static final int LOGGED_FRAMES = 8;
  private static final String EMPTY_OBJECT = "{}";

  private final Shaper shaper;
  private final ClockHistory clock;
  private final GatewayIdentity identity;
  private final @Nullable String timeColumn;
  private final AtomicBoolean hasLoggedAFailure = new AtomicBoolean();

  /** {@code timeColumn} is where the destination wants the time of each event, if anywhere. */
  public RowMaker(
      Shaper shaper, ClockHistory clock, GatewayIdentity identity, @Nullable String timeColumn) {
    this.shaper = shaper;
    this.clock = clock;
    this.identity = identity;
    this.timeColumn = timeColumn;
  }

  public ClockHistory clock() {
    return clock;
  }

  /**
   * The record's row in a table. One that needs no change has the record's own bytes.
   *
   * @param schema null if it is not known; then only the time field is fitted
   */
  public Row make(TableName table, QueuedRecord record, @Nullable TableSchema schema)
      throws UnfitException {
    return fit(shape(record), schema, Set.of(), false).row();
  }

  /** The first half of {@link #make}, which needs no schema. */
  public ShapedRecord shape(QueuedRecord record) throws UnfitException {
    try {
      return dateAndShape(record);
    } catch (RuntimeException | StackOverflowError e) {
      throw unexpected(e);
    }
  }

  private ShapedRecord dateAndShape(QueuedRecord record) throws UnfitException {
    Envelope envelope = record.envelope();
    ClockHistory.Quality quality = clock.qualityOf(envelope.receipt());
    QueuedRecord dated = record;
    if (quality == ClockHistory.Quality.REPAIRED) {
      Envelope repaired =
          new Envelope(
              envelope.sender(),
              envelope.source(),
              envelope.headers(),
              envelope.routing(),
              clock.repair(envelope.receipt()));
      dated = new QueuedRecord(record.sequence(), record.id(), repaired, record.payload());
    }
    return new ShapedRecord(dated, quality, shaper.shape(dated));
  }

  /**
   * The second half of {@link #make}.
   *
   * @param alsoFill system columns beyond those that the table has or the config asks for
   * @param tolerant whether what does not fit is left in, for the destination to judge
   */
  public FittedRow fit(
      ShapedRecord shapedRecord,
      @Nullable TableSchema schema,
      Set<SystemColumn> alsoFill,
      boolean tolerant)
      throws UnfitException {
    try {
      ShapedRecord chosen = CellReadingChooser.choose(shapedRecord, schema);
      FittedRow fitted;
      try {
        fitted = fitAndFill(chosen, schema, alsoFill, tolerant);
      } catch (UnfitException unfit) {
        fitted = fitAndFill(withRoutesTimes(chosen, unfit), schema, alsoFill, tolerant);
      }
      return CellReadingChooser.passOn(chosen, fitted);
    } catch (RuntimeException | StackOverflowError e) {
      throw unexpected(e);
    }
  }

  /**
   * Routes do not apply to a message that names its table, which would leave no way to settle its
   * times. So a row that is unfit without them gets the time keys of a route for its source.
   */
  private ShapedRecord withRoutesTimes(ShapedRecord shapedRecord, UnfitException unfit)
      throws UnfitException {
    ShapedRow shaped = shapedRecord.shaped();
    FitRules routes =
        shaped.rules().routed() ? null : shaper.bypassedRules(shapedRecord.record().envelope());
    if (routes == null) {
      throw unfit;
    }
    return new ShapedRecord(
        shapedRecord.record(),
        shapedRecord.clock(),
        new ShapedRow(shaped.row(), shaped.rules().withTimesOf(routes)));
  }

  /**
   * Turns a fault of the gateway into an unfit record. Otherwise the record would fail the same way
   * at every retry, and hold up its table for ever.
   */
  private UnfitException unexpected(Throwable failure) {
    if (!hasLoggedAFailure.getAndSet(true)) {
      // An exception's message may quote the record, which has no place in a log.
      LOG.error(
          "Making a row failed, so its record is unfit: failure={} at={}",
          failure.getClass().getName(),
          Stream.of(failure.getStackTrace()).limit(LOGGED_FRAMES).toList());
    }
    return new UnfitException(
        "the gateway failed while making its row, with " + failure.getClass().getName());
  }

  private FittedRow fitAndFill(
      ShapedRecord shapedRecord,
      @Nullable TableSchema schema,
      Set<SystemColumn> alsoFill,
      boolean tolerant)
      throws UnfitException {

    Row row =
        timeColumn == null
            ? shapedRecord.shaped().row()
            : EventTimeColumn.add(shapedRecord, timeColumn);
    if (schema == null) {
      row = OtlpEncoding.apply(shapedRecord, row);
    }
    FitRules rules = shapedRecord.shaped().rules();
    Set<SystemColumn> filled = EnumSet.noneOf(SystemColumn.class);
    filled.addAll(alsoFill);
    filled.addAll(identity.systemColumns());
    filled.addAll(rules.systemColumns());
    if (schema != null) {
      filled.addAll(schema.systemColumns().keySet());
    }
    Envelope envelope = shapedRecord.record().envelope();
    if (filled.isEmpty() && (schema == null || !schema.isFixed()) && rules.timeField() == null) {
      return new FittedRow(
          new Row(row.json(), row.timestampFields(), envelope.receipt()), 0, false);
    }
    boolean raw = envelope.routing().format().isRaw();
    FitContext context =
        new FitContext(
            schema, rules, row.timestampFields(), shapedRecord.timeContext(), raw, tolerant);
    RowFitter.Result plain = PlainRowFitter.row(row.json(), context, filled);
    RowFitter.Result own = plain != null ? plain : RowFitter.row(row.json(), context, filled);
    Set<String> times = with(row.timestampFields(), own.timeField());
    if (filled.isEmpty()) {
      return new FittedRow(
          new Row(own.json(), times, envelope.receipt()), own.droppedFields(), own.leavesMisfits());
    }
    RowFitter.Result system = systemColumns(shapedRecord, filled, context);
    return new FittedRow(
        new Row(
            join(own.json(), system.json()), with(times, system.timeField()), envelope.receipt()),
        own.droppedFields() + system.droppedFields(),
        own.leavesMisfits() || system.leavesMisfits());
  }

  /**
   * An object of the system columns. It is fitted only if the table lacks one, or gives it another
   * type.
   */
  private RowFitter.Result systemColumns(
      ShapedRecord shapedRecord, Set<SystemColumn> filled, FitContext context)
      throws UnfitException {
    TableSchema schema = context.schema();
    StringBuilder json = new StringBuilder(64 * filled.size());
    String timeField = null;
    boolean fits = true;
    for (SystemColumn system : filled) {
      Column column = schema == null ? null : schema.systemColumns().get(system);
      String name = column == null ? system.column() : column.name();
      fits &=
          column == null
              ? schema == null || !schema.isFixed()
              : column.type().equals(TableSchema.typeOf(system));
      timeField = system == SystemColumn.HW_RECEIVED_AT ? name : timeField;
      json.append(json.isEmpty() ? "{\"" : ",\"").append(name).append("\":");
      appendValue(system, shapedRecord, json);
    }
    byte[] bytes = json.append('}').toString().getBytes(UTF_8);
    if (fits) {
      return new RowFitter.Result(bytes, 0, timeField, false);
    }
    FitRules rules =
        new FitRules(true, null, null, null, null, context.rules().dropUnknown(), Set.of());
    RowFitter.Result fitted =
        RowFitter.part(
            bytes,
            new FitContext(
                schema,
                rules,
                with(Set.of(), timeField),
                context.timeContext(),
                false,
                context.tolerant()));
    return new RowFitter.Result(
        fitted.json(), fitted.droppedFields(), timeField, fitted.leavesMisfits());
  }

  private void appendValue(SystemColumn column, ShapedRecord shapedRecord, StringBuilder json) {
    QueuedRecord record = shapedRecord.record();
    Envelope envelope = record.envelope();
    String value =
        switch (column) {
          case HW_ID -> record.id().toString();
          case HW_STORE -> identity.store().get().toString();
          case HW_SEQUENCE -> Long.toString(record.sequence());
          case HW_RECEIVED_AT -> Long.toString(envelope.receipt().wallMicros());
          case HW_CLOCK -> shapedRecord.clock().label();
          case HW_GATEWAY -> identity.gateway();
          case HW_DEVICE -> shaper.redactedOrigin(envelope).device();
          case HW_PROTOCOL -> envelope.sender().protocol().label();
          case HW_SOURCE -> shaper.redactedOrigin(envelope).source();
          case HW_ROUTE -> envelope.routing().route();
        };
    if (column == SystemColumn.HW_ID) {
      // The commonest system column, and it has nothing to escape.
      json.append('"').append(value).append('"');
    } else if (TableSchema.typeOf(column) == ColumnType.Scalar.STRING) {
      JsonText.quote(value, json);
    } else {
      json.append(value);
    }
  }

  /** One object with the members of both. The second has no white space around its braces. */
  static byte[] join(byte[] first, byte[] second) {
    if (second.length == EMPTY_OBJECT.length()) {
      return first;
    }
    JsonEditor editor = new JsonEditor(first);
    int closingBrace = editor.before(first.length);
    if (first[editor.before(closingBrace)] == '{') {
      return second;
    }
    byte[] both = Arrays.copyOf(first, closingBrace + second.length);
    System.arraycopy(second, 0, both, closingBrace, second.length);
    both[closingBrace] = ',';
    return both;
  }

  static Set<String> with(Set<String> names, @Nullable String name) {
    if (name == null) {
      return names;
    }
    return names.isEmpty()
        ? Set.of(name)
        : Stream.concat(names.stream(), Stream.of(name)).collect(Collectors.toUnmodifiableSet());
  }
}
