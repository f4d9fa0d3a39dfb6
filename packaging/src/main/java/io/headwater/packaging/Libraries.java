package io.headwater.packaging;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Fills {@code lib/} with the jars, less their native libraries, and {@code native/} with those of
 * one architecture. A library is known by its header, so a new dependency needs no entry here.
 */
public final class Libraries {
  private static final Pattern NATIVE = Pattern.compile(".*\\.(so(_\\w+)?|a|dll|dylib|jnilib)");
  private static final Pattern NOT_GLIBC =
      Pattern.compile("(?i)musl|android|bsd|dragonfly|sunos|solaris");
  private static final Pattern BOUNCY_CASTLE = Pattern.compile("bc\\w+-jdk18on-.*");
  private static final Map<String, Integer> ELF_MACHINES = Map.of("amd64", 62, "arm64", 183);
  private static final int ELF_MAGIC = 0x464c457f;
  private static final int ELF_MACHINE_OFFSET = 18;

  private Libraries() {}

  /** Takes the directory to fill, an architecture or {@code this-machine}, and the class path. */
  public static void main(String[] args) throws IOException {
    Path home = Path.of(args[0]);
    String architecture = args[1].equals("this-machine") ? thisMachine() : args[1];
    List<Path> jars = jars(args[2]);
    Path lib = Files.createDirectories(home.resolve("lib"));
    Integer machine = ELF_MACHINES.get(architecture);
    for (Path jar : jars) {
      Path copy = Files.copy(jar, lib.resolve(jar.getFileName()));
      if (BOUNCY_CASTLE.matcher(jar.getFileName().toString()).matches()) {
        takeOutSignature(copy);
      }
    }
    // On any other platform each library unpacks its own copy when it is loaded.
    if (machine != null) {
      Path natives = Files.createDirectories(home.resolve("native"));
      Files.writeString(natives.resolve("architecture"), architecture + "\n");
      for (Path jar : jars) {
        takeOutNatives(lib.resolve(jar.getFileName()), machine, natives);
      }
    }
    writeClassPath(lib.resolve("headwater.jar"), jars);
  }

  static List<Path> jars(String classPath) {
    return Pattern.compile(File.pathSeparator).splitAsStream(classPath).map(Path::of).toList();
  }

  private static String thisMachine() {
    return System.getProperty("os.name").equals("Linux")
        ? System.getProperty("os.arch").replace("aarch64", "arm64")
        : "other";
  }

  /** Writes a jar that lists the class path: a class archive needs an order, and * has none. */
  private static void writeClassPath(Path file, List<Path> jars) throws IOException {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.put(
        Attributes.Name.CLASS_PATH,
        jars.stream().map(jar -> jar.getFileName().toString()).collect(Collectors.joining(" ")));
    new JarOutputStream(Files.newOutputStream(file), manifest).close();
  }

  /** Java keeps the digests of a signed jar's classes in the heap, which here is about 5 MB. */
  private static void takeOutSignature(Path jar) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(jar);
        DirectoryStream<Path> signatures =
            Files.newDirectoryStream(zip.getPath("META-INF"), "*.{SF,RSA,DSA}")) {
      for (Path signature : signatures) {
        Files.delete(signature);
      }
      Path file = zip.getPath(JarFile.MANIFEST_NAME);
      Manifest manifest = new Manifest(new ByteArrayInputStream(Files.readAllBytes(file)));
      manifest.getEntries().clear();
      try (OutputStream out = Files.newOutputStream(file)) {
        manifest.write(out);
      }
    }
  }

  /** Moves the machine's libraries out of a jar, and deletes the others. */
  private static void takeOutNatives(Path jar, int machine, Path natives) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(jar);
        Stream<Path> entries = Files.walk(zip.getPath("/"))) {
      for (Path library : entries.filter(Libraries::isNative).toList()) {
        if (isFor(machine, library)) {
          // The name that System.loadLibrary looks for. Two of one name fail the build.
          String name = library.getFileName().toString().replaceFirst("\\.so_\\w+$", ".so");
          Files.copy(library, natives.resolve(name));
        }
        Files.delete(library);
      }
    }
  }

  private static boolean isNative(Path entry) {
    return NATIVE.matcher(entry.toString()).matches() && Files.isRegularFile(entry);
  }

  private static boolean isFor(int machine, Path library) throws IOException {
    try (InputStream in = Files.newInputStream(library)) {
      byte[] start = Arrays.copyOf(in.readNBytes(ELF_MACHINE_OFFSET + 2), ELF_MACHINE_OFFSET + 2);
      ByteBuffer header = ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN);
      return header.getInt(0) == ELF_MAGIC
          && header.getShort(ELF_MACHINE_OFFSET) == machine
          && !NOT_GLIBC.matcher(library.toString()).find();
    }
  }
}
