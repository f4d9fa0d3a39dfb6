package io.headwater.zerobus.metered;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.DeliveryFailure.Reopen;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.zerobus.flight.FlightFailure;
import io.headwater.zerobus.flight.FlightTable;
import io.headwater.zerobus.flight.TableEncoding;
import io.headwater.zerobus.metered.FlightErrors.Diagnosis;
import io.headwater.zerobus.metered.FlightErrors.Meaning;
import io.headwater.zerobus.metered.TransportChoice.Symptom;
import io.headwater.zerobus.sdk.SdkNetwork;
import java.util.concurrent.CompletableFuture;

/** Gives an Arrow stream its tokens, and decides what its end means for the table's transport. */
record ArrowTable(
    TableName name,
    TableSchema schema,
    TransportChoice choice,
    TableEncoding encoding,
    Services services)
    implements FlightTable {
  /** What all tables share. */
  record Services(TableTokens tokens, FlightErrors errors, SdkNetwork network) {}

  @Override
  public CompletableFuture<String> token() {
    return services
        .tokens()
        .get(name)
        .exceptionallyCompose(
            failure -> {
              choice.forgetFailures();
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

    choice.arrowConfirmed(schema, rowBytes);
  }

  @Override
  public DeliveryFailure ended(FlightFailure why, Progress progress) {
    Diagnosis diagnosis = services.errors().of(name, why);
    DeliveryFailure failure = diagnosis.failure();
    return switch (diagnosis.meaning()) {
      case UNSUPPORTED_TABLE -> {
        choice.leaveArrowForGood(schema, failure.detail());
        yield failure.reopening(Reopen.AT_ONCE);
      }
      case UNSUPPORTED_ROWS -> {
        choice.leaveArrow(schema, failure.detail(), progress.oldestBatchBytes());
        yield failure.reopening(Reopen.AT_ONCE);
      }
      case REFUSED -> {
        choice.leaveArrow(schema, failure.detail(), progress.oldestBatchBytes());
        yield failure.reopening(Reopen.WITH_NEW_SCHEMA);
      }
      case OWN_DOING -> failure;
      case SERVER_FAULT, UNCLEAR, NOT_ARROW -> failed(diagnosis, progress);
    };
  }

  private DeliveryFailure failed(Diagnosis diagnosis, Progress progress) {
    DeliveryFailure failure = diagnosis.failure();
    // A stream that has worked may end while idle, or with its token. If that is more than routine,
    // the next open says so.
    if (progress.hasConfirmed()
        && failure.problem() != Problem.THROTTLED
        && (progress.wasDrained() || failure.problem() == Problem.CREDENTIALS)) {
      return failure.reopening(Reopen.AT_ONCE);
    }
    if (diagnosis.meaning() == Meaning.NOT_ARROW) {
      choice.forgetFailures();
    } else if (!progress.hasConfirmed()) {
      Symptom unclear = progress.oldestBatchBytes() > 0 ? Symptom.NO_ACK : Symptom.NOT_OPENED;
      Symptom symptom = diagnosis.meaning() == Meaning.UNCLEAR ? unclear : Symptom.SERVER_FAULT;
      if (choice.arrowFailed(schema, failure.detail(), symptom)) {
        return failure.reopening(Reopen.AT_ONCE);
      }
    }
    return services.network().explain(failure);
  }
}
