package io.headwater.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.auth.Credential;
import io.headwater.core.format.form.FormFormat;
import io.headwater.core.model.TableName;
import io.headwater.rest.HttpError.Code;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An OAuth request for a token, by client credentials.
 *
 * @param readings what its credentials may mean, the likeliest first: clients differ on whether
 *     they URL-encode them
 * @param tables those that authorization_details names; none if it is absent
 */
record TokenForm(List<Credential> readings, List<TableName> tables) {
  private static final Pattern ENCODED = Pattern.compile("[\\w*.~+%-]*");

  static TokenForm read(@Nullable String authorization, byte[] body) throws HttpError {
    Map<String, String> fields = new HashMap<>();
    for (String pair : new String(body, UTF_8).strip().split("&", -1)) {
      String[] parts = pair.split("=", 2);
      boolean isRepeat = parts.length == 2 && fields.put(parts[0], parts[1]) != null;
      if (isRepeat && parts[0].equals("authorization_details")) {
        throw badDetails("is given twice");
      }
    }
    String grant = fields.get("grant_type");
    if (grant == null) {
      throw HttpError.badRequest("the body must be a form with grant_type=client_credentials");
    }
    if (!decode(grant).equals("client_credentials")) {
      throw new HttpError(Code.UNSUPPORTED_GRANT_TYPE, "the only grant_type is client_credentials");
    }
    return new TokenForm(
        readings(credential(authorization, fields)),
        tables(decode(fields.getOrDefault("authorization_details", ""))));
  }

  private static Credential credential(@Nullable String authorization, Map<String, String> fields)
      throws HttpError {
    Credential credential = Credential.ofAuthorization(authorization);
    if (credential instanceof Credential.Bearer) {
      throw new HttpError(
          Code.UNAUTHENTICATED,
          "a token cannot get another: send the client's name and secret, by Basic or in the form");
    }
    String name = fields.get("client_id");
    return credential instanceof Credential.None && name != null
        ? new Credential.Password(name, fields.getOrDefault("client_secret", ""))
        : credential;
  }

  private static List<Credential> readings(Credential credential) {
    if (!(credential instanceof Credential.Password sent)) {
      return List.of(credential);
    }
    Credential plain = new Credential.Password(decode(sent.name()), sent.secret());
    Credential decoded = new Credential.Password(decode(sent.name()), decode(sent.secret()));
    boolean looksEncoded = sent.secret().contains("%") && ENCODED.matcher(sent.secret()).matches();
    Stream<Credential> both = looksEncoded ? Stream.of(decoded, plain) : Stream.of(plain, decoded);
    return both.distinct().toList();
  }

  private static List<TableName> tables(String details) throws HttpError {
    if (details.isBlank()) {
      return List.of();
    }
    Set<TableName> tables = new LinkedHashSet<>();
    for (Object entry : array(details)) {
      if (!(entry instanceof JsonObject object)) {
        throw badDetails("must hold only objects");
      }
      if (object.getValue("object_type") instanceof String type && type.equalsIgnoreCase("TABLE")) {
        Object path = object.getValue("object_full_path");
        TableName table = path instanceof String name ? TableName.parse(name) : null;
        if (table == null) {
          throw badDetails("has a TABLE whose object_full_path is not catalog.schema.table");
        }
        tables.add(table);
      }
    }
    if (tables.isEmpty()) {
      // A token with no tables is good for all of them, which is not what was asked.
      throw badDetails("names no TABLE");
    }
    return List.copyOf(tables);
  }

  private static JsonArray array(String details) throws HttpError {
    try {
      if (Json.decodeValue(details) instanceof JsonArray array) {
        return array;
      }
    } catch (DecodeException notJson) {
      throw badDetails("is not JSON");
    }
    throw badDetails("is not a JSON array");
  }

  private static String decode(String text) {
    return FormFormat.unescapeOrKeep(text, UTF_8);
  }

  private static HttpError badDetails(String problem) {
    return new HttpError(Code.MALFORMED_DETAILS, "authorization_details " + problem);
  }
}
