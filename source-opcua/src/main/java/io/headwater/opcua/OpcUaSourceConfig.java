package io.headwater.opcua;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.format.opcua.OpcUaFormat;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.net.CertificateEnd;
import io.headwater.core.net.PemFiles;
import io.headwater.core.source.Connector;
import io.headwater.core.source.SourceContext;
import io.headwater.core.source.plant.PlantSourceConfig;
import io.headwater.core.source.plant.PlantSourceConfig.Probe;
import io.headwater.core.source.plant.PlantSourceConfig.ServerCertificate;
import io.headwater.core.source.plant.SourceException;
import io.headwater.opcua.config.OpcUaSettings;
import io.headwater.opcua.config.SecuritySettings;
import io.headwater.opcua.config.SecuritySettings.KeyFiles;
import io.headwater.opcua.session.Identity;
import io.headwater.opcua.session.OfferedCertificate;
import io.headwater.opcua.session.Problems;
import io.headwater.opcua.session.Session;
import io.headwater.opcua.subscribe.OpcUaSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.jspecify.annotations.Nullable;

/** One OPC UA source, as the gateway and the commands use it. */
record OpcUaSourceConfig(OpcUaSettings settings) implements PlantSourceConfig {
  @Override
  public String name() {
    return settings.name();
  }

  @Override
  public String kind() {
    return OpcUaSourceType.TYPE;
  }

  @Override
  public String peer() {
    return settings.url().toString();
  }

  @Override
  public void requireUsableFiles() throws IOException {
    Identity.requireUsableFiles(settings.security());
  }

  @Override
  public List<CertificateEnd> certificateEnds() throws IOException {
    List<CertificateEnd> ends = new ArrayList<>();
    SecuritySettings security = settings.security();
    for (KeyFiles files : Arrays.asList(security.certificate(), security.userCertificate())) {
      if (files != null) {
        ends.addAll(PemFiles.ends(files.cert(), null));
      }
    }
    return ends;
  }

  @Override
  public Connector create(SourceContext context) {
    return new OpcUaSource(this, settings, context.ingest(), context.clock());
  }

  /** The format has the other columns. */
  @Override
  public Message example() {
    Header type = Header.of(Envelope.CONTENT_TYPE_HEADER, OpcUaFormat.MEDIA_TYPE);
    return new Message(topic(), null, List.of(type), "{\"time\":0}".getBytes(UTF_8));
  }

  @Override
  public Probe probe() throws SourceException {
    try (Session session = Session.openBriefly(settings)) {
      return NodeProbe.run(session, settings);
    } catch (UaException | IOException e) {
      throw new SourceException(Problems.of(e, settings));
    }
  }

  @Override
  public void browse(@Nullable String from, Consumer<String> lines) throws SourceException {
    NodeListing listing = new NodeListing(from, settings.nodes().maxBrowsed());
    try (Session session = Session.openBriefly(settings)) {
      listing.print(session, lines);
    } catch (UaException | IOException e) {
      throw new SourceException(Problems.of(e, settings));
    }
  }

  @Override
  public ServerCertificate serverCertificate() throws SourceException {
    try {
      return OfferedCertificate.fetch(settings);
    } catch (UaException | IOException e) {
      throw new SourceException(Problems.of(e, settings));
    }
  }
}
