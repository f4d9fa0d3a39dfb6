package io.headwater.app.cli.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.app.config.ConfigLoader;
import io.headwater.core.config.ConfigException;
import io.headwater.core.disk.DurableFiles;
import io.headwater.core.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A config file's next text, and the secrets that go beside it. Comments are kept. */
final class ConfigDraft {
  private static final String INCLUDE =
      "# `table suggest --write` puts its routes here.\ninclude: [routes.d/*.yaml]\n\n";

  private final Path file;
  private final Map<Path, String> secrets = new LinkedHashMap<>();
  private String text;

  ConfigDraft(Path file, String text) {
    this.file = file;
    this.text = text;
  }

  /** Returns the name of the secret's file, which is new: the old config may need the old one. */
  String addSecret(String key, String secret) {
    Path path = unused(key);
    secrets.put(path, secret);
    return String.valueOf(path.getFileName());
  }

  /** Puts these entries in place of all under {@code destinations}. */
  void setDestinations(String entries) {
    List<String> lines = text.lines().toList();
    int start = 0;
    while (start < lines.size() && !lines.get(start).matches("\uFEFF?destinations\\s*:.*")) {
      start++;
    }
    int end = Math.min(start + 1, lines.size());
    for (int i = end; i < lines.size() && !lines.get(i).matches("[^\\s#}].*"); i++) {
      // A blank line or a comment at the margin may belong to the next key.
      end = lines.get(i).matches("\\s+\\S.*|}.*") ? i + 1 : end;
    }
    boolean includes = lines.stream().anyMatch(line -> line.matches("\uFEFF?include\\s*:.*"));
    text =
        join(lines.subList(0, start))
            + (includes ? "" : INCLUDE)
            + "destinations:\n"
            + entries
            + join(lines.subList(end, lines.size()));
  }

  /** Writes all or nothing. Returns the copy of the old file, or null if there was none. */
  @Nullable Path save(boolean mustLoad) throws IOException {
    boolean exists = Files.exists(file);
    Path target = exists ? file.toRealPath() : file;
    List<Path> made = new ArrayList<>();
    try {
      for (Map.Entry<Path, String> secret : secrets.entrySet()) {
        made.add(secret.getKey());
        DurableFiles.rename(writeDraft(secret.getKey(), secret.getValue() + "\n"), secret.getKey());
      }
      Path draft = writeDraft(target, text);
      made.add(draft);
      if (mustLoad) {
        ConfigLoader.load(draft, System.getenv());
      }
      Path backup = exists ? unused(file.getFileName() + ".bak") : null;
      if (backup != null) {
        Files.copy(target, backup, StandardCopyOption.COPY_ATTRIBUTES);
        DurableFiles.sync(backup);
      }
      DurableFiles.rename(draft, target);
      made.clear();
      return backup;
    } catch (ConfigException e) {
      throw new IOException("nothing was written: " + e.getMessage(), e);
    } finally {
      for (Path path : made) {
        Files.deleteIfExists(path);
      }
    }
  }

  /**
   * Only the owner may read the draft, since a config may hold secrets too. In a directory that is
   * closed to all but a group, as the package's is to all but the service, that group may as well.
   */
  private Path writeDraft(Path target, String content) throws IOException {
    Path draft = DurableFiles.writeDraft(target, content.getBytes(UTF_8), PrivateFiles.OWNER_ONLY);
    PosixFileAttributeView view = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
    PosixFileAttributes folder =
        Files.readAttributes(draft.toAbsolutePath().resolveSibling(""), PosixFileAttributes.class);
    if (Files.exists(target)) {
      PosixFileAttributes old = Files.readAttributes(target, PosixFileAttributes.class);
      view.setOwner(old.owner());
      view.setGroup(old.group());
      view.setPermissions(old.permissions());
    } else if (PosixFilePermissions.toString(folder.permissions()).endsWith("r-x---")) {
      view.setGroup(folder.group());
      view.setPermissions(PosixFilePermissions.fromString("rw-r-----"));
    } else if (Files.exists(file)) {
      view.setOwner(Files.getOwner(file));
    }
    return draft;
  }

  private Path unused(String name) {
    Path path = file.resolveSibling(name);
    for (int number = 2; Files.exists(path); number++) {
      path = file.resolveSibling(number + "-" + name);
    }
    return path;
  }

  private static String join(List<String> lines) {
    return lines.stream().map(line -> line + "\n").collect(Collectors.joining());
  }
}
