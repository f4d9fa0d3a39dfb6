package io.headwater.kafka;

import java.util.List;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.ApiVersion;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.RequestHeader;
import org.jspecify.annotations.Nullable;

/** The APIs and versions that are advertised. Every one of them gets a proper answer. */
enum AdvertisedApi {
  /** Listed from version 0, or librdkafka does not compress. Version 13 has no topic names. */
  PRODUCE(ApiKeys.PRODUCE, 0, 12),
  /** Always refused. librdkafka wants version 4 listed for headers, and 10 for zstd. */
  FETCH(ApiKeys.FETCH, 4, 12),
  /** Always refused. It is a lone consumer's first call, and clients retry an unlisted one. */
  LIST_OFFSETS(ApiKeys.LIST_OFFSETS, 1, 7),
  METADATA(ApiKeys.METADATA, 0, 12),
  /** Always refused. librdkafka wants it listed for lz4. */
  FIND_COORDINATOR(ApiKeys.FIND_COORDINATOR, 0, 4),
  SASL_HANDSHAKE(ApiKeys.SASL_HANDSHAKE, 0, 1),
  SASL_AUTHENTICATE(ApiKeys.SASL_AUTHENTICATE, 0, 2),
  API_VERSIONS(ApiKeys.API_VERSIONS, 0, ApiKeys.API_VERSIONS.latestVersion(false)),
  INIT_PRODUCER_ID(ApiKeys.INIT_PRODUCER_ID, 0, 5);

  private static final List<AdvertisedApi> ALL = List.of(values());

  private final ApiKeys key;
  private final short oldest;
  private final short newest;

  AdvertisedApi(ApiKeys key, int oldest, int newest) {
    this.key = key;
    this.oldest = (short) oldest;
    this.newest = (short) newest;
  }

  /** A request's API, or null if that API or version is not advertised. */
  static @Nullable AdvertisedApi of(RequestHeader header) {
    short version = header.apiVersion();
    for (AdvertisedApi api : ALL) {
      if (api.key == header.apiKey() && api.oldest <= version && version <= api.newest) {
        return api;
      }
    }
    return null;
  }

  /** A request's API and version, for messages. */
  static String nameOf(RequestHeader header) {
    return header.apiKey().name + " v" + header.apiVersion();
  }

  static ApiVersionsResponseData advertise(Errors error) {
    ApiVersionsResponseData response = new ApiVersionsResponseData().setErrorCode(error.code());
    for (AdvertisedApi api : ALL) {
      ApiVersion versions = new ApiVersion().setMinVersion(api.oldest).setMaxVersion(api.newest);
      response.apiKeys().add(versions.setApiKey(api.key.id));
    }
    return response;
  }
}
