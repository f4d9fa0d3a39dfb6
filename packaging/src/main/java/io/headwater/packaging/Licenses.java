package io.headwater.packaging;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import javax.xml.xpath.XPathNodes;
import org.w3c.dom.Node;
import org.xml.sax.SAXException;

/** Lists each library with the licences in its POM, and copies the texts that its jar carries. */
public final class Licenses {
  private static final Pattern LEGAL_TEXT =
      Pattern.compile("(?i)(?!.*\\.class$).*(licen[cs]e|notice|copying)[^/]*");
  private static final XPath XPATH = XPathFactory.newDefaultInstance().newXPath();

  private Licenses() {}

  /** Takes the list to add to, the local Maven repository and the class path. */
  public static void main(String[] args) throws IOException, XPathExpressionException {
    Path list = Path.of(args[0]);
    Path repository = Path.of(args[1]);
    StringBuilder text = new StringBuilder();
    for (Path jar : Libraries.jars(args[2]).stream().sorted().toList()) {
      if (!jar.startsWith(repository) || jar.startsWith(repository.resolve("io/headwater"))) {
        continue;
      }
      Path version = Objects.requireNonNull(repository.relativize(jar).getParent());
      String folder = version.toString().replace('\\', '/');
      String name = folder.replaceFirst("/([^/]+)/([^/]+)$", ":$1:$2").replace('/', '.');
      text.append('\n').append(name).append('\n');
      for (String license : licenses(repository, name)) {
        text.append("    ").append(license).append('\n');
      }
      copyTexts(jar, list.resolveSibling(jar.getFileName().toString().replaceFirst("\\.jar$", "")));
    }
    Files.writeString(list, text, StandardOpenOption.APPEND);
  }

  /** The licences that a POM names, or else those of its parent. */
  private static List<String> licenses(Path repository, String name)
      throws IOException, XPathExpressionException {
    String[] parts = name.split(":", -1);
    Path folder = repository.resolve(Path.of(parts[0].replace('.', '/'), parts[1], parts[2]));
    Node pom = parse(folder.resolve(parts[1] + "-" + parts[2] + ".pom"));
    List<String> named = new ArrayList<>();
    for (Node license : XPATH.evaluateExpression("licenses/license", pom, XPathNodes.class)) {
      named.add((text(license, "name") + "  " + text(license, "url")).strip());
    }
    if (!named.isEmpty()) {
      return named;
    }
    String group = text(pom, "parent/groupId");
    String parent =
        group + ":" + text(pom, "parent/artifactId") + ":" + text(pom, "parent/version");
    return group.isEmpty() ? List.of("Its POM names no licence.") : licenses(repository, parent);
  }

  private static void copyTexts(Path jar, Path folder) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (LEGAL_TEXT.matcher(entry.getName()).matches()) {
          String name = entry.getName().replaceAll("[/\\\\]", "_");
          try (InputStream in = zip.getInputStream(entry)) {
            Files.copy(in, Files.createDirectories(folder).resolve(name));
          }
        }
      }
    }
  }

  private static Node parse(Path pom) throws IOException {
    try {
      return DocumentBuilderFactory.newDefaultInstance()
          .newDocumentBuilder()
          .parse(pom.toFile())
          .getDocumentElement();
    } catch (ParserConfigurationException | SAXException e) {
      throw new IOException("cannot read " + pom, e);
    }
  }

  private static String text(Node parent, String path) throws XPathExpressionException {
    return XPATH.evaluate(path, parent).strip();
  }
}
