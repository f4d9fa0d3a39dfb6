package io.headwater.app.config;

import io.headwater.bigquery.BigQueryDestinationType;
import io.headwater.core.destination.type.DestinationType;
import io.headwater.core.source.SourceType;
import io.headwater.grpc.GrpcSourceType;
import io.headwater.kafka.KafkaSourceType;
import io.headwater.local.LocalDestinationType;
import io.headwater.mqtt.MqttSourceType;
import io.headwater.rest.HttpSourceType;
import io.headwater.zerobus.ZerobusDestinationType;
import java.util.List;

/** The lists of adapters. No other class of this module names one. */
public final class Adapters {
  public static final List<SourceType> SOURCES =
      List.of(
          new MqttSourceType(), new HttpSourceType(), new KafkaSourceType(), new GrpcSourceType());

  /** The first is the default of {@code table ddl}. */
  public static final List<DestinationType> DESTINATIONS =
      List.of(
          new ZerobusDestinationType(), new BigQueryDestinationType(), new LocalDestinationType());

  private Adapters() {}
}
