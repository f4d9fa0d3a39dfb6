package io.headwater.app.config;

import io.headwater.bigquery.BigQueryDestinationType;
import io.headwater.core.destination.type.DestinationType;
import io.headwater.core.source.SourceType;
import io.headwater.grpc.GrpcSourceType;
import io.headwater.kafka.KafkaSourceType;
import io.headwater.local.LocalDestinationType;
import io.headwater.modbus.ModbusSourceType;
import io.headwater.mqtt.MqttSourceType;
import io.headwater.opcua.OpcUaSourceType;
import io.headwater.rest.HttpSourceType;
import io.headwater.zerobus.ZerobusDestinationType;
import java.util.List;

/** The types of source and destination that a config may use. Only this class names them. */
public record Adapters(List<SourceType> sources, List<DestinationType> destinations) {
  /** The type that {@code init} and {@code table ddl} write for, unless they are told another. */
  public static final String DEFAULT_DESTINATION = "zerobus";

  public static final Adapters BUILT_IN =
      new Adapters(
          List.of(
              new MqttSourceType(),
              new HttpSourceType(),
              new KafkaSourceType(),
              new GrpcSourceType(),
              new ModbusSourceType(),
              new OpcUaSourceType()),
          List.of(
              new ZerobusDestinationType(),
              new BigQueryDestinationType(),
              new LocalDestinationType()));
}
