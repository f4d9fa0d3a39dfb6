package io.headwater.zerobus;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.DeliveryFailure.Reopen;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.zerobus.FlightErrors.Diagnosis;
import io.headwater.zerobus.FlightErrors.Meaning;
import io.headwater.zerobus.WaySwitch.Symptom;
import io.headwater.zerobus.flight.FlightFailure;
import io.headwater.zerobus.flight.FlightTable;
import io.headwater.zerobus.flight.TableEncoding;
import java.util.concurrent.CompletableFuture;

/** Serves one Arrow stream, and decides what its end means for the lane and for the table's way. */
final class ArrowTable implements FlightTable {
  /** What all tables share. */
  record Services(TableTokens tokens, FlightErrors errors, SdkNetwork network) {}

  private final TableName name;
  private final TableSchema schema;
  private final WaySwitch way;
  private final TableEncoding encoding;
  private final Services services;
  private boolean hasConfirmed;

  ArrowTable(
      TableName name,
      TableSchema schema,
      WaySwitch way,
      TableEncoding encoding,
      Services services) {
    this.name = name;
    this.schema = schema;
    this.way = way;
    this.encoding = encoding;
    this.services = services;
  }

  @Override
  public TableName name() {
    return name;
  }

  @Override
  public TableSchema schema() {
    return schema;
  }

  @Override
  public TableEncoding encoding() {
    return encoding;
  }

  @Override
  public CompletableFuture<String> token() {
    return services
        .tokens()
        .get(name)
        .exceptionallyCompose(
            failure -> {
              way.forgetFailures();
              return CompletableFuture.failedFuture(
                  services.network().explain(DeliveryFailure.from(failure)));
            });
  }

  @Override
  public void tokenRefused(String token) {
    services.tokens().forget(name, token);
  }

  @Override
  public void confirmed(long rowBytes) {
    hasConfirmed = true;
    way.arrowConfirmed(schema, rowBytes);
  }

  @Override
  public DeliveryFailure ended(FlightFailure why, boolean wasDrained, long oldestBatchBytes) {
    Diagnosis diagnosis = services.errors().of(name, why);
    DeliveryFailure failure = diagnosis.failure();
    return switch (diagnosis.meaning()) {
      case UNSUPPORTED_TABLE -> {
        way.leaveArrowForGood(schema, failure.detail());
        yield failure.reopening(Reopen.AT_ONCE);
      }
      case UNSUPPORTED_ROWS -> {
        way.leaveArrow(schema, failure.detail(), oldestBatchBytes);
        yield failure.reopening(Reopen.AT_ONCE);
      }
      case REFUSED -> {
        way.leaveArrow(schema, failure.detail(), oldestBatchBytes);
        yield failure.reopening(Reopen.WITH_NEW_SCHEMA);
      }
      case OWN_DOING -> failure;
      case SERVER_FAULT, UNCLEAR, NOT_ARROW -> failed(diagnosis, wasDrained, oldestBatchBytes > 0);
    };
  }

  private DeliveryFailure failed(Diagnosis diagnosis, boolean wasDrained, boolean hadRows) {
    DeliveryFailure failure = diagnosis.failure();
    // A stream that has worked may end while idle, or with its token. If that is more than routine,
    // the next open says so.
    if (hasConfirmed
        && failure.problem() != Problem.THROTTLED
        && (wasDrained || failure.problem() == Problem.CREDENTIALS)) {
      return failure.reopening(Reopen.AT_ONCE);
    }
    if (diagnosis.meaning() == Meaning.NOT_ARROW) {
      way.forgetFailures();
    } else if (!hasConfirmed) {
      Symptom unclear = hadRows ? Symptom.NO_ACK : Symptom.NOT_OPENED;
      Symptom symptom = diagnosis.meaning() == Meaning.UNCLEAR ? unclear : Symptom.SERVER_FAULT;
      if (way.arrowFailed(schema, failure.detail(), symptom)) {
        return failure.reopening(Reopen.AT_ONCE);
      }
    }
    return services.network().explain(failure);
  }
}
