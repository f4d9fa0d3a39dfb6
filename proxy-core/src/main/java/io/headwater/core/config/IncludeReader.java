package io.headwater.core.config;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads a config file and then, depth first, the files that it includes. Used once. Blocks. */
final class IncludeReader {
  private static final String INCLUDE = "include";
  private static final int MAX_FILES = 1000;
  private static final int MAX_DEPTH = 8;
  private static final int MAX_INCLUDED_BYTES = 4 * Sizes.MB;

  private final Hasher digest = Hashing.sha256().newHasher();
  private final Set<Path> seen = new HashSet<>();
  private final Deque<Path> including = new ArrayDeque<>();
  private long includedBytes;

  /** The settings of all the files as one mapping. */
  Section read(ConfigFile main) throws ConfigException {
    byte[] content;
    Path identity;
    try {
      content = Files.readAllBytes(main.path());
      // A pipe, as from the shell's <(...), has no real path.
      identity = Files.isRegularFile(main.path()) ? main.path().toRealPath() : main.path();
    } catch (IOException e) {
      throw main.error(ConfigFile.why(e));
    }
    Section own = main.parse(content);
    return withIncluded(own, main, own, identity, content);
  }

  /** The id of the bytes of all the files, in the order in which they were read. */
  String id() {
    return ConfigFile.idOf(digest.hash());
  }

  private Section withIncluded(
      Section all, ConfigFile file, Section own, Path identity, byte[] content)
      throws ConfigException {
    digest.putBytes(content);
    seen.add(identity);
    including.push(identity);
    file.variables().define(own.section("vars"));
    Section result = all;
    for (IncludePattern pattern : own.values(INCLUDE, text -> IncludePattern.of(file, text))) {
      for (Path path : matches(own, pattern)) {
        result = include(result, own, path, pattern.hasWildcard());
      }
    }
    including.pop();
    return result;
  }

  private static List<Path> matches(Section from, IncludePattern pattern) throws ConfigException {
    try {
      return pattern.files(MAX_FILES);
    } catch (IOException e) {
      throw from.error(INCLUDE, pattern.path() + ": " + ConfigFile.why(e));
    }
  }

  private Section include(Section all, Section from, Path path, boolean byWildcard)
      throws ConfigException {
    try {
      Path identity = path.toRealPath();
      if (including.contains(identity) && !byWildcard) {
        throw from.error(INCLUDE, path + " would include itself; remove it from one include");
      }
      if (seen.contains(identity)) {
        return all;
      }
      requireRoomFor(from, path);
      byte[] content = Files.readAllBytes(path);
      ConfigFile file = from.fileOf(INCLUDE).included(path);
      Section own = file.parse(content);
      return withIncluded(all.joinedWith(own, INCLUDE), file, own, identity, content);
    } catch (IOException e) {
      throw from.error(INCLUDE, path + ": " + ConfigFile.why(e));
    }
  }

  private void requireRoomFor(Section from, Path path) throws ConfigException, IOException {
    if (!Files.isRegularFile(path)) {
      throw from.error(INCLUDE, path + " is not a file; for a folder, write FOLDER/*.yaml");
    }
    includedBytes += Files.size(path);
    if (seen.size() > MAX_FILES || includedBytes > MAX_INCLUDED_BYTES) {
      throw from.error(INCLUDE, path + ": a config includes at most 1,000 files, of 4MB in all");
    }
    if (including.size() > MAX_DEPTH) {
      throw from.error(INCLUDE, path + ": includes nest at most " + MAX_DEPTH + " deep");
    }
  }
}
