package io.headwater.storage.database;

import io.headwater.storage.format.DamagedValueException;
import java.io.IOException;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lends the database to any thread. Closing it while it is in use would crash the JVM. */
public final class DatabaseHolder {
  private static final Logger LOG = LoggerFactory.getLogger(DatabaseHolder.class);

  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private @Nullable RocksDatabase database;
  private final Consumer<Exception> onDamage;

  /** Work that needs the database. It must not keep any handle. */
  @FunctionalInterface
  public interface Use<T> {
    T apply(RocksDatabase database) throws IOException, RocksDBException;
  }

  /** Work that needs the database and has no result. It must not keep any handle. */
  @FunctionalInterface
  public interface Task {
    void run(RocksDatabase database) throws IOException, RocksDBException;
  }

  /** Opens the next database, and ends by calling {@link #replace}. */
  @FunctionalInterface
  public interface Reopening {
    void run() throws IOException;
  }

  /** {@code onDamage} runs on the thread that met the damage, before that database can close. */
  public DatabaseHolder(Consumer<Exception> onDamage) {
    this.onDamage = onDamage;
  }

  /** Whether a failure shows damaged files. A full disk or an I/O error does not. */
  public static boolean isDamage(Throwable failure) {
    if (failure instanceof RocksDBException rocks && rocks.getStatus() != null) {
      // RocksDB's Java status has no code for a file that is gone.
      return rocks.getStatus().getCode() == Status.Code.Corruption
          || String.valueOf(rocks.getMessage()).endsWith(".sst: No such file or directory");
    }
    Throwable cause = failure.getCause();
    return failure instanceof DamagedValueException || (cause != null && isDamage(cause));
  }

  public <T> T call(Use<T> use) throws IOException {
    lock.readLock().lock();
    try {
      if (database == null) {
        throw new IOException("the store is not open");
      }
      return use.apply(database);
    } catch (RocksDBException | IOException e) {
      if (isDamage(e)) {
        onDamage.accept(e);
      }
      throw e instanceof IOException io ? io : new IOException(e.getMessage(), e);
    } finally {
      lock.readLock().unlock();
    }
  }

  public void run(Task task) throws IOException {
    call(
        open -> {
          task.run(open);
          return true;
        });
  }

  /** Closes the database that is held, if any, and holds the next. */
  public void replace(@Nullable RocksDatabase next) {
    lock.writeLock().lock();
    try {
      if (database != null) {
        close(database);
      }
    } finally {
      database = next;
      lock.writeLock().unlock();
    }
  }

  /** Closes the database, and keeps its users waiting while a task opens the next. */
  public void reopenExclusively(Reopening task) throws IOException {
    lock.writeLock().lock();
    try {
      replace(null);
      task.run();
    } finally {
      lock.writeLock().unlock();
    }
  }

  public static void close(RocksDatabase database) {
    try {
      database.close();
    } catch (RocksDBException e) {
      // Every acknowledged write is synced already, so a failed close loses nothing.
      LOG.debug("The store did not close cleanly", e);
    }
  }
}
