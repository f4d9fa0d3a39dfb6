package io.headwater.system.standin;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How the stand-in has been told to behave. It belongs to the event loop. */
final class Faults {
  record Rotation(Duration age, Duration grace) {}

  Duration ackDelay = Duration.ZERO;
  int checkOneRowIn = 1;
  boolean storeUnacknowledged;
  boolean schemasHidden;
  boolean rescueIgnored;
  @Nullable String rowRejection;

  @Nullable TokenAnswer tokenAnswer;
  @Nullable Ending openRefusal;
  @Nullable Ending streamFailure;
  @Nullable Rotation rotation;
  int batchesBeforeFailure;
  @Nullable TokenAnswer schemaAnswer;
  @Nullable TokenAnswer tagAnswer;
  boolean hangOpens;
  boolean silent;
  boolean holdAcks;

  void clear() {
    tokenAnswer = null;
    rescueIgnored = false;
    schemaAnswer = null;
    tagAnswer = null;
    openRefusal = null;
    streamFailure = null;
    rotation = null;
    hangOpens = false;
    silent = false;
    holdAcks = false;
  }
}
